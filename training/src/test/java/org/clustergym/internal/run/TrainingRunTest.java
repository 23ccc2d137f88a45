package org.clustergym.internal.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.agents.Policies;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Scenario;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.clustergym.scenario.Settings;
import org.clustergym.testing.Case;
import org.clustergym.testing.Case.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrainingRunTest {
  private static final double NO_LIMIT = Double.POSITIVE_INFINITY;

  @TempDir Path folder;

  private static Recipe recipe(String learner, int iterations) {
    return Recipe.resolve(
        Settings.of(Json.object()),
        Map.of(
            "scenario",
            "BorgSynth-v0",
            "train.learner",
            learner,
            "bc.teacher",
            learner.equals("bc") ? "best-fit" : "",
            "train.iterations",
            "" + iterations,
            "train.validate_every",
            "2",
            "train.validation_episodes",
            "4",
            "cluster.machines",
            "6"));
  }

  private static Recipe with(Recipe recipe, Map<String, ?> settings) {
    return new Recipe(
        recipe.scenario(), recipe.config().with(settings), Map.of(), Optional.empty());
  }

  private TrainingRun.Summary trainFor(double limitSeconds, Recipe recipe) {
    try (Workers workers = new Workers(2)) {
      return new TrainingRun(recipe.loadScenario(), recipe.config(), 0, folder, workers)
          .train(limitSeconds, Progress.NONE);
    }
  }

  private TrainingRun.Summary train(
      Recipe recipe, long seed, String out, int threads, int stopAfter) {
    try (Workers workers = new Workers(threads)) {
      TrainingRun run =
          new TrainingRun(
              recipe.loadScenario(), recipe.config(), seed, folder.resolve(out), workers);
      return run.train(
          NO_LIMIT,
          (stage, done, total) -> {
            if (done == stopAfter) {
              run.requestStop();
            }
          });
    }
  }

  /**
   * Small tasks come first and large ones later, and all fit only if each small one takes a small
   * machine. The optimum is no wait.
   */
  @ParameterizedTest
  @ValueSource(strings = {"es", "ppo", "dqn", "bc"})
  void learnsAToyCaseWithAKnownOptimum(String learner) {
    List<List<Long>> machines =
        IntStream.range(0, 8)
            .mapToObj(i -> i % 2 == 0 ? List.of(9L, 9L) : List.of(4L, 4L))
            .toList();
    List<Task> tasks =
        IntStream.range(0, 8)
            .mapToObj(i -> i < 4 ? Task.of(i, 1000, 3L, 3L) : Task.of(i, 1000, 8L, 8L))
            .toList();
    Scenario toy = new Case(100, machines, tasks).scenario(Map.of());
    List<Double> untrained = new ArrayList<>();
    try (Workers workers = new Workers(1)) {
      for (int seed = 0; seed < 4; seed++) {
        Settings frozen = recipe(learner, 1).config().with(Map.of(learner + ".learning_rate", 0));
        untrained.add(
            new TrainingRun(toy, frozen, seed, folder.resolve("frozen" + seed), workers)
                .train(NO_LIMIT, Progress.NONE)
                .validation()
                .get(Checkpoint.SCORE));
        assertThat(
                new TrainingRun(
                        toy,
                        recipe(learner, 60).config(),
                        seed,
                        folder.resolve("toy" + seed),
                        workers)
                    .train(NO_LIMIT, Progress.NONE)
                    .validation()
                    .get(Checkpoint.SCORE))
            .isZero();
      }
    }
    assertThat(untrained).anyMatch(score -> score > 0);
  }

  private static List<String> column(Path run, String name) {
    List<String> values = new ArrayList<>();
    CsvFile.read(
        run.resolve("metrics.csv"),
        CsvColumns.named(name),
        row -> values.add(row.text(0)),
        reason -> {});
    return values;
  }

  @ParameterizedTest
  @ValueSource(strings = {"es", "ppo", "dqn", "bc"})
  void aResumedRunOnOtherThreadsEndsAsAnUnbrokenOne(String learner) {
    train(recipe(learner, 6), 1, "whole", 1, -1);
    assertThat(train(recipe(learner, 6), 1, "broken", 2, 3).iterations()).isEqualTo(3);
    assertThat(train(recipe(learner, 6), 1, "broken", 3, -1).resumedFrom()).isEqualTo(3);
    Path whole = folder.resolve("whole");
    Path broken = folder.resolve("broken");
    assertThat(Json.read(broken.resolve("state.json")).get("adam"))
        .isEqualTo(Json.read(whole.resolve("state.json")).get("adam"));
    assertThat(broken.resolve("events.out.tfevents.0.clustergym"))
        .hasSize(whole.resolve("events.out.tfevents.0.clustergym").toFile().length());
    assertThat(Checkpoint.read(broken)).isEqualTo(Checkpoint.read(whole));
    assertThat(column(broken, "train_return")).hasSize(6).isEqualTo(column(whole, "train_return"));
  }

  @Test
  void keepsTheBestCheckpointOnValidationAndItRunsOnAThousandMachines() {
    TrainingRun.Summary summary = train(recipe("es", 6), 0, "run", 2, -1);
    assertThat(summary.validation().get(Checkpoint.SCORE))
        .isEqualTo(
            column(folder.resolve("run"), "validation_score").stream()
                .filter(text -> !text.isEmpty())
                .mapToDouble(Double::parseDouble)
                .min()
                .orElseThrow());
    Scenario large =
        Scenario.load("BorgSynth-v0", Map.of("cluster.machines", 1000, "episode.horizon_s", 600));
    Env env = large.newEnv("test");
    env.reset(0);
    EpisodeResult result =
        env.play(Policies.create(folder.resolve("run").toString(), large, env.spec()));
    assertThat(result.placed()).isGreaterThan(5000);
    assertThat(result.illegalActions()).isZero();
  }

  @Test
  void anotherRunsFolderIsNotOverwritten() {
    train(recipe("es", 1), 0, "run", 1, -1);
    assertThatThrownBy(() -> train(recipe("es", 1), 1, "run", 1, -1))
        .hasMessageContaining("seed is 0, not 1");
  }

  /** Each of these would take minutes or more. */
  @ParameterizedTest
  @Timeout(60)
  @CsvSource({
    "es,es.pairs=10000",
    "ppo,ppo.episodes=10000",
    "dqn,dqn.updates=100000",
    "bc,bc.episodes=10000",
    "es,bc.teacher=cosine"
  })
  void theLimitCutsAFirstIterationOrWarmStartAndLeavesTheFolderFree(
      String learner, String setting) {
    String[] pair = setting.split("=", 2);
    Recipe slow =
        with(
            recipe(learner, 1),
            Map.of(
                pair[0],
                pair[1],
                "network.hidden",
                1024,
                "cluster.machines",
                64,
                "bc.warm_start_iterations",
                100_000));
    assertThatThrownBy(() -> trainFor(0.7, slow))
        .hasMessageContainingAll("nothing was learnt", "--minutes");
    assertThat(folder.toFile().list()).containsExactly(".lock");
  }

  @Test
  @Timeout(60)
  void aStopDropsTheIterationInHandAndKeepsTheState() throws IOException {
    train(recipe("es", 2), 0, "run", 1, -1);
    String state = Files.readString(folder.resolve("run/state.json"));
    Path config = folder.resolve("run/config.json");
    Json.write(
        config,
        Json.parse(
            Files.readString(config).replace("\"es.pairs\" : 32", "\"es.pairs\" : 10000"),
            "config"));
    Recipe slow = recipe("es", 3).in(folder.resolve("run"));
    assertThat(train(slow, 0, "run", 2, 2).iterations()).isEqualTo(2);
    assertThat(folder.resolve("run/state.json")).hasContent(state);
    assertThat(column(folder.resolve("run"), "iteration")).containsExactly("1", "2");
  }

  @Test
  void aValidationThatIsCutShortLeavesAPolicyAndIsMadeUpFor() {
    Recipe recipe = with(recipe("es", 2), Map.of("train.validation_episodes", 4000));
    TrainingRun.Summary cut = train(recipe, 0, "broken", 1, 1);
    Path broken = folder.resolve("broken");
    assertThat(cut.validationDue()).isTrue();
    assertThat(Checkpoint.read(broken).validation()).isEmpty();
    train(recipe, 0, "broken", 2, -1);
    train(recipe, 0, "whole", 2, -1);
    assertThat(Checkpoint.read(broken)).isEqualTo(Checkpoint.read(folder.resolve("whole")));
    assertThat(column(broken, Checkpoint.SCORE))
        .isEqualTo(column(folder.resolve("whole"), Checkpoint.SCORE));
  }

  @Test
  void severalStartsGoOnFromTheBestAndResumeExactly() {
    Recipe plain = recipe("es", 12);
    Recipe recipe =
        with(plain, Map.of("train.starts", 3, "train.start_iterations", 2, "es.learning_rate", 0));
    train(recipe, 2, "whole", 1, -1);
    List<Double> scores =
        column(folder.resolve("whole"), "validation_score").stream()
            .filter(text -> !text.isEmpty())
            .map(Double::valueOf)
            .toList();
    // Nothing is learned, so each score is that of a start: after iteration 1, 2, 4, 6, 8...
    assertThat(scores.subList(1, 4)).doesNotHaveDuplicates();
    assertThat(scores.subList(4, 7)).containsOnly(Collections.min(scores));
    train(recipe, 2, "broken", 2, 4);
    train(recipe, 2, "broken", 2, -1);
    assertThat(column(folder.resolve("broken"), "train_return"))
        .isEqualTo(column(folder.resolve("whole"), "train_return"));
  }

  @Test
  void aWarmStartBeginsNearItsTeacher() {
    Recipe cold = recipe("es", 1);
    Recipe frozen =
        with(
            cold,
            Map.of(
                "es.learning_rate",
                0,
                "train.validation_episodes",
                30,
                "cluster.machines",
                16,
                "bc.warm_start_iterations",
                20));
    List<Double> scores =
        Stream.of("cosine", "first-fit", "best-fit")
            .map(
                teacher ->
                    train(with(frozen, Map.of("bc.teacher", teacher)), 0, teacher, 2, -1)
                        .validation()
                        .get(Checkpoint.SCORE))
            .toList();
    assertThat(scores.get(0)).isLessThan(0.6 * Math.min(scores.get(1), scores.get(2)));
  }

  @Test
  void trainingEpisodesTakeTheVariedSettingsInTurn() {
    Recipe plain = recipe("es", 1);
    List<Long> steps =
        Stream.of(
                "episode.max_steps=1",
                "episode.max_steps=1; episode.max_steps=3 cluster.machines=9")
            .map(
                vary ->
                    train(
                            with(plain, Map.of("train.vary", vary, "es.pairs", 4)),
                            0,
                            "run" + vary.length(),
                            1,
                            -1)
                        .steps())
            .toList();
    assertThat(steps).containsExactly(8L, 16L);
  }
}
