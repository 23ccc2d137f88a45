package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.clustergym.agents.Policies;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Scenario;
import org.clustergym.env.Snapshot;
import org.clustergym.internal.board.Board;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.whatif.Answer;
import org.clustergym.internal.whatif.FleetAnswer;
import org.clustergym.simulation.Simulation;
import org.clustergym.simulation.SimulationSnapshot;
import org.clustergym.testing.Case;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files that a release wrote must open in every later one. Never remake these fixtures: add new
 * ones for a new format version. They come from the made-up traces of {@code TraceFolder.busy} and
 * {@code GpuFolder.random}, and from {@code LogFolder}. Release 0.2.0 wrote {@code formats-2.zip},
 * and release 0.3.0 {@code formats-3.zip}, from synthetic logs.
 */
class StoredFormatsTest {
  private static final String SMALL = " --set workload.trace=format-1 --set cluster.machines=4";

  @TempDir static Path folder;
  @TempDir static Path second;
  @TempDir static Path third;

  @BeforeAll
  static void unpack() throws IOException {
    unpack("formats-1.zip", folder);
    unpack("formats-2.zip", second);
    unpack("formats-3.zip", third);
  }

  private static void unpack(String name, Path into) throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(Cli.ROOT.resolve("training/src/test/resources").resolve(name))) {
      PathUtils.copyDirectory(zip.getPath("/"), into);
    }
    Path stores = Files.createDirectories(Home.standard().folder().resolve("stores"));
    PathUtils.copyDirectory(into.resolve("stores"), stores, StandardCopyOption.REPLACE_EXISTING);
  }

  @Test
  void theStoreAndPolicyRepeatTheStoredResult() {
    Result stored = Result.FORMAT.read(folder.resolve("result.json"));
    Result now =
        Result.FORMAT.fromJson(
            Cli.run(
                    "evaluate BorgRepack-v0 --episodes 5 --json" + SMALL + " --policy",
                    folder.resolve("run/first-policy.json"))
                .json(),
            "the output");
    assertRepeats(now.episodes(), stored.episodes());
    assertThat(now.traceFingerprint()).isEqualTo(stored.traceFingerprint());
  }

  @Test
  void theRunResumes() {
    ObjectNode summary =
        Cli.run(
                "train --json --set train.iterations=4 --out",
                folder.resolve("run"),
                folder.resolve("recipe.json"))
            .json();
    assertThat(summary.get("resumed_from").asInt()).isEqualTo(3);
  }

  @Test
  void theModelGenerates() {
    assertThat(
            Cli.run(
                    "describe BorgSynth-v0 --json --set",
                    "workload.model=" + folder.resolve("model.json"))
                .json()
                .at("/episode/tasks_at_start")
                .asDouble())
        .isCloseTo(256, withinPercentage(15));
  }

  @Test
  void aLaterVersionIsRefusedByName() {
    assertThatThrownBy(
            () ->
                Result.FORMAT.fromJson(
                    Json.read(folder.resolve("result.json")).put("format_version", 99),
                    "later.json"))
        .hasMessageContainingAll("later.json", "version 99", "Upgrade");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gpu-result.json", "gpu-synth-result.json"})
  void theGpuStoreModelAndPolicyRepeatTheStoredResults(String file) {
    Result stored = Result.FORMAT.read(folder.resolve(file));
    String setting =
        stored.scenario().equals("GpuPack-v0")
            ? "workload.trace=format-1-gpus"
            : "workload.model=" + folder.resolve("gpu-model.json");
    ObjectNode now =
        Cli.run(
                "evaluate "
                    + stored.scenario()
                    + " --episodes 2 --json --set cluster.machines=8 --set",
                setting,
                "--policy",
                folder.resolve("gpu-policy.json"))
            .json();
    assertRepeats(Result.FORMAT.fromJson(now, "the output").episodes(), stored.episodes());
  }

  @Test
  void theSnapshotEndsAsTheEpisodeThatItWasTakenIn() {
    Env env = Snapshot.read(folder.resolve("snapshot.json")).newEnv();
    EpisodeResult result =
        env.play(
            Policies.create(
                folder.resolve("run/first-policy.json").toString(),
                Scenario.load("BorgSynth-v0"),
                env.spec()));
    assertRepeats(
        List.of(Result.Episode.of(result)),
        Result.FORMAT.read(folder.resolve("result.json")).episodes().subList(0, 1));
  }

  @Test
  void theSimulationGoesOn() {
    Simulation saved = Simulation.restore(SimulationSnapshot.read(folder.resolve("simulation")));
    saved.advanceTo(Case.micros(9000));
    assertThat(saved.totals())
        .isEqualTo(
            Simulation.open(
                    "format-1", Case.micros(9000), Long.MAX_VALUE, Simulation.Placer.RECORDED)
                .totals());
  }

  @ParameterizedTest
  @CsvSource({"yarn,YarnQueues-v0", "staging,Staging-v0", "custom,Custom-v0"})
  void theStoresOfLogsAndTheirPoliciesRepeatTheStoredResults(String kind, String scenario) {
    ObjectNode now =
        Cli.run(
                "evaluate "
                    + scenario
                    + " --json --split all --episodes 1 --set workload.trace=format-1-"
                    + kind
                    + " --policy",
                folder.resolve(kind + "-policy.json"))
            .json();
    assertRepeats(
        Result.FORMAT.fromJson(now, "the output").episodes(),
        Result.FORMAT.read(folder.resolve(kind + "-result.json")).episodes());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theLeaderboardMergesIntoANewOne(int version) {
    Path stored = version == 1 ? folder : second;
    Board board =
        Board.FORMAT.fromJson(
            Cli.run(
                    "leaderboard --json --out",
                    stored.resolve("board"),
                    stored.resolve("suite.json"),
                    "--merge",
                    stored.resolve("leaderboard.json"))
                .json(),
            "the output");
    assertThat(board.tables().get(0).rows())
        .extracting(Board.Row::name)
        .containsExactlyInAnyOrder("cosine", version == 1 ? "theirs" : "first-fit");
  }

  @Test
  void thePooledLeaderboardMergesIntoANewOne() {
    Cli merged =
        Cli.run(
            "leaderboard --json --out",
            third.resolve("board"),
            third.resolve("suite.json"),
            "--merge",
            third.resolve("leaderboard.json"));
    assertThat(merged.json().at("/pool/rows").findValuesAsText("name"))
        .containsExactlyInAnyOrder("fcfs", "agent");
  }

  /** The deep one has two layers. Python saved a RowScorer of one layer, and one of two as ONNX. */
  @ParameterizedTest
  @ValueSource(strings = {"es", "deep", "python", "onnx", "batch", "dag"})
  void theSecondStoresAndPoliciesRepeatTheStoredResults(String kind) {
    repeat(second, kind);
  }

  /**
   * The stores hold a Slurm site's settings, attributes, requests and the rules of pods. The policy
   * of "custom" has two layers, and Python saved that of "python".
   */
  @ParameterizedTest
  @ValueSource(strings = {"batch", "custom", "llm", "python", "kubernetes", "profile"})
  void theThirdStoresPoliciesAndProfileRepeatTheStoredResults(String kind) {
    repeat(third, kind);
  }

  /** Runs a result's own command, on the files that lie beside it. */
  private static void repeat(Path files, String kind) {
    Result stored = Result.FORMAT.read(files.resolve(kind + "-result.json"));
    Object[] words =
        Stream.of(stored.command().split(" ", 0))
            .skip(2)
            .map(word -> word.equals(kind + "-run") ? files.resolve(word).toString() : word)
            .map(word -> word.replace("=profile.json", "=" + files.resolve("profile.json")))
            .toArray();
    Result now = Result.FORMAT.fromJson(Cli.run("evaluate --json", words).json(), "the output");
    assertRepeats(now.episodes(), stored.episodes());
    assertThat(now.traceFingerprint()).isEqualTo(stored.traceFingerprint());
    assertThat(now.weightsSha256()).isEqualTo(stored.weightsSha256());
    assertThat(now.differsFromRun()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"deep", "batch", "dag"})
  void theSecondRunsResume(String kind, @TempDir Path run) throws IOException {
    resume(second.resolve(kind + "-run"), second.resolve(kind + "-recipe.json"), run);
  }

  /** Its settings es.p99_weight and es.size_weight have since become train.penalties. */
  @Test
  void aRunWithPenaltiesGoesOnAsItDidInItsRelease(@TempDir Path run) throws IOException {
    ObjectNode recipe = Json.read(second.resolve("es-recipe.json"));
    recipe.withObject("es").remove(List.of("p99_weight", "size_weight"));
    recipe.withObject("train").put("penalties", "p99_wait_s=0.5 size_weighted_wait_s=0.25");
    Json.write(second.resolve("upgraded.json"), recipe);
    resume(second.resolve("es-run"), second.resolve("upgraded.json"), run);
    assertThat(weights(run.resolve("state.json")))
        .containsExactly(weights(second.resolve("es-state-after-5.json")), within(1e-6));
  }

  /** It began with ppo, goes on with es, and trains and validates on two stores under a limit. */
  @Test
  void aRunWithStagesAndVariantsGoesOnAsItDidInItsRelease(@TempDir Path run) throws IOException {
    resume(third.resolve("batch-run"), third.resolve("batch-recipe.json"), run);
    assertThat(weights(run.resolve("state.json")))
        .containsExactly(weights(third.resolve("batch-state-after-5.json")), within(1e-6));
  }

  @Test
  void thePooledLeaderboardAndTheAnswersOpenWhole() {
    assertThat(openWhole(Board.FORMAT, "leaderboard.json").pool()).isNotNull();
    assertThat(openWhole(Answer.FORMAT, "whatif.json").cases()).hasSize(2);
    assertThat(openWhole(FleetAnswer.FORMAT, "whatif-fleet.json").fewest()).isNotEmpty();
  }

  private static <T> T openWhole(Format<T> format, String name) {
    T opened = format.read(third.resolve(name));
    assertKeeps(
        Json.parse(Json.line(format.toJson(opened)), name),
        Json.read(third.resolve(name)).without("format_version"));
    return opened;
  }

  /** A later release may add keys. */
  private static void assertKeeps(JsonNode now, JsonNode stored) {
    if (stored.isObject()) {
      stored.forEachEntry((key, value) -> assertKeeps(now.path(key), value));
    } else if (stored.isArray()) {
      assertThat(now).hasSameSizeAs(stored);
      IntStream.range(0, stored.size()).forEach(at -> assertKeeps(now.get(at), stored.get(at)));
    } else {
      assertThat(now).isEqualTo(stored);
    }
  }

  private static void resume(Path stored, Path recipe, Path run) throws IOException {
    PathUtils.copyDirectory(stored, run);
    ObjectNode summary = Cli.run("train --json --set train.iterations=5 --out", run, recipe).json();
    assertThat(summary.get("resumed_from").asInt()).isEqualTo(3);
  }

  private static double[] weights(Path state) {
    return Json.MAPPER.convertValue(Json.read(state).at("/adam/weights"), double[].class);
  }

  @Test
  void theSecondSnapshotEndsAsItDidInItsRelease() {
    Env env = Snapshot.read(second.resolve("snapshot.json")).newEnv();
    assertThat(LogFolder.firstFit(env).score()).isEqualTo(3.0262451515955804);
  }

  /** A later release may add details. */
  private static void assertRepeats(List<Result.Episode> now, List<Result.Episode> stored) {
    assertThat(now)
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("details")
        .isEqualTo(stored);
    assertThat(now.get(0).details()).containsAllEntriesOf(stored.get(0).details());
  }
}
