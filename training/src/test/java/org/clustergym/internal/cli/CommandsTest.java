package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.run.Recipe;
import org.clustergym.scenario.Settings;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest {
  private static final String SMALL = " --set workload.trace=cli --set cluster.machines=4";
  private static final String BRIEF =
      " --set train.machines=4 --set train.iterations=2 --set train.validation_episodes=2";

  @TempDir static Path folder;

  @BeforeAll
  static void importTrace() {
    TraceFolder.busy(folder.resolve("trace"));
    ObjectNode report =
        Cli.run("import google-2011 --name cli --json", folder.resolve("trace")).json();
    assertThat(report.get("rows").asLong()).isEqualTo(60 + 3 * report.get("attempts").asLong());
    assertThat(report.get("skipped")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"borg-repack", "borg-online", "borg-repack-ppo", "borg-repack-dqn", "borg-cell"})
  void trainsARecipeAndEvaluatesItsFolder(String recipe) {
    Path run = folder.resolve(recipe);
    assertThat(
            Cli.run(
                    "train --json" + SMALL + BRIEF + " --out",
                    run,
                    Cli.ROOT.resolve("configs/train/" + recipe + ".json"))
                .json()
                .get("iterations")
                .asInt())
        .isEqualTo(2);
    Path file = folder.resolve(recipe + ".json");
    ObjectNode result =
        Cli.run(
                "evaluate BorgRepack-v0 --json --episodes 3 --against cosine" + SMALL + " --policy",
                run,
                "--out",
                file)
            .json();
    assertThat(result.get("episodes")).hasSize(3);
    assertThat(result.at("/episodes/0/placed").asInt())
        .isBetween(1, result.at("/episodes/0/tasks").asInt());
    assertThat(result.at("/against/policy").asText()).isEqualTo("cosine");
    assertThat(Result.FORMAT.read(file).score()).isEqualTo(result.get("score").asDouble());
  }

  @Test
  void theDemoRanksAnAgentAmongAllHeuristics() {
    Cli demo = Cli.run("demo --set cluster.machines=4" + BRIEF);
    assertThat(demo.out())
        .contains(Scenario.load("BorgSynth-v0").heuristics())
        .contains("agent", "synthetic", "download google-2011");
    // These two are the same rule in this scenario, so they share a rank.
    assertThat(demo.out()).containsPattern("(?m)^( +\\d+)  spread-cosine .*\\R\\1  tuned-cosine ");
  }

  @Test
  void listsAndDescribes() {
    assertThat(Cli.run("list").out()).contains("BorgOnline-v0", "tuned-cosine", "cli");
    assertThat(Cli.run("describe cli --json").json().get("machines").asInt()).isEqualTo(60);
    assertThat(
            Cli.run("describe BorgRepack-v0 --json" + SMALL)
                .json()
                .at("/episode/tasks_at_start")
                .asDouble())
        .isCloseTo(16, within(1e-9));
  }

  @Test
  void aFittedModelDrivesTheSyntheticScenario() {
    Path model = folder.resolve("model.json");
    assertThat(
            Cli.run("fit cli --json --set cluster.machines=8 --out", model)
                .json()
                .get("machine_shapes")
                .asInt())
        .isEqualTo(2);
    assertThat(
            Cli.run("describe BorgSynth-v0 --json --set", "workload.model=" + model)
                .json()
                .at("/episode/tasks_at_start")
                .asDouble())
        .isCloseTo(256, withinPercentage(15));
  }

  @Test
  void tunePicksTheLambdaWithTheLowestScore() {
    ObjectNode tuned = Cli.run("tune BorgRepack-v0 --json --episodes 4" + SMALL).json();
    JsonNode scores = tuned.at("/scores/policies.tuned_cosine_lambda");
    double best = scores.get(tuned.at("/best/policies.tuned_cosine_lambda").asText()).asDouble();
    assertThat(scores).allMatch(score -> score.asDouble() >= best);
  }

  @ParameterizedTest
  @ValueSource(strings = {"bench --threads 2", "bench --threads 2 --envs 3"})
  void benchCountsSteps(String command) {
    assertThat(
            Cli.run(command + " --seconds 0.05 --json").json().get("steps_per_second").asDouble())
        .isPositive();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "evaluate BorgSynth-v0 --policy cosin|Nearest: cosine",
        "evaluate BorgSynth-v0 --policy runs/none|does not exist",
        "evaluate BorgSynth-v0 --policy cosine --episodes 0|episodes must be from 1",
        "evaluate BorgSynth-v0 --policy cosine --seed -1|from 0 to 2^64",
        "evaluate BorgSynth-v0 --policy cosine --set horizon=1|episode.horizon_s",
        "evaluate BorgRepack-v0 --policy cosine --set workload.trace=none|clustergym import",
        "evaluate BorgRepack-v0 --policy cosine --set workload.trace=cli|Lower it",
        "import google-2012 here|google-2011",
        "import google-2011 nowhere --name cli|does not exist",
        "train nothing.json --out run|nothing.json",
        "replay cli --at -1|--at must be from 0",
        "download google-2011 --parts 5-2|rising range",
        "download google-2011 --with task_usag|task_usage",
        "evaluate BorgSynth-v0 --policy recorded|reference line",
        "evaluate BorgCell-v0 --policy pooled --set workload.trace=cli|reference line",
        "evaluate BorgSynth-v0 --policy fgd|as in GpuSynth-v0",
        "evaluate GpuPack-v0 --policy fgd --set workload.trace=cli|gpu_pods",
        "leaderboard brog --out board|Choose from: borg",
        "leaderboard synth --out board --add mine=runs/none|does not exist",
        "leaderboard synth --out board --add cosine=random|another name",
        "leaderboard synth --out board --set machines=4|cluster.machines",
        "evalute|evaluate"
      })
  void badInputGetsAMessageAndNoStackTrace(String command, String message) {
    Cli cli = Cli.run(command);
    assertThat(cli.exit()).isNotZero();
    assertThat(cli.out()).isEmpty();
    assertThat(cli.err()).startsWith("error: ").contains(message).doesNotContain("Exception");
  }

  @Test
  void aGpuTraceImportsTrainsAndFits() {
    Path lists = GpuFolder.random(folder.resolve("gpus"), 0).write();
    assertThat(
            Cli.run("import alibaba-gpu-2023 --name cli-gpus --json", lists)
                .json()
                .get("rows")
                .asInt())
        .isEqualTo(GpuFolder.RANDOM_NODES + GpuFolder.RANDOM_PODS);
    Path run = folder.resolve("gpu-run");
    Cli.run(
            "train --json --set workload.trace=cli-gpus --set train.machines=4" + BRIEF + " --out",
            run,
            Cli.ROOT.resolve("configs/train/gpu-pack.json"))
        .json();
    Path model = folder.resolve("gpu-model.json");
    assertThat(Cli.run("fit cli-gpus --json --out", model).json().get("task_classes").asInt())
        .isPositive();
    assertThat(
            Cli.run(
                    "evaluate GpuSynth-v0 --episodes 2 --against fgd --set cluster.machines=8 --policy",
                    run,
                    "--set",
                    "workload.model=" + model)
                .out())
        .contains("gpus allocated percent", "points against fgd")
        .doesNotContain("illegal");
    assertThat(Cli.run("evaluate BorgSynth-v0 --policy", run).err())
        .contains("with the resources [cpu, memory, gpu]");
  }

  @Test
  void aShippedRecipeNeedsNoFile() {
    assertThat(Cli.ROOT.resolve("configs/train").toFile().list())
        .containsExactlyInAnyOrderElementsOf(
            Recipe.SHIPPED.stream().map(name -> name + ".json").toList());
    Settings fromFile = Recipe.read(Cli.ROOT.resolve("configs/train/demo.json"), Map.of()).config();
    for (String name : List.of("demo", "configs/train/demo.json")) {
      assertThat(Recipe.named(name, Map.of()).config().asText()).isEqualTo(fromFile.asText());
    }
    assertThat(Cli.run("train demoo --out unused").err())
        .contains("unknown recipe 'demoo'", "demo");
  }
}
