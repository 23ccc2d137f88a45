package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Recipes that chain learners, validate on several variants, or leave something out. */
class StagesAndVariantsTest {
  private static final String PACKING =
      """
      {"scenario": "BorgSynth-v0", "cluster": {"machines": 6}, "es": {"pairs": 2},
       "train": {"learner": "es", "iterations": 4, "validate_every": 4, "validation_episodes": 4}}""";
  private static final String LOGS =
      """
      {"scenario": "Batch-v0", "workload": {"trace": "vary-a"}, "episode": {"jobs": 20},
       "es": {"pairs": 2},
       "train": {"learner": "es", "iterations": 2, "validation_episodes": 2,
                 "vary": ["workload.trace=vary-a", "workload.trace=vary-b"],
                 "validation_vary": ["workload.trace=vary-a", "workload.trace=vary-b"]}}""";
  private static final String PPO_FIRST =
      "train.stages=train.learner=ppo train.iterations=2 ppo.episodes=2";

  @TempDir Path folder;

  private Cli train(String recipe, String out, String... settings) {
    new LogFolder(folder).write("recipe.json", recipe);
    return Cli.run(
        "train --json --threads 1 --out",
        Stream.concat(
                Stream.of(folder.resolve(out), folder.resolve("recipe.json")),
                Stream.of(settings).map(setting -> "--set=" + setting))
            .toArray());
  }

  private JsonNode weights(String run) {
    return Json.read(folder.resolve(run + "/state.json")).at("/adam/weights");
  }

  private List<String> column(String run, String name) {
    List<String> values = new ArrayList<>();
    CsvFile.read(
        folder.resolve(run + "/metrics.csv"),
        CsvColumns.named(name),
        row -> values.add(row.text(0)),
        reason -> {});
    return values;
  }

  private double last(String run, String name) {
    List<String> values = column(run, name);
    return Double.parseDouble(values.get(values.size() - 1));
  }

  private void importLog(String name, int seed) throws IOException {
    Random random = new Random(seed);
    String jobs =
        LogFolder.rows(
            400,
            job ->
                "%d %d 0 %d %d -1 -1 -1 2000 -1 1 1 1 1 1 1 -1 -1"
                    .formatted(
                        job + 1, 200 * job, 10 + random.nextInt(900), 1 + random.nextInt(16)));
    Path file = Files.writeString(folder.resolve(name + ".swf"), "; MaxProcs: 16\n" + jobs);
    Cli.run("import swf --json --replace --name " + name, file).json();
  }

  @Test
  void aStageLearnsAsItsLearnerAloneDoesAndThenHandsOver() {
    train(PACKING, "chained", PPO_FIRST).json();
    assertThat(column("chained", "entropy"))
        .map(String::isEmpty)
        .containsExactly(false, false, true, true);
    assertThat(column("chained", "pair_difference"))
        .map(String::isEmpty)
        .containsExactly(true, true, false, false);

    train(PACKING, "first", PPO_FIRST, "train.iterations=2").json();
    train(PACKING, "alone", "train.learner=ppo", "train.iterations=2", "ppo.episodes=2").json();
    assertThat(weights("first")).isEqualTo(weights("alone"));

    train(PACKING, "first", PPO_FIRST).json();
    assertThat(weights("first")).isEqualTo(weights("chained")).isNotEqualTo(weights("alone"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "train.stages=train.learner=ppo | needs its iterations",
        "train.stages=train.iterations=1 cluster.machines=3 | cannot change cluster.machines",
        "train.stages=train.iterations=1 network.hidden=8 | cannot change network.hidden",
        "train.stages=train.learner=pop train.iterations=1 | pop",
        "train.validation_vary=heavy | not key=value",
        "ppo.episodes=2 | unknown setting",
        "train.leave_out=elsewhere | store to leave out",
        "network.without=shortag | shortage"
      })
  void aMistakeIsNamedBeforeAnythingIsWritten(String setting, String message) {
    Cli run = train(PACKING, "run", setting);
    assertThat(run.exit()).isNotZero();
    assertThat(run.err()).contains(message).doesNotContain("\tat ");
    assertThat(folder.resolve("run/config.json")).doesNotExist();
  }

  /** The right cost comes from evaluations that know nothing of variants. */
  @ParameterizedTest
  @CsvSource({"each", "pooled"})
  void eachVariantIsJudgedAgainstItsOwnBaseline(String hold) {
    List<String> loads = List.of("1.1", "1.5");
    train(
            PACKING,
            "run",
            "train.iterations=1",
            "train.validation_vary=workload.load=1.1; workload.load=1.5",
            "train.limits=size_weighted_wait_s",
            "train.baseline=cosine",
            "train.limits_hold=" + hold)
        .json();
    double[] goal = new double[2];
    double[] limit = new double[2];
    for (int i = 0; i < 2; i++) {
      String evaluate =
          "evaluate BorgSynth-v0 --json --split validation --episodes 4 --set cluster.machines=6 --set workload.load=%s --policy"
              .formatted(loads.get(i));
      ObjectNode agent = Cli.run(evaluate, folder.resolve("run")).json();
      ObjectNode baseline = Cli.run(evaluate, "cosine").json();
      goal[i] = agent.get("score").asDouble() / baseline.get("score").asDouble() - 1;
      limit[i] =
          agent.get("size_weighted_wait_s").asDouble()
                  / baseline.get("size_weighted_wait_s").asDouble()
              - 1;
    }
    double broken =
        hold.equals("each")
            ? (Math.max(0, limit[0]) + Math.max(0, limit[1])) / 2
            : Math.max(0, (limit[0] + limit[1]) / 2);
    assertThat(broken).isPositive();
    assertThat(last("run", Checkpoint.GOAL))
        .isCloseTo((goal[0] + goal[1]) / 2 + 4 * broken, within(1e-6));
  }

  @Test
  void withFewerEpisodesThanVariantsEveryVariantStillGetsItsTurn() {
    train(
            PACKING,
            "run",
            "es.pairs=1",
            "train.vary=episode.max_steps=1; episode.max_steps=2; episode.max_steps=3")
        .json();
    assertThat(column("run", "steps")).containsExactly("2", "6", "12", "14");
  }

  @Test
  void aLogThatIsLeftOutHasNoEffectAndNeedNotExist() throws IOException {
    importLog("vary-b", 1);
    train(LOGS.replace("vary-a", "vary-absent"), "without", "train.leave_out=vary-absent").json();
    train(LOGS.replace("vary-a", "vary-b"), "alone").json();
    assertThat(weights("without")).isEqualTo(weights("alone"));
    assertThat(folder.resolve("without/config.json")).content().doesNotContain("vary-absent");
  }

  @Test
  void aRunDoesNotGoOnOnceAVariantsLogHasChanged() throws IOException {
    importLog("vary-a", 0);
    importLog("vary-b", 1);
    train(LOGS, "run").json();
    train(LOGS, "run", "train.iterations=3").json();
    importLog("vary-b", 2);
    assertThat(train(LOGS, "run", "train.iterations=4").err())
        .contains("vary-b no longer holds the data");
  }

  @Test
  void aNetworkWithoutSomeInputsIsSavedAndPlayedWithoutThem() {
    double score =
        train(PACKING, "run", "network.without=Shortage, hole_left")
            .json()
            .get(Checkpoint.SCORE)
            .asDouble();
    assertThat(Checkpoint.read(folder.resolve("run")).inputs())
        .contains("hole_lost")
        .doesNotContain("shortage", "hole_left");
    assertThat(
            Cli.run(
                    "evaluate BorgSynth-v0 --json --split validation --episodes 4 --set cluster.machines=6 --policy",
                    folder.resolve("run"))
                .json()
                .get("score")
                .asDouble())
        .isEqualTo(score);
  }
}
