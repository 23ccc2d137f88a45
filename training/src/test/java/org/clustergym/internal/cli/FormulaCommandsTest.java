package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.clustergym.env.Formula;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormulaCommandsTest {
  private static final String BATCH = " Batch-v0 --set episode.jobs=300";
  private static final String SAF = "formula:estimate_s * processors";

  @TempDir Path folder;

  private static ObjectNode evaluate(String scenario, String policy) {
    return Cli.run("evaluate --json --episodes 3" + scenario + " --policy", policy).json();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fcfs          | 0
          sjf           | estimate_s
          saf           | estimate_s * processors
          wfp3          | -(waited_s / estimate_s)^3 * processors
          saf-aged      | if(waited_s >= 80 * 3600, -1, estimate_s * processors)
          saf-predicted | min(estimate_s, if(user_ended, (user_last_run_s + user_second_run_s) / 2, estimate_s)) * processors
          """)
  void aRuleAndItsFormulaPlayTheSameEpisodes(String rule, String formula) {
    assertThat(evaluate(BATCH, "formula:" + formula).get("episodes"))
        .isEqualTo(evaluate(BATCH, rule).get("episodes"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-user_fair_share",
        "size - jobs.starts",
        "time_to_fit + next_end * size",
        "size * (free - 0.5)"
      })
  void leavingUnreadColumnsOutChangesNoChoice(String formula) {
    assertThat(evaluate(BATCH, "formula:" + formula).get("episodes"))
        .isEqualTo(
            evaluate(BATCH + " --set observation.features=agent", "formula:" + formula)
                .get("episodes"));
  }

  @Test
  void aLeaderboardTakesFormulasWithOrWithoutNames() throws IOException {
    Path suite =
        Files.writeString(
            folder.resolve("suite.json"),
            """
            {"tables": [{"scenario": "Batch-v0", "episodes": 3, "policies": ["fcfs"]}]}""");
    JsonNode rows =
        Cli.run(
                "leaderboard --json --set episode.jobs=300 --out",
                folder.resolve("board"),
                suite,
                "--add=mine=formula:a = 1; estimate_s / a * processors",
                "--add=formula:size == 1")
            .json()
            .at("/tables/0/rows");
    assertThat(rows)
        .extracting(row -> row.get("name").asText())
        .containsExactlyInAnyOrder("fcfs", "mine", "formula:size == 1");
    assertThat(rows.at("/0/mean/value").asDouble())
        .isCloseTo(evaluate(BATCH, "saf").get("score").asDouble(), within(1e-9));
  }

  @Test
  void whatIfTriesAFormula() {
    LogFolder.custom(folder.resolve("log"), 60).importAs("csv", "formula-log");
    Cli answer =
        Cli.run(
            "whatif formula-log --json --replays 1 --out",
            folder.resolve("answer"),
            "--policy=formula:allocated_cpu / capacity_cpu");
    assertThat(answer.json().get("cases")).hasSize(2);
    assertThat(answer.out()).contains("formula:allocated_cpu / capacity_cpu");
  }

  @Test
  void aFormulaTeachesAsItsRuleDoes() {
    for (String teacher : List.of("saf", SAF)) {
      Cli.run(
              "train batch --json --set train.iterations=1 --set es.pairs=1 --set train.limits= --set train.validation_episodes=1 --set bc.warm_start_iterations=2 --set episode.jobs=100 --out",
              folder.resolve("" + teacher.length()),
              "--set=bc.teacher=" + teacher)
          .json();
    }
    assertThat(folder.resolve("3/policy.json"))
        .hasSameTextualContentAs(folder.resolve(SAF.length() + "/policy.json"));
  }

  @Test
  void tuneFindsBetterConstantsAndSkipsThoseThatFail() {
    String poor = "formula:a = -1; b = 1; estimate_s^a * processors * sqrt(b)";
    ObjectNode tuned = Cli.run("tune --json --episodes 3" + BATCH + " --policy", poor).json();
    assertThat(Formula.parse(tuned.get("formula").asText()).constants().get("a")).isPositive();
    assertThat(Cli.run("tune" + BATCH + " --policy", SAF).err()).contains("defines no number");
  }

  @Test
  void tuneTakesAProviderOfTheUsersOwn() {
    ObjectNode tuned = Cli.run("tune --json --episodes 3" + BATCH + " --policy by-estimate").json();
    assertThat(tuned.at("/best/policies.estimate_sign").asDouble(-1)).isNotNegative();
  }

  @Test
  void distilFindsTheRuleThatATeacherIs() {
    ObjectNode found =
        Cli.run("distil --json --iterations 0 --episodes 5 --symbols 12" + BATCH + " --policy saf")
            .json();
    assertThat(found.get("formula").asText()).contains("estimate", "log_size");
    assertThat(found.get("validation_score").asDouble())
        .isLessThan(1.1 * found.at("/teacher/validation_score").asDouble());
    assertThat(found.get("frontier").valueStream().map(point -> point.get("symbols").asInt()))
        .isSorted()
        .allMatch(symbols -> symbols <= 12);
    ObjectNode again =
        Cli.run(
                "evaluate --json --split validation --episodes 5" + BATCH + " --policy",
                found.get("formula").asText())
            .json();
    assertThat(again.get("score")).isEqualTo(found.get("validation_score"));
  }

  @Test
  void playingImprovesOnAPoorTeacherWhateverTheThreads() {
    String line = "distil --json --iterations 80 --episodes 20 --symbols 5" + BATCH + " --policy";
    String teacher = "formula:features.estimate - 0.3 * log_size";
    ObjectNode found = Cli.run(line, teacher, "--threads=1").json();
    assertThat(found.get("validation_score").asDouble())
        .isLessThan(0.95 * found.at("/teacher/validation_score").asDouble());
    assertThat(Cli.run(line, teacher, "--threads=3").json()).isEqualTo(found);
  }

  @Test
  void explainSharesALeadOutAmongItsInputs() {
    ObjectNode why =
        Cli.run(
                "explain --json --against fcfs" + BATCH + " --policy",
                "formula:estimate_s + 100 * processors + 0 * waited_s")
            .json();
    assertThat(why.get("against_action").asInt()).isZero();
    assertThat(why.at("/choices/0/action").asInt()).isPositive();
    JsonNode contrast = why.get("contrast");
    assertThat(contrast.get("runner_up").asInt()).isZero();
    double parts = 0;
    for (JsonNode reason : contrast.get("reasons")) {
      String input = reason.get("input").asText();
      double weight =
          input.equals("jobs.estimate_s") ? 1 : input.equals("jobs.processors") ? 100 : 0;
      assertThat(reason.get("lead").asDouble())
          .isCloseTo(
              weight * (reason.get("runner_up").asDouble() - reason.get("chosen").asDouble()),
              within(0.1));
      parts += reason.get("lead").asDouble();
    }
    assertThat(parts).isPositive().isCloseTo(contrast.get("lead").asDouble(), within(0.1));
    assertThat(why.at("/importance/0/changed").asDouble()).isPositive();
    assertThat(why.at("/importance/2/input").asText()).isEqualTo("jobs.waited_s");
    assertThat(why.at("/importance/2/changed").asDouble()).isZero();
    assertThat(Cli.run("explain --against saf" + BATCH + " --policy", SAF).err())
        .contains("chooses as");
  }
}
