package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.apache.commons.io.output.BrokenWriter;
import org.clustergym.internal.evaluation.Comparison;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.evaluation.Statistics;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An evaluation measures what the user thinks it does, and destroys nothing. */
class EvaluateTest {
  private static final String LOG = "Custom-v0 --set workload.trace=evaluated";
  @TempDir static Path folder;

  @BeforeAll
  static void train() {
    LogFolder.custom(folder, 50)
        .write(
            "recipe.json",
            """
            {"scenario": "Custom-v0", "workload": {"trace": "evaluated"}, "cluster": {"overcommit": {"cpu": 2}},
             "train": {"learner": "es", "iterations": 1, "validation_episodes": 1}, "es": {"pairs": 1}}""")
        .write(
            "suite.json",
            """
            {"tables": [{"scenario": "Custom-v0", "settings": {"workload.trace": "evaluated"}, "policies": ["first-fit"]}]}""")
        .importAs("csv", "evaluated");
    Cli.run("train --json --out", folder.resolve("run"), folder.resolve("recipe.json")).json();
  }

  @Test
  void withoutANumberTheLogIsPlayedWholeAndATrainedPolicyIsRefused() {
    String evaluate = "evaluate " + LOG + " --json --policy";
    Path run = folder.resolve("run");
    for (Cli whole :
        List.of(Cli.run(evaluate, "first-fit"), Cli.run(evaluate, run, "--split", "all"))) {
      assertThat(whole.json().get("split").asText()).isEqualTo("all");
      assertThat(whole.json().findValuesAsText("tasks")).containsExactly("50");
    }
    for (Cli refused :
        List.of(Cli.run(evaluate, run), Cli.run(evaluate, "first-fit", "--against", run))) {
      assertThat(refused.exit()).isOne();
      assertThat(refused.err())
          .contains(run + " may have been trained on this log, so name the split");
    }
  }

  @Test
  void withANumberEveryPolicyPlaysTheTestSplitAndNoCopyOfAnEpisode() {
    for (Object policy : List.of("first-fit", "pretrained", folder.resolve("run"))) {
      ObjectNode result =
          Cli.run("evaluate " + LOG + " --json --episodes 100 --policy", policy).json();
      assertThat(result.get("split").asText()).isEqualTo("test");
      assertThat(result.findValuesAsText("tasks")).containsExactly("10");
      assertThat(result.get("command").asText()).contains("--episodes 1 ");
    }
  }

  @Test
  void aLeaderboardOfHeuristicsAloneTakesTheTestSplitToo() {
    JsonNode table =
        Cli.run("leaderboard --json --out", folder.resolve("plain"), folder.resolve("suite.json"))
            .json()
            .at("/tables/0");
    assertThat(table.get("split").asText()).isEqualTo("test");
    assertThat(table.get("episodes").asInt()).isOne();
  }

  @Test
  void theSheetOfTasksIsAsPrivateAsTheStore() throws IOException {
    Path sheet = folder.resolve("private.csv");
    Files.writeString(sheet, "");
    Files.setPosixFilePermissions(sheet, PosixFilePermissions.fromString("rw-r--r--"));
    for (Path file : List.of(sheet, folder.resolve("new.csv"))) {
      Cli.run("evaluate " + LOG + " --json --policy first-fit --tasks", file).json();
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void oneEpisodeHasNoInterval() {
    ObjectNode result =
        Cli.run(
                "evaluate " + LOG + " --json --split test --policy first-fit --against",
                folder.resolve("run"))
            .json();
    assertThat(result.get("split").asText()).isEqualTo("test");
    assertThat(result.get("episodes"))
        .singleElement()
        .satisfies(episode -> assertThat(episode.get("tasks").asInt()).isEqualTo(10));
    assertThat(result.at("/against/difference_low").isNull()).isTrue();
    assertThat(Result.FORMAT.fromJson(result, "the output").policy()).isEqualTo("first-fit");
  }

  @Test
  void oneEpisodeEarnsNoRank() {
    JsonNode table =
        Cli.run(
                "leaderboard --json --episodes 30 --out",
                folder.resolve("board"),
                folder.resolve("suite.json"),
                "--add",
                "mine=" + folder.resolve("run"))
            .json()
            .at("/tables/0");
    assertThat(table.get("split").asText()).isEqualTo("test");
    assertThat(table.get("independent_episodes").asDouble()).isCloseTo(1, within(1e-9));
    assertThat(table.findValuesAsText("rank")).containsExactly("0", "0");
  }

  @Test
  void aResultNamesItsWeightsAndWhereItDiffersFromTheRun() {
    ObjectNode same =
        Cli.run(
                "evaluate " + LOG + " --set cluster.overcommit.cpu=2 --split test --json --policy",
                folder.resolve("run"))
            .json();
    assertThat(same.get("differs_from_run")).isEmpty();
    assertThat(same.get("weights_sha256").asText()).hasSize(64);
    LogFolder.custom(folder.resolve("other"), 60).importAs("csv", "evaluated-too");
    assertThat(
            Cli.run(
                    "evaluate Custom-v0 --set workload.trace=evaluated-too --split all --policy",
                    folder.resolve("run"))
                .out())
        .contains("other data", "cluster.overcommit.cpu is 1.0, and the run's is 2.0");
  }

  @Test
  void droppedWorkStandsBesideTheScoreAndOtherWorkIsNotCompared() {
    String small =
        "evaluate "
            + LOG
            + " --policy first-fit --set cluster.overcommit.memory=0.25 --set workload.drop_unplaceable=true";
    Result dropped = Result.FORMAT.fromJson(Cli.run(small + " --json").json(), "the output");
    assertThat(dropped.unplaceable()).isPositive();
    assertThat(Cli.run(small + " --against pooled").out())
        .contains("with %.0f unplaceable".formatted(dropped.unplaceable()), "pooled");
    Result whole =
        Result.FORMAT.fromJson(
            Cli.run("evaluate " + LOG + " --policy first-fit --json").json(), "the output");
    assertThatThrownBy(() -> Comparison.of(dropped, whole, Statistics.of(1, 1)))
        .hasMessageContaining("not of the same work");
  }

  @Test
  void outReplacesOnlyAFileOfItsOwnKind() {
    GpuFolder.random(folder.resolve("gpus"), 0).importAs("evaluated-gpus");
    for (String command :
        List.of("evaluate " + LOG + " --policy first-fit --out", "fit evaluated-gpus --out")) {
      for (String name : List.of("tasks.csv", "run/policy.json")) {
        assertThat(Cli.run(command, folder.resolve(name)).err()).contains("not replaced");
      }
      Path own = folder.resolve(command.substring(0, 3) + ".json");
      assertThat(List.of(Cli.run(command, own).exit(), Cli.run(command, own).exit()))
          .containsOnly(0);
    }
  }

  @Test
  void outputThatCannotBeWrittenIsAFailure() {
    StringWriter err = new StringWriter();
    assertThat(Main.run(new PrintWriter(BrokenWriter.INSTANCE), new PrintWriter(err), "list"))
        .isOne();
    assertThat(err.toString()).contains("could not be written");
  }

  @Test
  void everyDetailStandsBesideTheScoreAndTheFileStillReads() {
    ObjectNode json = Cli.run("evaluate YarnQueues-v0 --json --episodes 1 --policy random").json();
    assertThat(json.path("details").has("fairness")).isTrue();
    json.path("details")
        .forEachEntry((name, value) -> assertThat(json.get(name)).as(name).isEqualTo(value));
    assertThat(Result.FORMAT.fromJson(json, "the output").details()).containsKey("fairness");
  }
}
