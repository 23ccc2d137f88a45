package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.clustergym.agents.Policies;
import org.clustergym.env.Catalog;
import org.clustergym.env.Env;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Snapshot;
import org.clustergym.internal.board.Board;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.SlurmFolder;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No policy beats the bound. A case is a scenario's id and then its settings. */
class BoundTest {
  private static final String BORG = " workload.trace=bound-borg cluster.machines=4";
  private static final String TIGHT = " cluster.overcommit.cpu=0.8";
  private static final String LOG = "Custom-v0 workload.trace=bound-log workload.load=6";
  private static final String LLM = "LlmRoute-v0 episode.jobs=40 cluster.replicas=2";
  private static final String JOBS = " episode.jobs=60 cluster.processors=16 workload.load=3";
  private static final String YARN = "YarnQueues-v0 workload.trace=bound-yarn episode.jobs=8";

  @TempDir static Path folder;

  @BeforeAll
  static void importTraces() {
    TraceFolder.busy(folder.resolve("borg")).importAs("bound-borg");
    GpuFolder.random(folder.resolve("gpus"), 0).importAs("bound-gpus");
    LogFolder.custom(folder.resolve("log"), 300).importAs("csv", "bound-log");
    LogFolder.yarn(folder.resolve("yarn"), 60).importAs("yarn-sls", "bound-yarn");
    LogFolder.staging(folder.resolve("staging"), 60).importAs("staging", "bound-staging");
  }

  static List<String> cases() {
    return List.of(
        "BorgRepack-v0" + BORG + TIGHT,
        "BorgRepack-v0 faults.per_machine_hour=2 faults.repair_s=1" + BORG + TIGHT,
        "BorgOnline-v0" + BORG + TIGHT,
        "BorgOnline-v0 faults.per_machine_hour=2 faults.repair_s=1" + BORG + TIGHT,
        "BorgCell-v0" + BORG + TIGHT,
        "BorgCell-v1" + BORG + TIGHT,
        "BorgSynth-v0 cluster.machines=2 power.wake_s=30 power.patience_s=5 workload.load=1.5",
        "BorgSynth-v1 cluster.machines=2 reward.placements=1 actions.skip_forced=true",
        "GpuPack-v0 workload.trace=bound-gpus cluster.machines=4",
        "GpuPack-v0 workload.trace=bound-gpus cluster.machines=2 episode.timed=true",
        "GpuSynth-v0 cluster.machines=4 workload.load_percent=40",
        LOG,
        LOG + " episode.horizon_s=40",
        YARN + " cluster.machines=1",
        YARN + " faults.per_node_hour=200 faults.mean_duration_s=5 episode.horizon_s=40",
        "YarnQueues-v0 cluster.machines=2",
        "Staging-v0 workload.trace=bound-staging episode.jobs=10",
        "Staging-v0 cluster.machines=2 workload.load=2 episode.horizon_s=600",
        "Batch-v0" + JOBS,
        "Batch-v0 batch.backfill=conservative workload.jitter_s=600" + JOBS,
        "RlScheduler-v0" + JOBS,
        "SparkDag-v0 workload.jobs=3",
        "SparkDag-v0 workload.jobs=3 cluster.executors=4 workload.mean_gap_s=30 workload.durations=median",
        LLM,
        LLM + " workload.load=0.01",
        LLM + " replica.profile=h100,rtx-4090 replica.kv_blocks=2500 workload.load=20");
  }

  private static Scenario load(String line) {
    String[] words = line.split(" ", 0);
    Map<String, String> settings = new HashMap<>(Map.of("actions.defer", "true"));
    Stream.of(words)
        .skip(1)
        .map(word -> word.split("=", 2))
        .forEach(pair -> settings.put(pair[0], pair[1]));
    return PolicyNames.forBuiltIns(Scenario.load(words[0], settings));
  }

  @Test
  void everyScenarioHasACase() {
    assertThat(cases().stream().map(line -> line.split(" ", 2)[0])).containsAll(Scenario.ids());
  }

  @ParameterizedTest
  @MethodSource("cases")
  void noPolicyOfOursBeatsIt(String line) {
    assertUnbeaten(load(line), "train");
  }

  private static void assertUnbeaten(Scenario scenario, String split) {
    Env env = scenario.newEnv(split);
    List<Policy> policies = new ArrayList<>();
    Stream.concat(
            Catalog.heuristics(scenario.id()).stream()
                .filter(
                    each -> each.supports(env.spec()) && !each.name().matches("lookahead|rollout"))
                .map(each -> each.name()),
            Stream.of("pretrained"))
        .forEach(name -> policies.add(Policies.create(name, scenario, env.spec())));
    Random random = new Random(0);
    policies.add(
        seen ->
            env.spec().defers() && random.nextInt(4) == 0 ? seen.spec().rows() : seen.nextLegal(0));
    double bounds = 0;
    for (int seed = 0; seed < 3; seed++) {
      env.reset(seed);
      double bound = env.accounts().bound();
      bounds += bound;
      for (Policy policy : policies) {
        env.reset(seed);
        assertThat(scenario.score().lowerIsBetter(env.play(policy).score()))
            .isGreaterThanOrEqualTo(scenario.score().lowerIsBetter(bound) - 1e-9);
      }
    }
    // A wait of 0, or a slowdown of 1, would hold whatever the relaxation did.
    assertThat(bounds).isGreaterThan(scenario.score().unit().isEmpty() ? 3 : 0);
  }

  @Test
  void itHoldsOnASlurmSitesNodesButNotWhereTheLogStartsTheJobs() {
    Random random = new Random(0);
    SlurmFolder site =
        new SlurmFolder(folder.resolve("site"))
            .write("machines.csv", "id,cpu,memory,partition~a,4,8Gi,p~b,4,8Gi,p~");
    for (int job = 0; job < 40; job++) {
      int nodes = 1 + random.nextInt(2);
      site.job(
          10L * job,
          1 + random.nextInt(90),
          "cpu=%d,mem=%dG,node=%d"
              .formatted(nodes * (1 + random.nextInt(4)), nodes * (1 + random.nextInt(8)), nodes));
    }
    site.job(400, 0, "cpu=1,mem=1G,node=1", "state=PENDING", "minutes=1");
    assertUnbeaten(site.scenario("actions.defer=true"), "all");
    assertUnbeaten(site.scenario("batch.backfill=site"), "all");
    assertThat(
            Cli.run(
                    "evaluate Batch-v0 --policy bound --set workload.trace=slurm-folder --set site.as_recorded=true")
                .err())
        .contains("no bound under site.as_recorded");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        LOG + " episode.jobs=4 cluster.machines=1 workload.drop_unplaceable=true",
        "Batch-v0 episode.jobs=4 cluster.processors=4 workload.load=100",
        "RlScheduler-v0 episode.jobs=4 cluster.processors=4 workload.load=100",
        "GpuSynth-v0 cluster.machines=1 workload.load_percent=50",
        "Staging-v0 workload.trace=bound-staging episode.jobs=4 actions.defer=false",
        YARN + " episode.jobs=1 actions.defer=false",
        "SparkDag-v0 workload.jobs=1 cluster.executors=1 actions.defer=false",
        LLM + " episode.jobs=4 workload.load=20 router.max_hold_s=0.1"
      })
  void norDoesAnySequenceOfActionsInATinyEpisode(String line) {
    Scenario scenario = load(line);
    Env env = scenario.newEnv("train");
    for (int seed = 0; seed < 3; seed++) {
      env.reset(seed);
      double bound = scenario.score().lowerIsBetter(env.accounts().bound());
      assertThat(leastCost(env, scenario)).isGreaterThanOrEqualTo(bound - 1e-9);
    }
  }

  private static double leastCost(Env env, Scenario scenario) {
    if (env.done()) {
      return scenario.score().lowerIsBetter(env.result().score());
    }
    Snapshot now = env.snapshot();
    double least = Double.POSITIVE_INFINITY;
    for (int action = 0; action < env.spec().rows() + (env.spec().defers() ? 1 : 0); action++) {
      if (env.observation().actionMask()[action] != 0) {
        env.step(action);
        least = Math.min(least, leastCost(env, scenario));
        env.restore(now);
      }
    }
    return least;
  }

  @Test
  void whatItCannotBoundIsRefusedByName() {
    assertThat(Cli.run("evaluate Batch-v0 --policy bound --set episode.max_steps=9").err())
        .contains("no bound under episode.max_steps");
    assertThat(Cli.run("evaluate Batch-v0 --policy optimum").err()).contains("clustergym.optimum");
    JsonNode compared =
        Cli.run("evaluate Batch-v0 --policy saf --against bound --episodes 3 --json").json();
    assertThat(compared.at("/against/measures").properties())
        .extracting(Map.Entry::getKey)
        .containsExactly("bounded_slowdown");
  }

  @ParameterizedTest
  @CsvSource({
    "saf,Batch-v0" + JOBS,
    "saf,RlScheduler-v0" + JOBS,
    "sjf-cp,SparkDag-v0 workload.jobs=2",
    "lmetric," + LLM
  })
  void lookaheadLiesBetweenItsBaseAndTheBound(String base, String line) {
    Scenario scenario = load(line);
    Env env = scenario.newEnv("train");
    double gain = 0;
    for (int seed = 0; seed < 2; seed++) {
      env.reset(seed);
      double plain = env.play(Policies.create(base, scenario, env.spec())).score();
      env.reset(seed);
      double ahead = env.play(Policies.create("lookahead", scenario, env.spec())).score();
      assertThat(ahead).isBetween(env.accounts().bound(), plain + 1e-9);
      gain += plain - ahead;
    }
    assertThat(gain).isPositive();
    assertThat(scenario.heuristics()).noneMatch(name -> name.matches("lookahead|.*clairvoyant"));
  }

  @Test
  void theClairvoyantRulesGoByTrueRunTimes() {
    // Two wait for the first. The shorter of them has the longer estimate, and the larger area.
    new LogFolder(folder.resolve("swf"))
        .write(
            "log.swf",
            """
            ; MaxProcs: 4
            1 0 0 100 4 -1 -1 4 100 -1 1 1 1 1 1 1 -1 -1
            2 1 0 50 3 -1 -1 3 60 -1 1 1 1 1 1 1 -1 -1
            3 1 0 40 4 -1 -1 4 900 -1 1 1 1 1 1 1 -1 -1
            """)
        .importAs("swf", "bound-swf");
    String evaluate = "evaluate Batch-v0 --set workload.trace=bound-swf --json --policy ";
    JsonNode shortest = Cli.run(evaluate + "sjf-clairvoyant").json();
    assertThat(shortest.path("clairvoyant").asBoolean()).isTrue();
    assertThat(shortest.path("mean_wait_s").asDouble()).isCloseTo((99 + 139) / 3.0, within(1e-9));
    assertThat(Cli.run(evaluate + "saf-clairvoyant").json().path("mean_wait_s").asDouble())
        .isCloseTo((99 + 149) / 3.0, within(1e-9));
  }

  private static Board.Table board(String name, String flags) {
    return Board.FORMAT
        .fromJson(
            Cli.run("leaderboard --json --episodes 3 " + flags + " --out", folder.resolve(name))
                .json(),
            "the output")
        .tables()
        .get(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"GpuSynth-v0 --set cluster.machines=4", "Batch-v0 --set episode.jobs=200"})
  void theLeaderboardShowsTheShareOfTheGapAndWhereItIsLoose(String flags) throws IOException {
    String name = flags.substring(0, 3);
    Board.Table table = board(name, flags);
    Map<String, Double> means = new HashMap<>();
    table.rows().forEach(row -> means.put(row.name(), row.mean().value()));
    double baseline = means.getOrDefault(table.baseline(), Double.NaN);
    double gap = means.getOrDefault("bound", Double.NaN) - baseline;
    for (Board.Row row : table.rows()) {
      assertThat(row.measures().values().get("gap_closed_percent"))
          .isCloseTo(100 * (row.mean().value() - baseline) / gap, within(1e-9));
    }
    String text = Files.readString(folder.resolve(name).resolve("results.md"));
    assertThat(text).contains("gap closed, %", "bound (reference)");
    assertThat(text.contains("too loose")).isEqualTo(!table.higherIsBetter());
  }

  @Test
  void aTableByAnotherMeasureHasNoBound() {
    Board.Table table =
        board(
            "return", "Batch-v0 --set episode.jobs=20 --set reward.placements=1 --rank-by return");
    assertThat(table.absent()).extracting(Board.Absence::name).containsExactly("bound");
  }
}
