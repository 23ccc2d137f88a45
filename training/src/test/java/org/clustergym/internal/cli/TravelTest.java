package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.file.PathUtils;
import org.clustergym.agents.Policies;
import org.clustergym.env.Catalog;
import org.clustergym.env.Env;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.NamedWeights;
import org.clustergym.internal.network.NetworkShape;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Networks that come from Python or go there. {@code models/make.py} wrote the model files. */
class TravelTest {
  private static final Path MODELS = Cli.ROOT.resolve("training/src/test/resources/models");
  private static final String SYNTH = "BorgSynth-v0";
  private static final Map<String, String> SMALL = Map.of("cluster.machines", "4");

  @TempDir static Path traces;
  @TempDir Path folder;

  @BeforeAll
  static void importTraces() {
    TraceFolder.busy(traces.resolve("borg")).importAs("travel-google-2011");
    GpuFolder.random(traces.resolve("gpus"), 0).importAs("travel-alibaba-gpu-2023");
    LogFolder.custom(traces.resolve("own"), 200).importAs("csv", "travel-csv");
  }

  static List<String> ids() {
    return Scenario.ids();
  }

  private static Map<String, String> small(String id) {
    Map<String, String> settings =
        new HashMap<>(
            id.equals("SparkDag-v0")
                ? Map.of("workload.jobs", "2")
                : id.equals("LlmRoute-v0") ? Map.of("episode.jobs", "100") : SMALL);
    String trace = Catalog.defaults(id).asText().getOrDefault("workload.trace", "");
    if (!trace.isEmpty()) {
      settings.put("workload.trace", "travel-" + trace);
    }
    return settings;
  }

  private static Cli run(String line, Map<String, String> settings, Object... more) {
    List<Object> words = new ArrayList<>();
    Collections.addAll(words, more);
    settings.forEach((key, value) -> words.add("--set=" + key + "=" + value));
    return Cli.run(line, words.toArray());
  }

  private static NamedWeights load(Object policy, String id) {
    return Json.MAPPER.convertValue(
        run("load-network --json " + id, small(id), policy).json(), NamedWeights.class);
  }

  private Cli save(NamedWeights network, String id, Map<String, String> settings, Path out) {
    Path file = folder.resolve("network.json");
    Json.write(file, network);
    String model = "--onnx=" + MODELS.resolve("first-column.onnx");
    return network.body().builtIn()
        ? run("save-network --split=train " + id, settings, file, "--out", out)
        : run("save-network --split=train " + id, settings, file, "--out", out, model);
  }

  /** One hidden unit, whose score rises with this column. */
  private static NamedWeights highest(String column) {
    return new NamedWeights(List.of(column), NetworkShape.plain(1), List.of(1f, 16f, 1f));
  }

  private static NamedWeights highestInOnnx(String column) {
    return new NamedWeights(List.of(column), new NetworkShape(NetworkShape.ONNX, 0, 1), List.of());
  }

  private static ObjectNode evaluate(Object policy, String id) {
    return run("evaluate --json --episodes=2 " + id + " --policy", small(id), policy).json();
  }

  private Cli train(String id, Path out, String... settings) throws IOException {
    Path recipe =
        Files.writeString(
            folder.resolve("recipe.json"),
            """
            {"scenario": "%s", "es": {"pairs": 2},
             "train": {"learner": "es", "iterations": 2, "validation_episodes": 2}}"""
                .formatted(id));
    Map<String, String> all = small(id);
    for (int i = 0; i < settings.length; i += 2) {
      all.put(settings[i], settings[i + 1]);
    }
    return run("train --json --out", all, out, recipe);
  }

  /** What a RowScorer computes. */
  private static double score(NamedWeights network, Observation seen, int action) {
    int hidden = network.body().hidden();
    int inputs = network.inputs().size();
    int row = seen.spec().part("features").offset() + action * inputs;
    double score = 0;
    for (int unit = 0; unit < hidden; unit++) {
      double sum = network.weights().get(inputs * hidden + unit);
      for (int input = 0; input < inputs; input++) {
        sum += (double) seen.values()[row + input] * network.weights().get(input * hidden + unit);
      }
      score += Math.max(0, sum) * network.weights().get((inputs + 1) * hidden + unit);
    }
    return score;
  }

  @ParameterizedTest
  @MethodSource("ids")
  void loadedWeightsGiveThePolicysScoresAndKeepThemWhenSaved(String id) throws IOException {
    String policy = PolicyNames.PRETRAINED;
    if (id.equals("Custom-v0")) {
      policy = folder.resolve("run").toString();
      train(id, Path.of(policy)).json();
    }
    Map<String, String> settings = small(id);
    settings.put("observation.features", "agent");
    Scenario scenario = PolicyNames.forBuiltIns(Scenario.load(id, settings));
    Env env = scenario.newEnv("train");
    NamedWeights network = load(policy, id);
    assertThat(network.inputs()).isEqualTo(env.spec().part("features").columnNames());
    Path out = folder.resolve("saved");
    assertThat(save(network, id, scenario.config().asText(), out).err()).isEmpty();
    Policy java = Policies.create(policy, scenario, env.spec());
    Policy saved = Policies.create(out.toString(), scenario, env.spec());
    Observation seen = env.reset(0);
    int compared = 0;
    for (int step = 0; step < 50 && !env.done(); step++) {
      double[] ours = java.scores(seen);
      double[] theirs = saved.scores(seen);
      for (int action = 0; action < ours.length; action++) {
        if (seen.actionMask()[action] != 0) {
          assertThat(theirs[action]).isCloseTo(score(network, seen, action), within(1e-3));
        }
        if (ours[action] > -Double.MAX_VALUE) {
          assertThat(ours[action]).isCloseTo(theirs[action], within(1e-3));
          compared++;
        }
      }
      env.step(java.act(seen));
    }
    assertThat(compared).isPositive();
    assertThat(load(out, id)).isEqualTo(network);
    assertThat(evaluate(out, id).get("split").asText()).isEqualTo("test");
  }

  @ParameterizedTest
  @CsvSource({
    "run/policy.json,BorgSynth-v0",
    "yarn-policy.json,YarnQueues-v0",
    "staging-policy.json,Staging-v0"
  })
  void aPolicyOfVersion1GetsNamedInputs(String name, String id) throws IOException {
    Path old = folder.resolve("old.json");
    try (FileSystem zip = FileSystems.newFileSystem(MODELS.resolveSibling("formats-1.zip"))) {
      Files.copy(zip.getPath(name), old);
    }
    Path out = folder.resolve("saved");
    save(load(old, id), id, SMALL, out);
    assertThat(evaluate(out, id).get("episodes")).isEqualTo(evaluate(old, id).get("episodes"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aGpuPolicyNamesDevicesOnlyIfItTrainedSo(boolean devices) {
    Path out = folder.resolve("saved");
    save(highest("device_left"), "GpuSynth-v0", Map.of(Catalog.DEVICES, "" + devices), out);
    Scenario plain = Scenario.load("GpuSynth-v0", SMALL);
    assertThat(PolicyNames.scenarioFor(out.toString(), plain).newEnv("test").spec().namesDevices())
        .isEqualTo(devices);
    Env env = PolicyNames.forBuiltIns(plain).newEnv("test");
    Spec spec = env.spec();
    Policy policy = Policies.create(out.toString(), plain, spec);
    boolean named = false;
    for (Observation seen = env.reset(0); !env.done(); ) {
      int action = policy.act(seen);
      named |= spec.deviceOf(action) >= 0;
      env.step(action);
    }
    assertThat(named).isEqualTo(devices);
  }

  @Test
  void anOnnxFolderPlaysAsOurOwnNetworkAndJoinsALeaderboard() throws IOException {
    Path own = folder.resolve("own");
    Path onnx = folder.resolve("onnx");
    save(highest("defers"), "Staging-v0", Map.of(), folder.resolve("elsewhere"));
    save(highest("capacity_memory"), SYNTH, SMALL, own);
    save(highestInOnnx("capacity_memory"), SYNTH, Map.of("cluster.machines", "5"), onnx);
    ObjectNode result = evaluate(onnx, SYNTH);
    assertThat(result.get("episodes"))
        .isEqualTo(evaluate(own, SYNTH).get("episodes"))
        .isNotEqualTo(evaluate("first-fit", SYNTH).get("episodes"));
    assertThat(result.get("weights_sha256").asText())
        .isEqualTo(DigestUtils.sha256Hex(Files.readAllBytes(onnx.resolve("policy.onnx"))));
    assertThat(result.get("differs_from_run"))
        .extracting(JsonNode::asText)
        .containsExactly("cluster.machines is 4, and the run's is 5");
    assertThat(Cli.run("describe", onnx).out()).contains("trained in Python on " + SYNTH);
    Path suite =
        Files.writeString(
            folder.resolve("suite.json"),
            "{\"tables\": {\"scenario\": \"BorgSynth-v0\", \"episodes\": 2, \"policies\": []}}");
    JsonNode table =
        run(
                "leaderboard --json --out",
                SMALL,
                folder.resolve("board"),
                suite,
                "--add=a=" + onnx,
                "--add=b=" + own.resolve("policy.json"),
                "--add=c=" + folder.resolve("elsewhere"))
            .json()
            .at("/tables/0");
    assertThat(table.get("rows"))
        .extracting(row -> row.at("/mean/value").asDouble())
        .containsExactly(result.get("score").asDouble(), result.get("score").asDouble());
    assertThat(table.at("/absent/0/status").asText()).isEqualTo("unsuited");
  }

  @Test
  void damageIsRefused() throws IOException {
    Path out = folder.resolve("saved");
    save(highestInOnnx("imbalance"), SYNTH, SMALL, out);
    Files.write(out.resolve("policy.onnx"), Files.readAllBytes(MODELS.resolve("last-fit.onnx")));
    String line = "evaluate " + SYNTH + " --policy";
    assertThat(Cli.run(line, out).err()).contains("policy.onnx is damaged");
    Json.write(
        out.resolve("policy.json"), Json.read(out.resolve("policy.json")).put("defers", true));
    assertThat(Cli.run(line, out).err()).contains("policy.json is damaged");
    assertThat(Cli.run(line, Files.writeString(folder.resolve("text.onnx"), "id,cpu")).err())
        .contains("not an ONNX model");
    assertThat(Cli.run(line, MODELS.resolve("first-column.onnx")).err()).contains("'features'");
    assertThat(save(highest("mine"), SYNTH, SMALL, out).err()).contains("columns [mine]");
    assertThat(
            save(
                    new NamedWeights(List.of("imbalance"), NetworkShape.plain(1), List.of(1f)),
                    SYNTH,
                    SMALL,
                    out)
                .exit())
        .isNotZero();
  }

  @Test
  void savingReplacesOnlyItsOwnFiles() throws IOException {
    Path out = folder.resolve("saved");
    for (String name : List.of("policy.json", "policy.onnx")) {
      Path theirs = Files.writeString(Files.createDirectories(out).resolve(name), "{}");
      assertThat(save(highestInOnnx("imbalance"), SYNTH, SMALL, out).err())
          .contains("not replaced");
      assertThat(out.toFile().list()).containsExactly(name);
      assertThat(theirs).hasContent("{}");
      Files.delete(theirs);
    }
    Files.writeString(out.resolve("notes.txt"), "mine");
    assertThat(save(highestInOnnx("imbalance"), SYNTH, SMALL, out).exit()).isZero();
    assertThat(save(highestInOnnx("hole_left"), SYNTH, SMALL, out).exit()).isZero();
    assertThat(save(highest("imbalance"), SYNTH, SMALL, out).exit()).isZero();
    assertThat(out.toFile().list()).containsExactlyInAnyOrder("notes.txt", "policy.json");
    assertThat(train(SYNTH, out).err()).contains("not a run's folder");
    Path run = folder.resolve("run");
    train(SYNTH, run).json();
    assertThat(save(highest("imbalance"), SYNTH, SMALL, run).err()).contains("training run");
  }

  @ParameterizedTest
  @ValueSource(strings = {"last-fit.onnx", "last-fit.pt"})
  void aModelOverWholeObservationsPlays(String name) {
    Scenario scenario = Scenario.load(SYNTH, Map.of("cluster.machines", 6));
    Env env = scenario.newEnv("test");
    Policy model = Policies.create(MODELS.resolve(name).toString(), scenario, env.spec());
    for (Observation seen = env.reset(0); !env.done(); env.step(model.act(seen))) {
      assertThat(model.act(seen)).isEqualTo(seen.legalAt(seen.legalCount() - 1));
    }
    assertThat(env.result().steps()).isPositive();
  }

  @Test
  void fineTuningStartsFromTheWeightsAndNeverEndsWorse() throws IOException {
    Path run = folder.resolve("run");
    // Steps this large wreck any network.
    train(SYNTH, run, "train.init", "pretrained", "es.learning_rate", "1", "bc.teacher", "cosine")
        .json();
    double start =
        run("evaluate --json --episodes=2 --split=validation --policy=pretrained " + SYNTH, SMALL)
            .json()
            .get("score")
            .asDouble();
    assertThat(Checkpoint.read(run).validation().get(Checkpoint.SCORE)).isLessThanOrEqualTo(start);
    Path still = folder.resolve("still");
    train(SYNTH, still, "train.init", "pretrained", "es.learning_rate", "1e-9").json();
    assertThat(evaluate(still, SYNTH).get("episodes"))
        .isEqualTo(evaluate("pretrained", SYNTH).get("episodes"));
  }

  @Test
  void aFineTunedRunResumesWithoutItsStartAndIsRepeatedOnlyFromIt() throws IOException {
    Path start = folder.resolve("start");
    Path run = folder.resolve("run");
    Path again = folder.resolve("again");
    List<Float> weights = Collections.nCopies(3 * 20, 0.5f);
    save(
        new NamedWeights(List.of("imbalance"), NetworkShape.plain(20), weights),
        SYNTH,
        SMALL,
        start);
    assertThat(train(SYNTH, run, "train.init", start.toString(), "network.hidden", "8").err())
        .contains("Set that to 24");
    train(SYNTH, run, "train.init", start.toString()).json();
    assertThat(Checkpoint.read(run).hidden()).isEqualTo(24);
    Path config = run.resolve(RunDescription.FILE);
    Cli.run("train --json --out", again, config).json();
    assertThat(Checkpoint.read(again)).isEqualTo(Checkpoint.read(run));

    save(highest("imbalance"), SYNTH, SMALL, start);
    assertThat(Cli.run("train --out", folder.resolve("refused"), config).err())
        .contains("no longer has the weights");
    Cli.run("train --json --set=train.init=pretrained --out", folder.resolve("other"), config)
        .json();
    assertThat(train(SYNTH, run, "train.init", "pretrained").err()).contains("train.init is");
    PathUtils.deleteDirectory(start);
    ObjectNode resumed =
        train(SYNTH, run, "train.init", start.toString(), "train.iterations", "3").json();
    assertThat(resumed.get("resumed_from").asInt()).isEqualTo(2);
    assertThat(train(SYNTH, folder.resolve("no"), "train.init", "cosine").err())
        .contains("train.init: cosine has no weights");
  }
}
