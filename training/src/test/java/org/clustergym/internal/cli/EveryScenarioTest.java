package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.clustergym.agents.Policies;
import org.clustergym.env.Catalog;
import org.clustergym.env.Contract;
import org.clustergym.env.Env;
import org.clustergym.env.FeatureRows;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Observation;
import org.clustergym.env.Scenario;
import org.clustergym.env.Snapshot;
import org.clustergym.env.Spec;
import org.clustergym.internal.network.Architecture;
import org.clustergym.internal.network.NetworkPolicy;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.scenario.Settings;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What must hold in each scenario, present and later. */
class EveryScenarioTest {
  @TempDir static Path folder;

  @BeforeAll
  static void importTraces() {
    TraceFolder.busy(folder.resolve("borg")).importAs("every-google-2011");
    GpuFolder.random(folder.resolve("gpus"), 0).importAs("every-alibaba-gpu-2023");
    LogFolder.custom(folder.resolve("own"), 200).importAs("csv", "every-csv");
  }

  static List<String> ids() {
    return Scenario.ids();
  }

  private static Map<String, String> small(String id) {
    Settings defaults = Catalog.defaults(id);
    Map<String, String> settings =
        new HashMap<>(
            defaults.has("batch.backfill")
                ? Map.of("episode.jobs", "60", "cluster.processors", "16")
                : defaults.has("cluster.executors")
                    ? Map.of("workload.jobs", "3")
                    : defaults.has("cluster.replicas")
                        ? Map.of("episode.jobs", "60", "cluster.replicas", "4")
                        : Map.of("cluster.machines", "4"));
    String trace = Catalog.defaults(id).asText().getOrDefault("workload.trace", "");
    if (!trace.isEmpty()) {
      settings.put("workload.trace", "every-" + trace);
    }
    return settings;
  }

  private static Scenario load(String id, Map<String, String> more) {
    Map<String, String> settings = small(id);
    settings.putAll(more);
    return Scenario.load(id, settings);
  }

  /** Every observation and reward from here on, under a policy that depends on nothing else. */
  private static List<Object> trajectory(Env env) {
    List<Object> seen = new ArrayList<>();
    for (Observation now = env.observation(); !env.done(); ) {
      seen.add(Arrays.hashCode(now.values()));
      seen.add(
          env.step(now.legalAt(Math.floorMod(Arrays.hashCode(now.values()), now.legalCount()))));
    }
    return seen;
  }

  @ParameterizedTest
  @MethodSource("ids")
  void itKeepsTheContractThatAuthorsAreOffered(String id) {
    Contract.check(load(id, Map.of()));
  }

  @ParameterizedTest
  @MethodSource("ids")
  void aStepAllocatesNothing(String id) {
    assumeFalse(id.equals("LlmRoute-v0"), "its requests and cached blocks are objects");
    assertThat(bytesOfSteps(load(id, Map.of()))).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "YarnQueues-v0, faults.per_node_hour, 20",
    "Staging-v0, staging.failure_rate, 0.3",
    "SparkDag-v0, workload.mean_gap_s, 20",
    "Batch-v0, batch.backfill, conservative",
    "Batch-v0, observation.order, wfp3",
    "BorgCell-v0, cluster.overcommit.cpu, 0.9"
  })
  void aStepAllocatesNothingAtRarerEvents(String id, String key, String value) {
    assertThat(bytesOfSteps(load(id, Map.of(key, value)))).isZero();
  }

  /** Dynamics write only what has changed, except after a restore. */
  @ParameterizedTest
  @MethodSource("ids")
  void theRowsThatAreKeptAreThoseThatWouldBeWrittenAnew(String id) {
    Scenario scenario = load(id, Map.of());
    Env kept = scenario.newEnv("train");
    Env anew = scenario.newEnv("train");
    Observation seen = kept.reset(1);
    anew.reset(1);
    Random random = new Random(0);
    for (int step = 0; step < 60 && !kept.done(); step++) {
      int action = seen.legalAt(random.nextInt(seen.legalCount()));
      kept.step(action);
      anew.step(action);
      anew.restore(anew.snapshot());
      assertThat(Arrays.mismatch(seen.values(), anew.observation().values())).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @MethodSource("ids")
  void statelessFeaturesServeEnvironmentsThatTakeTurns(String id) {
    Scenario scenario = load(id, Map.of("observation.features", "agent"));
    Spec spec = scenario.newEnv("train").spec();
    assumeTrue(scenario.inputs().features(spec).isStateless(), "its features keep answers");
    Spec.Part part = spec.part(FeatureTable.PART);
    FeatureRows shared = new FeatureRows(FeatureTable.ofActions(spec, List.of(scenario.inputs())));
    Env[] whole = {scenario.newEnv("train"), scenario.newEnv("train")};
    Env[] omitting = {scenario.newEnv("train"), scenario.newEnv("train")};
    float[][] written = new float[2][part.size()];
    FeatureRows.Target[] targets = new FeatureRows.Target[2];
    for (int i = 0; i < 2; i++) {
      targets[i] = new FeatureRows.Target(FloatBuffer.wrap(written[i]), 0);
      omitting[i].observation().omitFeatures();
      omitting[i].reset(i);
      whole[i].reset(i);
    }
    Random random = new Random(0);
    for (int step = 0, i = 0; step < 60 && !whole[i].done(); step++, i = 1 - i) {
      Observation seen = whole[i].observation();
      int action = seen.legalAt(random.nextInt(seen.legalCount()));
      whole[i].step(action);
      omitting[i].step(action);
      shared.read(omitting[i].observation(), i);
      shared.copyTo(targets[i], seen.actionMask());
      int end = part.offset() + part.size();
      assertThat(Arrays.mismatch(seen.values(), part.offset(), end, written[i], 0, part.size()))
          .isEqualTo(-1);
    }
    omitting[0].observation().resumeFeatures();
    assertThat(Arrays.mismatch(omitting[0].observation().values(), whole[0].observation().values()))
        .isEqualTo(-1);
  }

  @ParameterizedTest
  @MethodSource("ids")
  void columnsThatTheInputsCallUnreadChangeNoInput(String id) {
    Scenario scenario = load(id, Map.of());
    Env whole = scenario.newEnv("train");
    Spec spec = whole.spec();
    FeatureTable table =
        FeatureTable.ofAgent(spec, scenario.inputs().features(spec), input -> true, List.of());
    assumeFalse(table.unread().isEmpty(), "its inputs may read every column");
    Env sparing = scenario.newEnv("train");
    sparing.observation().readAllBut(table.unread());
    whole.reset(1);
    sparing.reset(1);
    while (!whole.done()) {
      table.read(whole.observation());
      float[] expected = table.wholeRows();
      table.read(sparing.observation());
      assertThat(Arrays.mismatch(table.wholeRows(), expected)).isEqualTo(-1);
      sparing.step(table.action(0));
      whole.step(table.action(0));
    }

    sparing.observation().readAllBut(List.of());
    assertThat(choices(sparing, false)).isEqualTo(choices(whole, false));
  }

  /** The least of a few plays of one episode, since the first grows the buffers. */
  private static long bytesOfSteps(Scenario scenario) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Env env = scenario.newEnv("train");
    long least = Long.MAX_VALUE;
    for (int play = 0; play < 5 && least > 0; play++) {
      Random random = new Random(0);
      Observation seen = env.reset(1);
      long before = threads.getCurrentThreadAllocatedBytes();
      while (!env.done()) {
        env.step(seen.legalAt(random.nextInt(seen.legalCount())));
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    return least;
  }

  @ParameterizedTest
  @MethodSource("ids")
  void eachColumnHasASentenceAndEachResultCountsWhatWasLeftOut(String id) {
    Env env = load(id, Map.of("observation.features", "agent")).newEnv("train");
    assertThat(env.spec().parts().stream().flatMap(part -> part.columns().stream()))
        .allSatisfy(column -> assertThat(column.meaning()).as(column.name()).endsWith("."));
    env.reset(0);
    assertThat(LogFolder.firstFit(env).details()).containsKey("unplaceable");
  }

  @ParameterizedTest
  @MethodSource("ids")
  void alwaysDeferringNeverImprovesAScore(String id) {
    Scenario scenario = load(id, Map.of("actions.defer", "true"));
    Env env = scenario.newEnv("train");
    DoubleUnaryOperator cost = scenario.score()::cost;
    env.reset(0);
    double placing = cost.applyAsDouble(LogFolder.firstFit(env).score());
    env.reset(0);
    assertThat(cost.applyAsDouble(env.play(seen -> seen.spec().rows()).score()))
        .isGreaterThan(placing);
  }

  @ParameterizedTest
  @MethodSource("ids")
  void aStepCapTruncatesAndDoesNotTerminate(String id) {
    Env env = load(id, Map.of("episode.max_steps", "2")).newEnv("train");
    env.reset(0);
    assertThat(LogFolder.firstFit(env).steps()).isEqualTo(2);
    assertThat(List.of(env.truncated(), env.terminated())).containsExactly(true, false);
  }

  @ParameterizedTest
  @MethodSource("ids")
  void oneSeedGivesOneTrainingResult(String id) throws IOException {
    Path recipe =
        Files.writeString(
            folder.resolve(id + ".json"),
            "{\"scenario\": \"%s\", \"train\": {\"learner\": \"es\", \"iterations\": 2, \"validation_episodes\": 2}, \"es\": {\"pairs\": 3}}"
                .formatted(id));
    String settings =
        small(id).entrySet().stream()
            .map(setting -> " --set " + setting)
            .collect(Collectors.joining());
    for (int threads = 1; threads <= 2; threads++) {
      Cli.run(
              "train --json --threads " + threads + settings + " --out",
              folder.resolve(id + threads),
              recipe)
          .json();
    }
    assertThat(folder.resolve(id + "1/policy.json"))
        .hasSameTextualContentAs(folder.resolve(id + "2/policy.json"));
  }

  @ParameterizedTest
  @CsvSource({
    "es,es.pairs=1",
    "ppo,ppo.episodes=1 --set ppo.rollouts=2 --set ppo.keep_fraction=0.1",
    "dqn,dqn.episodes=1 --set dqn.samples=16 --set dqn.minibatch_size=8 --set dqn.updates=2",
    "bc,bc.episodes=1 --set bc.samples=16 --set bc.teacher=cosine"
  })
  void trainingOnFifteenHundredMachinesKeepsFiniteLosses(String learner, String settings)
      throws IOException {
    Path out = folder.resolve("large-" + learner);
    Cli.run(
            "train --json --set cluster.machines=1500 --set episode.max_steps=200 --set train.iterations=2 --set train.validation_episodes=1 --set train.learner="
                + learner
                + " --set "
                + settings
                + " --out",
            out,
            Cli.ROOT.resolve("training/src/test/resources/plain-recipe.json"))
        .json();
    assertThat(Files.readAllLines(out.resolve("metrics.csv")))
        .hasSize(3)
        .noneMatch(line -> line.contains("NaN") || line.contains("Infinity"));
  }

  @ParameterizedTest
  @MethodSource("ids")
  void aMisspeltKeyListsTheNearOnes(String id) {
    assertThat(Cli.run("evaluate " + id + " --policy random --set episode.max_stps=4").err())
        .contains("episode.max_steps");
    assertThat(Cli.run("evaluate " + id + "x" + " --policy cosine").err())
        .contains("Choose from: " + id);
  }

  @ParameterizedTest
  @MethodSource("ids")
  void aRestoreCopiesTheStateWithItsRewardAndPlaysNothingAgain(String id) {
    Env env =
        load(
                id,
                Map.of(
                    "reward.custom",
                    "counting",
                    "observation.features",
                    "agent",
                    "actions.defer",
                    "true"))
            .newEnv("train");
    env.reset(1);
    IntStream.range(0, 7).forEach(step -> env.step(env.observation().nextLegal(0)));
    Snapshot moment = env.snapshot();
    long resets = env.resets();
    List<Object> expected = trajectory(env);
    Map<String, Double> details = env.result().details();
    env.restore(moment);
    env.play(seen -> seen.legalAt(seen.legalCount() - 1));
    env.restore(moment);
    assertThat(env.resets()).isEqualTo(resets);
    assertThat(trajectory(env)).isEqualTo(expected);
    assertThat(env.result().details()).isEqualTo(details);
    env.reset(2);
    env.restore(moment);
    assertThat(trajectory(env)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "BorgCell-v0,cluster.machines,8",
    "YarnQueues-v0,cluster.machines,4",
    "Staging-v0,workload.jobs_per_node,6",
    "Custom-v0,reward.placements,1"
  })
  void lookaheadIsNoWorseThanItsBase(String id, String key, String value) {
    Scenario scenario = load(id, Map.of(key, value));
    Env env = scenario.newEnv("test");
    double gain = 0;
    for (int seed = 0; seed < 3; seed++) {
      env.reset(seed);
      double base = env.play(Policies.create("tuned-cosine", scenario, env.spec())).score();
      env.reset(seed);
      double ahead = env.play(Policies.create("lookahead", scenario, env.spec())).score();
      assertThat(ahead).isLessThanOrEqualTo(base + 1e-9);
      gain += base - ahead;
    }
    assertThat(gain).isPositive();
  }

  @ParameterizedTest
  @MethodSource("ids")
  void theAgentsFeaturesAreTheInputsOfItsNetwork(String id) {
    Scenario scenario = PolicyNames.forBuiltIns(load(id, Map.of("observation.features", "agent")));
    Env env = scenario.newEnv("train");
    Architecture network = Architecture.of(scenario, env.spec(), 8);
    NetworkPolicy policy = new NetworkPolicy(env.spec(), network).load(network.randomWeights(0));
    Spec.Part part = env.spec().part("features");
    assertThat(part.columnNames()).isEqualTo(network.inputNames());
    Observation seen = env.reset(0);
    for (int step = 0; step < 50 && !env.done(); step++) {
      int chosen = policy.action(policy.bestChoice(seen));
      for (int choice = 0, width = network.inputs(); choice < policy.choices(); choice++) {
        int at = part.offset() + policy.action(choice) * width;
        assertThat(Arrays.copyOfRange(seen.values(), at, at + width))
            .isEqualTo(Arrays.copyOfRange(policy.inputs(), choice * width, (choice + 1) * width));
      }
      env.step(chosen);
    }
  }

  @ParameterizedTest
  @MethodSource("ids")
  void skippingForcedStepsLeavesEveryChoiceAndTheReturn(String id) {
    for (String cap : List.of("0", "25")) {
      List<Object> plain =
          choices(load(id, Map.of("episode.max_steps", cap)).newEnv("train"), false);
      Map<String, String> skipping =
          Map.of("episode.max_steps", cap, "actions.skip_forced", "true");
      assertThat(choices(load(id, skipping).newEnv("train"), true)).isEqualTo(plain);
    }
  }

  /** The observation at each step that has a choice, and then the score. */
  private static List<Object> choices(Env env, boolean skips) {
    List<Object> seen = new ArrayList<>();
    Observation now = env.reset(4);
    double total = env.done() ? env.returnWithoutSteps() : 0;
    while (!env.done()) {
      boolean forced = now.legalCount() == 1 && !env.spec().defers();
      assertThat(forced && skips).isFalse();
      if (!forced) {
        seen.add(Arrays.hashCode(now.values()));
      }
      total += env.step(now.legalAt(now.legalCount() - 1));
    }
    seen.add(env.result().score());
    seen.add("%.6g".formatted(total));
    return seen;
  }
}
