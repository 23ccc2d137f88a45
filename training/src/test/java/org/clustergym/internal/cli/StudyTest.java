package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.run.Metrics;
import org.clustergym.scenario.Settings;
import org.clustergym.testing.LogFolder;
import org.clustergym.training.Training;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Goals, sweeps and explanations, from the command line. */
class StudyTest {
  private static final String SMALL = " --set cluster.machines=6";

  @TempDir Path folder;

  private ObjectNode train(String name, String flags) {
    return Cli.run(
            "train --json --set train.iterations=4 --set train.validate_every=2 --set train.validation_episodes=4 --set es.pairs=3"
                + SMALL
                + " "
                + flags
                + " --out",
            folder.resolve(name),
            Cli.ROOT.resolve("training/src/test/resources/plain-recipe.json"))
        .json();
  }

  @Test
  void aLimitThatIsBrokenGainsWeightAndARunWithOneResumesExactly() throws IOException {
    String goal =
        "--set train.goal=energy_kwh --set train.limits=p99_wait_s --set train.baseline=cosine --set train.limit_margin=0.9 --set reward.placements=1";
    assertThat(train("whole", goal).has("validation_goal_cost")).isTrue();
    Map<String, String> last = Metrics.read(folder.resolve("whole/metrics.csv")).get(3);
    assertThat(last)
        .containsKeys(
            "validation_energy_kwh",
            "validation_p99_wait_s",
            "validation_reward_score",
            "validation_reward_placements");
    assertThat(Double.parseDouble(last.get("weight_p99_wait_s"))).isGreaterThan(0.5);

    Map<String, String> settings =
        Settings.of(RunDescription.of(folder.resolve("whole")).orElseThrow().config()).asText();
    settings.put("scenario", "BorgSynth-v0");
    Training.run(
        settings,
        0,
        folder.resolve("parts"),
        Duration.ofHours(1),
        row -> !row.get("iteration").equals("3"));
    assertThat(train("parts", goal).get("resumed_from").asInt()).isEqualTo(3);
    assertThat(Json.read(folder.resolve("parts/state.json")).get("adam"))
        .isEqualTo(Json.read(folder.resolve("whole/state.json")).get("adam"));
  }

  @Test
  void runsAreTabulatedByWhatDiffersAndSeedsShareARow() {
    train("a", "--seed 1");
    train("b", "--seed 2");
    train("c", "--set es.sigma=0.2");
    ObjectNode table = Cli.run("runs --json", folder).json();
    assertThat(table.get("differing").toString()).isEqualTo("[\"es.sigma\"]");
    assertThat(table.get("groups").valueStream().map(group -> group.get("seeds").size()))
        .containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void aSweepIsRankedByAnyMeasureUnderLimitsAndExported() throws IOException {
    Path suite =
        Files.writeString(
            folder.resolve("suite.json"),
            """
        {"tables": [{"scenario": "BorgSynth-v0", "episodes": 6, "sweep": {"workload.load": [0.5, 1]},
                     "policies": ["cosine", "consolidate", "random", "energy-bound", "pooled"]}]}""");
    Path out = folder.resolve("board");
    JsonNode tables =
        Cli.run(
                "leaderboard --json --rank-by energy_kwh --limit busy_machines --add a_&<b>=least-allocated"
                    + SMALL
                    + " --out",
                out,
                suite)
            .json()
            .get("tables");
    assertThat(tables.valueStream().map(table -> table.get("altered").size()))
        .containsExactly(1, 0);
    JsonNode light = tables.get(0);
    assertThat(light.get("baseline").asText()).isEqualTo("consolidate");
    assertThat(light.at("/absent/0/reason").asText()).contains("no energy_kwh");
    JsonNode random =
        light
            .get("rows")
            .valueStream()
            .filter(row -> row.get("name").asText().equals("random"))
            .findFirst()
            .orElseThrow();
    assertThat(random.get("rank") + " " + random.get("breaks")).isEqualTo("0 [\"busy_machines\"]");
    assertThat(random.at("/differences/energy_kwh/value").asDouble()).isPositive();
    assertThat(out.resolve("results.tex")).content().contains("\\toprule", "a\\_\\&\\textless{}b");
    assertThat(out.resolve("figures/1-sweep.svg"))
        .content()
        .contains("workload.load", "a_&amp;&lt;b&gt;");
  }

  @ParameterizedTest
  @CsvSource({
    "BorgSynth-v0,cosine,machines.running",
    "Batch-v0,saf,jobs.estimate_s",
    "SparkDag-v0,pretrained,job_work",
    "GpuSynth-v0,fgd,machines.allocated_gpu"
  })
  void explainGivesTheBestChoicesWithTheirInputs(String scenario, String policy, String input) {
    JsonNode choices =
        Cli.run("explain %s --policy %s --step 5 --json".formatted(scenario, policy))
            .json()
            .get("choices");
    assertThat(choices.at("/0/chosen").asBoolean()).isTrue();
    assertThat(choices.at("/0/inputs").has(input)).isTrue();
    assertThat(
            choices
                .valueStream()
                .filter(choice -> choice.hasNonNull("score"))
                .map(choice -> -choice.get("score").asDouble())
                .toList())
        .isSorted();
  }

  @Test
  void evaluateComparesWithTheRecordAndWritesEachTask() throws IOException {
    new LogFolder(folder)
        .write("machines.csv", "id,cpu\n<a>,4\n")
        .write("tasks.csv", "id,submit,duration,cpu,start\n=x,0,100,4,0\ny,10,50,4,100\n")
        .importAs("csv", "what-if");
    String evaluate = "evaluate Custom-v0 --set workload.trace=what-if --policy first-fit --tasks";
    assertThat(Cli.run(evaluate, folder.resolve("tasks.csv")).exit()).isOne();
    assertThat(Cli.run(evaluate, folder.resolve("each.csv")).out())
        .contains("recorded a mean wait of 45.0 s");
    assertThat(Files.readAllLines(folder.resolve("each.csv"))).endsWith("0,y,,1,10,90,50,true,90");
  }
}
