package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.clustergym.agents.Policies;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A model over whole observations plays with its own weights, against baselines of its shape. */
class ModelFilesTest {
  private static final Path MODELS = Cli.ROOT.resolve("training/src/test/resources/models");
  private static final Path SHORTEST = MODELS.resolve("shortest-of-128.onnx");
  private static final String CROWDED =
      "Batch-v0 --json --episodes 2 --set episode.jobs=400 --set workload.load=100";
  @TempDir Path folder;

  private Path withWeight(String name, float weight) throws IOException {
    Path own = Files.createDirectory(folder.resolve(name));
    Files.write(
        own.resolve("external.data"),
        ByteBuffer.allocate(32).order(ByteOrder.LITTLE_ENDIAN).putFloat(8, weight).array());
    return Files.copy(MODELS.resolve("external.onnx"), own.resolve("model.onnx"));
  }

  @Test
  void externalDataIsReadFromBesideTheModelAndIsInItsHash() throws IOException {
    String evaluate = "evaluate BorgSynth-v0 --set cluster.machines=4 --episodes 2 --json --policy";
    ObjectNode firstFit = Cli.run(evaluate, withWeight("zero", 0)).json();
    ObjectNode other = Cli.run(evaluate, withWeight("minus", -1)).json();
    assertThat(firstFit.get("score")).isEqualTo(Cli.run(evaluate, "first-fit").json().get("score"));
    for (String key : List.of("score", "weights_sha256")) {
      assertThat(other.get(key)).isNotEqualTo(firstFit.get(key));
    }
    Files.delete(folder.resolve("zero/external.data"));
    assertThat(Cli.run(evaluate, folder.resolve("zero/model.onnx")).err())
        .contains("keeps its weights in 'external.data'");
  }

  @Test
  void aFixedShapeIsComparedWithABaselineUnderTheSameLimit() {
    ObjectNode result = Cli.run("evaluate " + CROWDED + " --against sjf --policy", SHORTEST).json();
    assertThat(result.get("hidden_rows").asDouble()).isPositive();
    assertThat(result.get("command").asText()).contains("--set observation.queue=128");
    assertThat(result.at("/against/difference").asDouble()).isZero();
    assertThat(Cli.run("evaluate " + CROWDED + " --policy sjf").json().get("score"))
        .isNotEqualTo(result.get("score"));
  }

  @Test
  void onALeaderboardItGetsATableOfItsOwnLimitAndSoDoesItsResult() {
    Path result = folder.resolve("result.json");
    Cli.run("evaluate " + CROWDED + " --out", result, "--policy", SHORTEST).json();
    JsonNode tables =
        Cli.run(
                "leaderboard " + CROWDED + " --out",
                folder.resolve("board"),
                "--add",
                "model=" + SHORTEST,
                "--add",
                "file=" + result)
            .json()
            .get("tables");
    assertThat(tables).hasSize(2);
    assertThat(tables.get(0).findValuesAsText("name"))
        .contains("sjf")
        .doesNotContain("model", "file");
    assertThat(tables.at("/1/settings/observation.queue").asText()).isEqualTo("128");
    assertThat(
            tables
                .at("/1/rows")
                .valueStream()
                .filter(row -> List.of("sjf", "model", "file").contains(row.get("name").asText()))
                .map(row -> row.at("/mean/value").asDouble())
                .toList())
        .hasSize(3)
        .containsOnly(Result.FORMAT.read(result).score());
  }

  @Test
  void inJavaAFixedShapePlaysWhileTheQueueFitsIt() {
    Scenario scenario = Scenario.load("Batch-v0", Map.of("episode.jobs", 200));
    Env env = scenario.newEnv("test");
    env.reset(0);
    double score = env.play(Policies.create(SHORTEST.toString(), scenario, env.spec())).score();
    env.reset(0);
    assertThat(env.play(Policies.create("sjf", scenario, env.spec())).score()).isEqualTo(score);
  }
}
