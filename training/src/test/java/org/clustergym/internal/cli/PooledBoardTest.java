package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Measure;
import org.clustergym.internal.board.Board;
import org.clustergym.internal.board.Pool;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Leaderboards over several logs, which are made up: 1,000 jobs each, on 16 processors. */
class PooledBoardTest {
  private static final List<String> LOGS = List.of("pool-a", "pool-b", "pool-c");

  @TempDir static Path folder;
  private static Path suite;

  @BeforeAll
  static void importLogs() throws IOException {
    for (int i = 0; i < LOGS.size(); i++) {
      importLog(LOGS.get(i), i);
    }
    importLog("pool-a-again", 0);
    suite =
        Files.writeString(
            folder.resolve("suite.json"),
            """
            {"pool": true,
             "defaults": {"scenario": "Batch-v0", "policies": ["fcfs", "saf", "sjf", "random"],
                          "settings": {"episode": {"jobs": 45, "windows": "disjoint"}}},
             "tables": [{"settings": {"workload.trace": "pool-a"}},
                        {"settings": {"workload.trace": "pool-b"}},
                        {"settings": {"workload.trace": "pool-c", "episode.jobs": 60}}]}""");
  }

  private static void importLog(String name, int seed) throws IOException {
    Random random = new Random(seed);
    String jobs =
        LogFolder.rows(
            1000,
            job -> {
              int run = 10 + (int) Math.exp(8 * random.nextDouble());
              return "%d %d 0 %d %d -1 -1 -1 %d -1 1 1 1 1 1 1 -1 -1"
                  .formatted(
                      job + 1, (100 + 90 * seed) * job, run, 1 + random.nextInt(16), 2 * run);
            });
    Path file = Files.writeString(folder.resolve(name + ".swf"), "; MaxProcs: 16\n" + jobs);
    Cli.run("import swf --json --name " + name, file).json();
  }

  private static Cli run(String flags, Object... more) {
    return Cli.run(
        "leaderboard --json " + flags,
        Stream.concat(Stream.of(more), Stream.of(suite, "--out", folder.resolve("board")))
            .toArray());
  }

  private static Board board(String flags, Object... more) {
    return Board.FORMAT.fromJson(run(flags, more).json(), "the output");
  }

  private static Path train(String name, String trace, String... settings) {
    List<Object> more =
        new ArrayList<>(List.of(folder.resolve(name), folder.resolve("recipe.json")));
    Stream.of(settings).forEach(setting -> more.add("--set=" + setting));
    new LogFolder(folder)
        .write(
            "recipe.json",
            """
            {"scenario": "Batch-v0", "episode": {"jobs": 20}, "es": {"pairs": 1},
             "train": {"learner": "es", "iterations": 1, "validation_episodes": 2}}""");
    Cli.run("train --json --threads 1 --set workload.trace=" + trace + " --out", more.toArray())
        .json();
    return folder.resolve(name);
  }

  private static Board.Row row(Board.Table table, String name) {
    return table.rows().stream().filter(row -> row.name().equals(name)).findFirst().orElseThrow();
  }

  private static Pool.Row row(Pool pool, String name) {
    return pool.rows().stream().filter(row -> row.name().equals(name)).findFirst().orElseThrow();
  }

  /** For each table, the names of the runs that played for an entry. */
  private static List<List<String>> played(Board board, String name) {
    return board.tables().stream()
        .map(
            table ->
                table.rows().stream()
                    .filter(row -> row.name().equals(name))
                    .flatMap(row -> row.runs().stream())
                    .map(run -> Path.of(run.result().policy()).getFileName().toString())
                    .toList())
        .toList();
  }

  private static double geometricMean(Board board, String name, String measure) {
    return Math.exp(
        board.tables().stream()
            .mapToDouble(table -> Math.log(row(table, name).measures().values().get(measure)))
            .average()
            .orElseThrow());
  }

  @Test
  void eachRatioIsToTheOneHeuristicThatIsBestOverAllLogs() throws IOException {
    Board board = board("--limit max_wait_s");
    Pool pool = board.pool();
    assertThat(pool.logs())
        .extracting(log -> log.name() + " " + log.episodes())
        .containsExactly("pool-a 4", "pool-b 4", "pool-c 3");
    assertThat(pool.baseline())
        .isEqualTo(
            Stream.of("fcfs", "saf", "sjf", "random")
                .min(
                    Comparator.comparingDouble(
                        name -> geometricMean(board, name, "bounded_slowdown")))
                .orElseThrow());
    for (Pool.Row row : pool.rows()) {
      for (String measure :
          List.of("bounded_slowdown", "max_wait_s", "p99_wait_s", "size_weighted_wait_s")) {
        assertThat(row.ratios().get(measure).pooled().value())
            .isCloseTo(
                geometricMean(board, row.name(), measure)
                    / geometricMean(board, pool.baseline(), measure),
                within(1e-9));
      }
      Board.Table second = board.tables().get(1);
      assertThat(row.ratios().get("bounded_slowdown").logs().get("pool-b").value())
          .isCloseTo(
              row(second, row.name()).mean().value() / row(second, pool.baseline()).mean().value(),
              within(1e-9));
      assertThat(row.rank() == 0).isEqualTo(row.ratios().get("max_wait_s").pooled().value() > 1);
    }
    assertThat(folder.resolve("board/results.md"))
        .content()
        .contains("Pooled over pool-a, pool-b, pool-c");
    assertThat(Files.readAllLines(folder.resolve("board/pooled.csv")).get(1))
        .startsWith(pool.rows().get(0).name() + ",heuristic,1,");
  }

  /** So few episodes make intervals that would pass each end. */
  @ParameterizedTest
  @CsvSource({"bounded_slowdown, 1, Infinity", "p50_wait_s, 0, Infinity", "utilisation, 0, 1"})
  void noIntervalPassesTheRangeOfItsMeasure(String measure, double least, double most) {
    List<Double> ends =
        board("--episodes 3 --set episode.jobs=25 --rank-by " + measure).tables().stream()
            .flatMap(table -> table.rows().stream())
            .flatMap(row -> Stream.of(row.mean(), row.iqm()))
            .flatMap(estimate -> Stream.of(estimate.low(), estimate.high()))
            .toList();
    assertThat(ends).allSatisfy(end -> assertThat(end).isBetween(least, most));
    assertThat(ends).contains(most == 1 ? most : least);
  }

  @ParameterizedTest
  @CsvSource({"100, 801, 980", "80, 641, 775"})
  void disjointWindowsPlayEachJobOnce(int untilPercent, int firstJob, int lastJob) {
    Path tasks = folder.resolve("tasks-" + untilPercent + ".csv");
    Cli.run(
            "evaluate Batch-v0 --json --policy fcfs --split test --set workload.trace=pool-a --set episode.jobs=45 --set episode.windows=disjoint --set workload.until_percent=%d --tasks"
                .formatted(untilPercent),
            tasks)
        .json();
    List<Integer> ids = new ArrayList<>();
    CsvFile.read(
        tasks, CsvColumns.named("id"), row -> ids.add(Integer.valueOf(row.text(0))), reason -> {});
    assertThat(ids).isEqualTo(IntStream.rangeClosed(firstJob, lastJob).boxed().toList());
  }

  @Test
  void anUnseenEntryPlaysEachLogWithTheRunsThatNeverSawIt() {
    train("out/no-a", "pool-b", "train.vary=;workload.trace=pool-c");
    train("out/no-b", "pool-c", "train.validation_vary=workload.trace=pool-a");
    Path renamed = train("out/no-c", "pool-b", "train.vary=workload.trace=pool-a-again");
    Board board =
        board(
            "--unseen",
            "new=" + folder.resolve("out"),
            "--unseen",
            "one=" + renamed,
            "--add",
            "unseen=" + renamed);
    assertThat(played(board, "new"))
        .containsExactly(List.of("no-a"), List.of("no-b"), List.of("no-c"));
    assertThat(row(board.pool(), "new").unseenLogs()).isTrue();
    assertThat(row(board.pool(), "unseen").unseenLogs()).isFalse();
    assertThat(board.tables().get(0).absent())
        .containsExactly(new Board.Absence("one", "unsuited", "it saw pool-a in training"));
    assertThat(board.pool().absent()).extracting(Board.Absence::name).containsExactly("one");

    for (Object unknown : List.of("pretrained", train("warm", "pool-c", "train.init=" + renamed))) {
      assertThat(run("--unseen", "new=" + unknown).err()).contains("does not record all the logs");
    }
  }

  @Test
  void rollingSplitsTakeTheLatestRunThatSawNoneOfTheirJobs() {
    train("roll/80", "pool-a", "workload.until_percent=80");
    train("roll/100", "pool-a");
    Board board =
        board(
            "--set workload.trace=pool-a --episodes 2 --sweep workload.until_percent=64,80,100 --add shipped=pretrained --add",
            "mine=" + folder.resolve("roll"));
    assertThat(played(board, "mine")).startsWith(List.of(), List.of("80"), List.of("100"));
    assertThat(played(board, "shipped")).startsWith(List.of(), List.of(), List.of("pretrained"));
    assertThat(board.tables().get(0).absent())
        .extracting(Board.Absence::reason)
        .contains("it trained or validated on jobs of this test split");
    // Each split stands three times here, so the tables are not disjoint.
    assertThat(board.pool().logs()).singleElement().extracting(Pool.Log::disjoint).isEqualTo(false);
    assertThat(board("--episodes 1 --sweep workload.until_percent=80,100").pool().logs())
        .hasSize(3)
        .allMatch(Pool.Log::disjoint);
  }

  @Test
  void scoresThatPointOppositeWaysPoolAsLowerIsBetter() throws IOException {
    Path mixed =
        Files.writeString(
            folder.resolve("mixed.json"),
            """
            {"defaults": {"episodes": 2, "policies": ["best-fit", "random"], "settings": {"cluster.machines": 4}},
             "tables": [{"scenario": "BorgSynth-v0"}, {"scenario": "GpuSynth-v0"}]}""");
    Board board =
        Board.FORMAT.fromJson(
            Cli.run("leaderboard --json --pool --out", folder.resolve("mixed"), mixed).json(),
            "the output");
    Board.Table gpus = board.tables().get(1);
    Pool pool = board.pool();
    assertThat(pool.measures().get(0).better()).isEqualTo(Measure.Better.LOWER);
    assertThat(pool.rows().get(1).ratios().get("score").logs().get("GpuSynth-v0").value())
        .isCloseTo(
            row(gpus, pool.baseline()).mean().value()
                / row(gpus, pool.rows().get(1).name()).mean().value(),
            within(1e-9));
  }

  private static String summary(String out, String suiteText, Object... more) throws IOException {
    Path file = Files.writeString(folder.resolve(out + ".json"), suiteText);
    Cli.run(
            "leaderboard --summary --json --out",
            Stream.concat(Stream.of(folder.resolve(out), file), Stream.of(more)).toArray())
        .json();
    return Files.readString(folder.resolve(out).resolve("summary.md"));
  }

  @Test
  void theSummaryHasALineForEachTableAndPoolAndNamesMissingData() throws IOException {
    String text =
        """
        {"defaults": {"scenario": "Batch-v0", "optional": true, "limits": "max_wait_s",
                      "policies": ["fcfs", "saf", "pretrained", "bound"],
                      "settings": {"episode": {"jobs": 45, "windows": "disjoint"}}},
         "tables": [{"sweep": {"workload.trace": ["pool-a", "nowhere", "pool-b"]}}]}""";
    train("seeds/0", "pool-a");
    Cli.run(
            "train --json --threads 1 --seed 1 --set workload.trace=pool-a --out",
            folder.resolve("seeds/1"),
            folder.resolve("recipe.json"))
        .json();
    String summary = summary("brief", text, "--runs", folder.resolve("seeds"));
    List<List<String>> lines =
        summary.lines().skip(2).limit(3).map(line -> List.of(line.split(" ?\\| ?", -1))).toList();
    assertThat(lines)
        .extracting(line -> line.get(1) + ": " + line.get(5))
        .containsExactly(
            "Batch-v0, test, pool-a: trained (2 seeds)",
            "Batch-v0, test, pool-b: pretrained",
            "Batch-v0, test, 2 logs pooled, as ratios: pretrained");
    assertThat(summary).contains("Left out: Batch-v0, since there is no trace store 'nowhere'");

    Board board =
        Board.FORMAT.fromJson(
            Cli.run(
                    "leaderboard --json --pool --out",
                    folder.resolve("brief"),
                    folder.resolve("brief.json"))
                .json(),
            "the output");
    Board.Table second = board.tables().get(1);
    Board.Row agent = row(second, "pretrained");
    assertThat(lines.get(1).get(3)).isEqualTo(second.baseline());
    assertThat(lines.get(1).get(6))
        .isEqualTo(
            "%.2f (%,.0f)", agent.mean().value(), agent.measures().values().get("max_wait_s"));
    assertThat(lines.get(1).get(7))
        .startsWith(
            "%+.1f ("
                .formatted(
                    100
                        * (agent.mean().value() / row(second, second.baseline()).mean().value()
                            - 1)));
    assertThat(lines.get(1).get(10)).isEqualTo("%.2f", row(second, "bound").mean().value());
    assertThat(lines.get(2).get(6))
        .startsWith(
            "%.3f ("
                .formatted(
                    row(board.pool(), "pretrained")
                        .ratios()
                        .get("bounded_slowdown")
                        .pooled()
                        .value()));
  }

  @Test
  void tablesOfOneLogAreLabelledByTheSettingsThatDiffer() throws IOException {
    String text =
        """
        {"defaults": {"scenario": "Batch-v0", "episodes": 1, "policies": ["fcfs"],
                      "settings": {"workload.trace": "pool-a", "workload.load": 0.5}},
         "tables": [{"settings": {"episode.jobs": 20}}, {"settings": {"episode.jobs": 30}}]}""";
    assertThat(summary("twins", text))
        .contains("test, pool-a, episode.jobs=20 |", "test, pool-a, episode.jobs=30 |");
  }

  @Test
  void aMissingStoreOrAnUnknownColumnIsRefused() {
    assertThat(run("--set workload.trace=nowhere").err()).contains("no trace store 'nowhere'");
    assertThat(run("--columns mean,p99_wait").err()).contains("column", "p99_wait_s");
  }
}
