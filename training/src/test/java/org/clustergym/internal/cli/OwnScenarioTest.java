package org.clustergym.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.clustergym.env.Env;
import org.clustergym.env.Observation;
import org.clustergym.env.Reward;
import org.clustergym.env.Scenario;
import org.clustergym.internal.store.Home;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A user's way from their own log to a trained policy. */
public class OwnScenarioTest {
  @TempDir Path folder;

  /** Pays for using the last machine, whatever becomes of the wait. */
  public static final class LastMachine implements Reward {
    @Override
    public String name() {
      return "last-machine";
    }

    @Override
    public double of(Observation after, int action, double standard) {
      return action == after.spec().rows() - 1 ? 1 : 0;
    }
  }

  private Path scenario(String json) {
    new LogFolder(folder)
        .write("machines.csv", "id,cpu\na,2\nb,1\n")
        .write("tasks.csv", "id,submit,duration,cpu\nx,0,10,2\ny,0,10,2\n")
        .write("mine.json", "{\"workload\": {\"trace\": \"own\"}" + json + "}")
        .importAs("csv", "own");
    return folder.resolve("mine.json");
  }

  @Test
  void aLogRunsWholeAndOnceWithNoFurtherSettings() {
    scenario("");
    ObjectNode result =
        Cli.run("evaluate Custom-v0 --policy first-fit --json --set workload.trace=own").json();
    assertThat(result.get("episodes")).hasSize(1);
    assertThat(result.get("score").asDouble()).isEqualTo(5);
    assertThat(
            Cli.run("evaluate Custom-v0 --policy first-fit --split test --set workload.trace=own")
                .err())
        .contains("only 2 jobs", "split all");
  }

  @Test
  void aScenarioFileSetsOvercommitAndItsResultRepeatsWithoutTheFile() {
    ObjectNode result =
        Cli.run(
                "evaluate --policy first-fit --json",
                scenario(", \"cluster\": {\"overcommit\": {\"cpu\": 2}}"))
            .json();
    assertThat(result.get("score").asDouble()).isZero();
    assertThat(
            Cli.run(result.get("command").asText().replaceFirst("clustergym ", "") + " --json")
                .json()
                .get("episodes"))
        .isEqualTo(result.get("episodes"));
    assertThat(
            Cli.run("evaluate --policy first-fit", scenario(", \"rewrd\": {\"score\": 1}")).err())
        .contains("mine.json", "reward.score");
  }

  /** One task of 2/3 of the cluster waits 10 s, while one of two machines is busy for 20 s. */
  @ParameterizedTest
  @CsvSource({"score,2,-10", "waiting_size,3,-25", "busy_machines,1,-15", "placements,1,-3"})
  void rewardTermsAddUpAndLeaveTheScoreAlone(String term, int weight, double total) {
    ObjectNode result =
        Cli.run(
                "evaluate --policy first-fit --json",
                scenario(", \"reward\": {\"%s\": %d}".formatted(term, weight)))
            .json();
    assertThat(result.at("/details/return").asDouble()).isCloseTo(total, within(1e-9));
    assertThat(result.get("score").asDouble()).isEqualTo(5);
  }

  @Test
  void partsThatAreLeftOutShowNothing() {
    Env env =
        Scenario.load(
                scenario(", \"observation\": {\"parts\": [\"machines\", \"cluster\"]}").toString())
            .newEnv("all");
    env.reset(0);
    assertThat(LogFolder.value(env, "queue", 0, "count")).isZero();
    assertThat(LogFolder.value(env, "task", 0, "count")).isOne();
    assertThatThrownBy(
            () ->
                Scenario.load("BorgSynth-v0", Map.of("observation.parts", "qeue")).newEnv("train"))
        .hasMessageContaining("Choose from: queue");
  }

  @Test
  void anAgentLearnsAUsersOwnReward() {
    LogFolder.custom(folder, 3000)
        .write(
            "mine.json",
            "{\"workload\": {\"trace\": \"paid\"}, \"episode\": {\"jobs\": 30}, \"reward\": {\"custom\": \"last-machine\"}}")
        .write(
            "recipe.json",
            "{\"scenario\": \"mine.json\", \"train\": {\"learner\": \"es\", \"iterations\": 60, \"validate_every\": 20, \"validation_episodes\": 20}}")
        .importAs("csv", "paid");
    Cli.run("train --json --out", folder.resolve("run"), folder.resolve("recipe.json")).json();
    ToDoubleFunction<Object> earned =
        policy ->
            Cli.run("evaluate --split test --json --policy", policy, folder.resolve("mine.json"))
                .json()
                .at("/details/return")
                .asDouble();
    assertThat(earned.applyAsDouble(folder.resolve("run")))
        .isGreaterThan(1.15 * earned.applyAsDouble("random"));
  }

  @Test
  void aPlainJvmIsToldWhichFlagsAStoreNeeds() throws Exception {
    scenario("");
    Process plain =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dclustergym.home=" + Home.standard().folder(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "describe",
                folder.resolve("mine.json").toString())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(plain.getInputStream().readAllBytes(), UTF_8))
        .contains("--add-opens=java.base/java.lang=ALL-UNNAMED")
        .doesNotContain("\tat ");
  }
}
