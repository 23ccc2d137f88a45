package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.agents.Policies;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against values that others worked out, on the data in {@code ../shared}. */
class PapersTest {
  private static final Path SHARED = Cli.ROOT.resolveSibling("shared");
  private static final Map<String, Scenario> LOADED = new HashMap<>();
  private static final Set<String> IMPORTED = new HashSet<>();

  @TempDir Path folder;

  @BeforeEach
  void needsTheData() {
    assumeTrue(Files.isDirectory(SHARED), "needs ../shared");
  }

  private static List<String[]> expected(String name) throws IOException {
    return Files.readAllLines(SHARED.resolve("expected").resolve(name)).stream()
        .skip(1)
        .map(line -> line.split(",", -1))
        .toList();
  }

  private static Scenario batch(String id, String trace, String backfill) throws IOException {
    if (IMPORTED.add(trace)) {
      String file =
          expected("rlscheduler-table.csv").stream()
              .filter(row -> row[0].equals(trace))
              .map(row -> row[1])
              .findFirst()
              .orElse("KTH-SP2-1996-2.1-cln.swf.gz");
      Cli.run(
              "import swf --replace --json --name real-" + trace,
              SHARED.resolve("traces/swf").resolve(file))
          .json();
    }
    return LOADED.computeIfAbsent(
        id + trace + backfill,
        key ->
            Scenario.load(
                id, Map.of("workload.trace", "real-" + trace, "batch.backfill", backfill)));
  }

  private static Result play(Episodes episodes, String policy) {
    try (Workers workers = new Workers(2)) {
      return new Evaluator(workers, Progress.NONE).run(episodes, policy);
    }
  }

  @Test
  void everyBatchWindowAgreesToThePrintedDigit() throws IOException {
    for (String[] row : expected("batch-windows.csv")) {
      Result result =
          play(
              Episodes.listed(
                  batch("Batch-v0", row[0], row[2]),
                  Files.writeString(folder.resolve("list.csv"), "first_job\n" + row[1]),
                  0),
              row[3]);
      assertThat(
              new double[] {
                result.score(),
                result.details().get("mean_wait_s"),
                result.details().get("max_wait_s")
              })
          .as(String.join(",", row))
          .containsExactly(
              Stream.of(row).skip(4).mapToDouble(Double::parseDouble).toArray(), within(5.1e-7));
    }
  }

  @Test
  void everyHeuristicCellOfRlSchedulersTableAgrees() throws IOException {
    for (String[] row : expected("rlscheduler-table.csv")) {
      Episodes tested = Episodes.drawn(batch("RlScheduler-v0", row[0], row[2]), "test", 0, 10);
      assertThat(
              Stream.of("fcfs", "sjf", "f1", "saf")
                  .map(policy -> String.format(Locale.ROOT, "%.2f", play(tested, policy).score())))
          .containsExactly(Arrays.copyOfRange(row, 3, 7));
    }
  }

  @Test
  void aWhatIfOfKthShowsItsGapAndTheGainOfMoreProcessors() throws IOException {
    batch("Batch-v0", "kth-sp2", "easy");
    ObjectNode answer = Cli.run("whatif real-kth-sp2 --capacity 1.1 --json --out", folder).json();
    assertThat(
            Stream.of("/recorded/mean_wait_s", "/cases/0/mean_wait_s", "/cases/1/mean_wait_s")
                .map(at -> answer.at(at).asInt()))
        .containsExactly(15_291, 6900, 3873);
    assertThat(answer.get("trusted").asBoolean()).isFalse();
    assertThat(answer.at("/cases/1/difference/high").asDouble()).isNegative();
  }

  @Test
  void conservativeBackfillingComesNearTheRealSlurm() throws IOException {
    Path output = SHARED.resolve("real/slurm/slurm-output");
    for (String run : List.of("sacct.txt", "sacct-second-run.txt", "sacct.json.gz")) {
      Cli.run("import sacct --replace --json --name real-slurm", output.resolve(run)).json();
      ObjectNode result =
          Cli.run(
                  "evaluate Batch-v0 --policy fcfs --json --set workload.trace=real-slurm --set batch.backfill=conservative")
              .json();
      assertThat(
              result.get("mean_wait_s").asDouble() / result.at("/recorded/mean_wait_s").asDouble())
          .as(run)
          .isCloseTo(1, within(0.15));
    }
  }

  @Test
  void everyFinishTimeOfDecimasSimulatorAgreesAndSoDoItsMeans() throws IOException {
    Cli.run("import tpch --replace --json --name real-tpch", SHARED.resolve("traces/tpch")).json();
    Scenario median =
        Scenario.load(
            "SparkDag-v0", Map.of("workload.trace", "real-tpch", "workload.durations", "median"));
    List<List<String[]>> cases =
        List.copyOf(
            expected("decima-exact.csv").stream()
                .collect(
                    Collectors.groupingBy(row -> row[0], LinkedHashMap::new, Collectors.toList()))
                .values());
    for (int position = 0; position < cases.size(); position++) {
      List<String[]> rows = cases.get(position);
      Scenario scenario =
          Scenario.load(
              median.id(),
              median.config().with(Map.of("cluster.executors", rows.get(0)[1])).asText());
      for (String policy : List.of("fifo", "fair")) {
        int column = policy.equals("fifo") ? 6 : 7;
        Env env =
            Episodes.listed(scenario, SHARED.resolve("expected/decima-exact.csv"), 0)
                .forPolicy(policy)
                .newCursor()
                .apply(position);
        assertThat(env.play(Policies.create(policy, scenario, env.spec())).details())
            .containsEntry("decisions", Double.valueOf(rows.get(0)[column + 2]));
        List<String> finishes = new ArrayList<>();
        env.accounts()
            .forEachWork(
                job ->
                    finishes.add(
                        ""
                            + Math.round(
                                1000
                                    * (job.submitSeconds()
                                        + job.waitSeconds()
                                        + job.runSeconds()))));
        assertThat(finishes).isEqualTo(rows.stream().map(row -> row[column]).toList());
      }
    }
    for (String[] row : expected("decima-means.csv").subList(0, 4)) {
      Scenario random =
          Scenario.load(
              median.id(),
              Map.of(
                  "workload.trace",
                  "real-tpch",
                  "workload.jobs",
                  row[4],
                  "workload.mean_gap_s",
                  row[5]));
      assertThat(
              play(Episodes.drawn(random, "test", 0, 20_000 / Integer.parseInt(row[4])), row[2])
                  .score())
          .isCloseTo(Double.parseDouble(row[7]), within(2.5 * Double.parseDouble(row[8])));
    }
  }
}
