package org.clustergym.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.env.Catalog;
import org.clustergym.env.Scenario;
import org.clustergym.internal.board.Board;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LeaderboardTest {
  private static final String EVALUATE =
      "evaluate BorgSynth-v0 --set cluster.machines=8 --policy balanced ";

  @TempDir Path folder;

  private Cli run(String out, String flags, Object... more) {
    Path suite = folder.resolve("suite.json");
    Disk.replace(
        suite,
"""
{"tables": [{"scenario": "BorgSynth-v0", "episodes": 12, "settings": {"cluster": {"machines": 8}},
  "policies": ["best-fit", "cosine", "pooled"]}]}
"""
            .getBytes(UTF_8));
    return Cli.run(
        "leaderboard --json " + flags,
        Stream.concat(Stream.of(more), Stream.of(suite, "--out", folder.resolve(out))).toArray());
  }

  private Board.Table table(String out, String flags, Object... more) {
    return Board.FORMAT.fromJson(run(out, flags, more).json(), "the output").tables().get(0);
  }

  private static Board.Row row(Board.Table table, String name) {
    return table.rows().stream().filter(row -> row.name().equals(name)).findFirst().orElseThrow();
  }

  private Path result(String flags) {
    Path file = folder.resolve("theirs.json");
    Cli.run(EVALUATE + flags + " --json --out", file).json();
    return file;
  }

  @Test
  void ranksWithTiesAndEachCommandRepeatsItsResult() {
    Board.Table table = table("board", "--add twin=cosine");
    assertThat(table.baseline()).isEqualTo("cosine");
    assertThat(table.rows())
        .extracting(row -> row.name() + " " + row.rank() + " " + row.tied())
        .containsExactly("cosine 1 true", "twin 1 true", "best-fit 3 false", "pooled 0 false");
    assertThat(row(table, "twin").improvement().value()).isEqualTo(0.5);
    assertThat(row(table, "best-fit").improvement().value()).isLessThan(0.5);
    for (Board.Row row : table.rows()) {
      Result stored = row.runs().get(0).result();
      Result again =
          Result.FORMAT.fromJson(
              Cli.run(stored.command().replaceFirst("clustergym ", ""), "--json").json(),
              "the output");
      assertThat(again.episodes()).isEqualTo(stored.episodes());
      assertThat(row.mean().value()).isCloseTo(again.score(), within(1e-9));
    }
    assertThat(Board.FORMAT.read(folder.resolve("board/results.json")).tables())
        .containsExactly(table);
  }

  @Test
  void aPolicyThatThrowsCheatsOrDoesNotSuitIsShownAndTheRestGoOn() throws IOException {
    Board.Table table =
        table(
            "board",
            "--add throwing --add stubborn --add gpus=fgd --add seer=lookahead --episodes 2");
    assertThat(table.absent())
        .extracting(absence -> absence.name() + " " + absence.status())
        .containsExactly("throwing failed", "stubborn failed", "gpus unsuited");

    assertThat(row(table, "seer").rank()).isZero();
    assertThat(Files.readString(folder.resolve("board/results.md")))
        .contains("is illegal", "no &lt;b&gt;idea", "seer (clairvoyant)");
  }

  @Test
  void namesStayTextInThePageAndTheCsv() throws IOException {
    table(
        "board",
        "--episodes 2 --add =1+1=random --add </script><script>=random --add /*[page.js]*/=random");
    assertThat(Files.readString(folder.resolve("board/index.html")))
        .doesNotContain("</script><script>")
        .containsOnlyOnce("function byId");
    List<String> names = new ArrayList<>();
    CsvFile.read(
        folder.resolve("board/results.csv"),
        CsvColumns.named("policy"),
        row -> names.add(row.text(0)),
        reason -> {});
    assertThat(names).contains("'=1+1", "</script><script>");
  }

  @Test
  void aSecondCallPlaysOnlyWhatHasChanged() {
    String train =
        "train --json --set cluster.machines=8 --set train.validation_episodes=2 --set train.validate_every=1 --set train.iterations=";
    Path recipe = Cli.ROOT.resolve("training/src/test/resources/plain-recipe.json");
    Path run = folder.resolve("run");
    Cli.run(train + "1 --out", run, recipe).json();
    Board.Table first = table("board", "--add", "mine=" + run);
    // Timings differ from play to play, so equal tables were not played again.
    assertThat(table("board", "--add", "mine=" + run)).isEqualTo(first);
    Cli.run(train + "12 --out", run, recipe).json();
    Board.Table later = table("board", "--add", "mine=" + run);
    assertThat(row(later, "cosine").runs().get(0).result())
        .isEqualTo(row(first, "cosine").runs().get(0).result());
    assertThat(row(later, "mine").mean()).isNotEqualTo(row(first, "mine").mean());
    assertThat(row(later, "mine").runs().get(0).curve()).hasSize(12);
  }

  @Test
  void resultFilesAndOtherBoardsMergeIn() {
    Path theirs = result("--episodes 15");
    Board.Table table =
        table(
            "first",
            "--add own=balanced --add",
            "seeds=" + theirs,
            "--add",
            "seeds=balanced",
            "--merge",
            theirs);
    assertThat(row(table, "balanced").mean()).isEqualTo(row(table, "own").mean());
    assertThat(row(table, "seeds").runs()).hasSize(2);
    assertThat(
            table("second", "--add own=random --merge", folder.resolve("first/results.json"))
                .rows())
        .extracting(Board.Row::name)
        .containsExactlyInAnyOrder(
            "cosine", "best-fit", "pooled", "own", "own (results)", "seeds", "balanced");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--episodes 12 --set cluster.overcommit.cpu=2|rule cluster.overcommit.cpu is 2.0",
        "--episodes 12 --seed 1|seed is 1",
        "--episodes 3|number of episodes is 3",
        "--episodes 12 --split train|no table of the train split"
      })
  void aResultOfOtherRulesIsRefusedWithTheReason(String flags, String reason) {
    Cli refused = run("board", "--merge", result(flags));
    assertThat(refused.exit()).isNotZero();
    assertThat(refused.err()).contains("theirs.json cannot join", reason);
    assertThat(folder.resolve("board")).doesNotExist();
  }

  @Test
  void aResultOfAnotherTraceIsRefused() {
    Path file = result("--episodes 12");
    Json.write(file, Json.read(file).put("trace_fingerprint", "abc"));
    assertThat(run("board", "--add", "theirs=" + file).err()).contains("trace fingerprint is abc");
  }

  @Test
  void everyBuiltInSuiteRunsWithItsPretrainedAgents() {
    TraceFolder.busy(folder.resolve("borg")).importAs("google-2011");
    GpuFolder.random(folder.resolve("gpus"), 0).importAs("alibaba-gpu-2023");
    Board board =
        Board.FORMAT.fromJson(
            Cli.run(
                    "leaderboard --json --episodes 2 --set cluster.machines=4 --out",
                    folder.resolve("board"),
                    Cli.ROOT.resolve("configs/suites/all.json"))
                .json(),
            "the output");
    assertThat(board.tables())
        .extracting(Board.Table::scenario)
        .containsAll(Scenario.ids().stream().filter(id -> !id.equals("Custom-v0")).toList());
    assertThat(board.tables())
        .allSatisfy(
            table -> {
              assertThat(table.absent()).isEmpty();
              assertThat(row(table, "pretrained").illegalActions()).isZero();
            });

    // A formula names its inputs, so it stops playing if one of them is renamed.
    List<String> distilled =
        Scenario.ids().stream()
            .filter(id -> Files.exists(Cli.ROOT.resolve("configs/distilled/" + id + ".json")))
            .toList();
    assertThat(distilled).isNotEmpty();
    for (String id : distilled) {
      boolean sized = Catalog.defaults(id).has("cluster.machines");
      String flags =
          " --json --episodes 1" + (sized ? " --set cluster.machines=4" : "") + " --policy";
      String formula = Json.packaged("distilled/" + id + ".json").path("formula").asText();
      assertThat(Cli.run("evaluate " + id + flags, "distilled").json().get("episodes"))
          .isNotEmpty()
          .isEqualTo(Cli.run("evaluate " + id + flags, formula).json().get("episodes"));
    }
  }

  @Test
  void aStoredResultWithIllegalActionsGetsNoRank() {
    Path file = result("--episodes 12");
    ObjectNode json = Json.read(file);
    json.withObject("/episodes/0").put("illegal_actions", 5);
    Json.write(file, json);
    assertThat(table("board", "--add", "cheat=" + file).absent())
        .singleElement()
        .satisfies(
            absence -> assertThat(absence.reason()).contains("5 of its actions were illegal"));
  }

  @Test
  void aKeptRunThatIsCutShortIsPlayedAgain() throws IOException {
    Board.Table first = table("board", "--episodes 3");
    try (Stream<Path> kept = Files.list(folder.resolve("board/.played"))) {
      kept.forEach(file -> Disk.replace(file, "{\"form".getBytes(UTF_8)));
    }
    assertThat(table("board", "--episodes 3").rows())
        .extracting(Board.Row::mean)
        .isEqualTo(first.rows().stream().map(Board.Row::mean).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"results.json", "results.csv", "results.md", "index.html"})
  void aFileOfTheUsersIsNotReplaced(String name) {
    Disk.replace(folder.resolve("board").resolve(name), "mine".getBytes(UTF_8));
    assertThat(run("board", "--episodes 1").err()).contains(name, "not replaced");
    assertThat(folder.resolve("board").resolve(name)).hasContent("mine");
  }

  @Test
  void usedAndStrandedNameTheirResource() {
    table("board", "--episodes 1");
    assertThat(folder.resolve("board/results.md"))
        .content()
        .contains(
            "utilisation cpu", "stranded memory", "energy, kWh", "too little independent data");
  }
}
