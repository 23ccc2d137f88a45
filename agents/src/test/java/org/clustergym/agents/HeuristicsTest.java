package org.clustergym.agents;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.clustergym.env.Env;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.testing.Case;
import org.clustergym.testing.Case.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeuristicsTest {
  private static final Scenario SYNTH =
      Scenario.load(
          "BorgSynth-v0",
          Map.of("policies.tuned_cosine_lambda", -1, "policies.hybrid_lambda", -0.01));

  /** Machines of 20 by 20 with this much free, then a request of 4 by 2. */
  private static Env offering(long[]... free) {
    List<Task> tasks = new ArrayList<>(List.of(Task.of(0, 1, 4L, 2L)));
    for (int machine = 0; machine < free.length; machine++) {
      tasks.add(
          new Task(-1, 100, 0, machine, List.of(20 - free[machine][0], 20 - free[machine][1])));
    }
    return new Case(10, Collections.nCopies(free.length, List.of(20L, 20L)), tasks)
        .newEnv(Map.of());
  }

  @ParameterizedTest
  @CsvSource({
    "first-fit,1",
    "best-fit,2",
    "least-allocated,3",
    "balanced,4",
    "dot-product,5",
    "cosine,6",
    "borg-hybrid,6",
    "spread-cosine,5",
    "tuned-cosine,2"
  })
  void picksTheMachineThatItsFormulaRanksFirst(String name, int machine) {
    Env env =
        offering(
            new long[] {3, 20},
            new long[] {5, 9},
            new long[] {4, 3},
            new long[] {14, 20},
            new long[] {9, 7},
            new long[] {20, 13},
            new long[] {10, 5});
    assertThat(Policies.create(name, SYNTH, env.spec()).act(env.observation())).isEqualTo(machine);
  }

  @Test
  void tiesGoToTheLowestIndex() {
    Env env = offering(new long[] {0, 0}, new long[] {8, 8}, new long[] {8, 8});
    assertThat(
            Case.random(0).scenario(Map.of()).heuristics().stream()
                .filter(name -> !name.equals("random"))
                .map(name -> Policies.create(name, SYNTH, env.spec()).act(env.observation())))
        .containsOnly(1);
  }

  @Test
  void randomTakesEveryFittingMachineAndNoOther() {
    Env env = offering(new long[] {8, 8}, new long[] {0, 0}, new long[] {8, 8});
    Policy random = Policies.create("random", SYNTH, env.spec());
    assertThat(Stream.generate(() -> random.act(env.observation())).limit(100)).containsOnly(0, 2);
  }

  @Test
  void everyHeuristicPlaysLegallyOnOddEpisodes() {
    for (int seed = 0; seed < 40; seed++) {
      for (String name : Case.random(seed).scenario(Map.of()).heuristics()) {
        Env env = Case.random(seed).newEnv(Map.of());
        assertThat(env.play(Policies.create(name, SYNTH, env.spec())).illegalActions())
            .as(name)
            .isZero();
      }
    }
  }

  @Test
  void lookaheadNeverDoesWorseThanItsBaseAndSometimesBetter() {
    int better = 0;
    for (int seed = 0; seed < 30; seed++) {
      Env env = Case.random(seed).newEnv(Map.of());
      double base = env.play(Policies.create("tuned-cosine", SYNTH, env.spec())).score();
      env.reset(0);
      double lookahead = env.play(Policies.create("lookahead", SYNTH, env.spec())).score();
      assertThat(lookahead).isLessThanOrEqualTo(base + 1e-9);
      better += lookahead < base ? 1 : 0;
    }
    assertThat(better).isPositive();
  }
}
