package org.clustergym.env;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.clustergym.InputException;
import org.clustergym.testing.Case;
import org.clustergym.testing.Case.Task;
import org.junit.jupiter.api.Test;

class EnvTest {
  private static final Policy FIRST_FIT = seen -> seen.nextLegal(0);
  private static final Scenario SYNTH =
      Scenario.load("BorgSynth-v0", Map.of("cluster.machines", 8));
  private static final Case SMALL_AND_LARGE =
      new Case(
          100,
          List.of(List.of(1L), List.of(10L)),
          List.of(Task.of(0, 10, 10L), Task.of(0, 10, 10L)));

  @Test
  void twoWholeMachineTasksWaitFiveSecondsOnAverage() {
    EpisodeResult result = SMALL_AND_LARGE.newEnv(Map.of()).play(FIRST_FIT);
    assertThat(result.score()).isEqualTo(5);
    assertThat(result.p99WaitSeconds()).isEqualTo(10);
    assertThat(result.placed()).isEqualTo(2);
  }

  @Test
  void aTaskThatFitsNowhereWaitsToTheHorizonAndBlocksNobody() {
    EpisodeResult result =
        new Case(100, List.of(List.of(10L)), List.of(Task.of(0, 5, 30L), Task.of(1, 5, 10L)))
            .newEnv(Map.of())
            .play(FIRST_FIT);
    assertThat(result.score()).isEqualTo(50);
    assertThat(result.sizeWeightedWaitSeconds()).isEqualTo(75);
    assertThat(result.placed()).isEqualTo(1);
  }

  @Test
  void anIllegalActionFallsBackToFirstFitAtAPenalty() {
    Env env = SMALL_AND_LARGE.newEnv(Map.of("actions.illegal_penalty", 3));
    assertThat(env.step(0)).isEqualTo(-5 - 3);
    assertThat(env.illegalActions()).isEqualTo(1);
  }

  @Test
  void aRefusedActionChangesNothing() {
    Env env = SMALL_AND_LARGE.newEnv(Map.of("actions.strict", true));
    assertThatThrownBy(() -> env.step(0))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("illegal");
    assertThatThrownBy(() -> env.step(2))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("0 to 1");
    assertThat(env.play(FIRST_FIT).score()).isEqualTo(5);
    assertThatThrownBy(() -> env.step(1)).hasMessageContaining("Call reset");
  }

  @Test
  void aStepCapTruncates() {
    Env env = SMALL_AND_LARGE.newEnv(Map.of("episode.max_steps", 1));
    env.step(1);
    assertThat(env.truncated()).isTrue();
    assertThat(env.terminated()).isFalse();
  }

  @Property(tries = 200, seed = "1")
  void theMaskSaysWhichActionsStepAccepts(@ForAll long seed) {
    Env env = Case.random(seed).newEnv(Map.of());
    Random random = new Random(seed);
    long illegal = 0;
    while (!env.done()) {
      int action = random.nextInt(env.spec().actions());
      illegal += 1 - env.observation().actionMask()[action];
      env.step(action);
      assertThat(env.illegalActions()).isEqualTo(illegal);
    }
  }

  @Property(tries = 200, seed = "2")
  void theReturnIsMinusTheScoreAndObservationsStayInBounds(@ForAll long seed) {
    Env env = Case.random(seed).newEnv(Map.of());
    double total = 0;
    while (!env.done()) {
      total += env.step(FIRST_FIT.act(env.observation()));
      assertThat(outOfBounds(env.observation())).isEmpty();
    }
    if (env.result().steps() > 0) {
      assertThat(total).isCloseTo(-env.result().score(), within(1e-9));
    }
  }

  private static List<String> outOfBounds(Observation seen) {
    List<String> faults = new ArrayList<>();
    for (Spec.Part part : seen.spec().parts()) {
      for (int i = 0, size = part.size(); i < size; i++) {
        Spec.Column column = part.columns().get(i % part.columns().size());
        float value = seen.values()[part.offset() + i];
        if (!(value >= 0 && value <= column.high())) {
          faults.add(part.name() + "." + column.name() + "=" + value);
        }
      }
    }
    return faults;
  }

  @Property(tries = 200, seed = "3")
  void alwaysDeferringNeverImprovesAScore(@ForAll long seed) {
    Env env = Case.random(seed).newEnv(Map.of("actions.defer", true));
    double deferring = env.play(seen -> seen.spec().rows()).score();
    env.reset(0);
    assertThat(deferring).isGreaterThanOrEqualTo(env.play(FIRST_FIT).score());
  }

  @Test
  void aResetAfterSomeStepsEqualsANewEnvironment() {
    Env used = SYNTH.newEnv("train");
    for (long seed : new long[] {5, 7}) {
      used.reset(seed);
      IntStream.range(0, 50).forEach(step -> used.step(FIRST_FIT.act(used.observation())));
      used.reset(7);
      Env fresh = SYNTH.newEnv("train");
      fresh.reset(7);
      assertThat(trajectory(used)).isEqualTo(trajectory(fresh));
    }
  }

  @Test
  void seedsEpisodesAndSplitsAllDiffer() {
    Set<Long> trajectories = new HashSet<>();
    for (String split : SYNTH.splits()) {
      Env env = SYNTH.newEnv(split);
      for (int i = 0; i < 4; i++) {
        env.reset(i / 2, i % 2);
        trajectories.add(trajectory(env));
      }
    }
    assertThat(trajectories).hasSize(12);
  }

  private static long trajectory(Env env) {
    long hash = 0;
    while (!env.done()) {
      hash =
          31 * hash
              + Arrays.hashCode(env.observation().values())
              + Arrays.hashCode(env.observation().actionMask());
      hash = 31 * hash + Double.hashCode(env.step(FIRST_FIT.act(env.observation())));
    }
    return hash;
  }

  @Property(tries = 8, seed = "4")
  void aVectorEqualsSingleEnvironmentsAtAnyThreadCount(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int threads) {
    List<Env> singles = Stream.generate(() -> SYNTH.newEnv("train")).limit(5).toList();
    IntStream.range(0, 5).forEach(i -> singles.get(i).reset(seed + i));
    int resets = 0;
    try (VectorEnv vector = SYNTH.newVectorEnv("train", 5, threads)) {
      vector.reset(seed);
      while (resets < 6) {
        int[] actions =
            singles.stream().mapToInt(env -> FIRST_FIT.act(env.observation())).toArray();
        double[] rewards = vector.step(actions);
        for (int i = 0; i < 5; i++) {
          if (singles.get(i).done()) {
            singles.get(i).reset();
            resets++;
          } else {
            assertThat(rewards[i]).isEqualTo(singles.get(i).step(actions[i]));
          }
          assertThat(vector.env(i).observation().values())
              .isEqualTo(singles.get(i).observation().values());
        }
      }
    }
  }

  @Test
  void wrongNamesAndValuesListWhatIsValid() {
    assertThatThrownBy(() -> Scenario.load("BorgSynt-v0"))
        .hasMessageContaining("Choose from: BorgSynth-v0");
    assertThatThrownBy(() -> SYNTH.newEnv("tset")).hasMessageContaining("Choose from: test");
    assertThatThrownBy(() -> Scenario.load("BorgSynth-v0", Map.of("cluster.machine", 3)))
        .hasMessageContaining(": cluster.machines");
    assertThatThrownBy(() -> Scenario.load("BorgSynth-v0", Map.of("cluster.machines", "many")))
        .hasMessageContaining("whole number");
    assertThatThrownBy(() -> Scenario.load("BorgSynth-v0", Map.of("cluster.machines", 0)))
        .hasMessageContaining("from 1 to");
  }

  @Property(tries = 200, seed = "5")
  void underAStepCapTheReturnIsMinusTheScoreAndDeferringDoesNoLessWork(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 30) int cap) {
    Env env = Case.random(seed).newEnv(Map.of("actions.defer", true, "episode.max_steps", cap));
    Random random = new Random(seed);
    double total = 0;
    while (!env.done()) {
      total +=
          env.step(random.nextBoolean() ? env.spec().rows() : FIRST_FIT.act(env.observation()));
    }
    if (env.result().steps() > 0) {
      assertThat(total).isCloseTo(-env.result().score(), within(1e-9));
    }
    if (env.truncated()) {
      assertThat(env.result().placed()).isEqualTo(cap);
    }
  }

  @Test
  void aCapDoesNotRewardAPolicyThatOnlyDefers() {
    Case queue =
        new Case(
            10_000,
            List.of(List.of(1L)),
            LongStream.range(0, 50).mapToObj(i -> Task.of(i, 10, 1L)).toList());
    Map<String, ?> settings = Map.of("actions.defer", true, "episode.max_steps", 50);
    assertThat(queue.newEnv(settings).play(seen -> 1).score())
        .isGreaterThan(queue.newEnv(settings).play(FIRST_FIT).score());
  }
}
