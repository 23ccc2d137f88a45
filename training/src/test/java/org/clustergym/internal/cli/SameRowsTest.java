package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Observation;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A user's policy is shown the rows and the numbers that our own rules go by. */
class SameRowsTest {
  private static final Map<String, String> CROWD = Map.of("workload.trace", "crowd");
  @TempDir static Path folder;

  /** 300 jobs of three users arrive at once on one processor. The last is the shortest. */
  @BeforeAll
  static void importLog() {
    new LogFolder(folder)
        .write(
            "crowd.swf",
            "; MaxProcs: 1\n"
                + LogFolder.rows(
                    300,
                    i ->
                        "%d 0 0 %d 1 -1 -1 1 %d -1 1 %d 1 1 1 1 -1 -1"
                            .formatted(i + 1, 400 - i, 64_800 - i, 1 + i % 3)))
        .importAs("swf", "crowd");
  }

  static Stream<Arguments> rules() {
    Map<String, Object> batch = Map.of("episode.jobs", 300, "workload.load", 20);
    Map<String, Object> dags =
        Map.of("workload.jobs", 5, "cluster.executors", 12, "actions.limits", "");
    return Stream.of(
            Scenario.load("Batch-v0", batch),
            Scenario.load("Batch-v0", batch).with(Map.of("observation.queue", 8)),
            Scenario.load(
                "Batch-v0", Map.of("episode.jobs", 100, "batch.backfill", "conservative")),
            Scenario.load("RlScheduler-v0", batch),
            Scenario.load("SparkDag-v0", dags),
            Scenario.load("SparkDag-v0", dags).with(Map.of("observation.queue", 2)))
        .flatMap(
            scenario ->
                scenario.heuristics().stream()
                    .filter(rule -> !rule.equals("random"))
                    .map(rule -> Arguments.of(scenario.id(), rule, scenario)));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("rules")
  void aRuleWrittenFromTheObservationScoresAsOurs(String id, String rule, Scenario scenario) {
    Episodes episodes = Episodes.drawn(scenario, "test", 3, 2);
    try (Workers workers = new Workers(1)) {
      Evaluator evaluator = new Evaluator(workers, Progress.NONE);
      Result ours = evaluator.run(episodes, rule);
      Result theirs = evaluator.run(episodes, "theirs", spec -> new PublicRules(rule));
      assertThat(theirs.scores()).as(id).isEqualTo(ours.scores());
      boolean limited = !scenario.config().text("observation.queue").equals("0");
      assertThat(Stream.of(ours, theirs).map(Result::mayHaveHiddenRows)).containsOnly(limited);
    }
  }

  @Test
  void everyWaitingJobHasARowWithItsIdItsUserAndWholeSeconds() {
    Env env = Scenario.load("Batch-v0", CROWD).newEnv("all");
    env.keepSteps();
    Observation seen = env.reset(0);
    assertThat(seen.legalCount()).isEqualTo(300);
    assertThat(seen.hiddenRows()).isZero();
    for (int row = 0; row < 300; row++) {
      assertThat(LogFolder.value(env, "jobs", row, "estimate_s")).isEqualTo(64_800f - row);
      assertThat(LogFolder.value(env, "jobs", row, "job")).isEqualTo((float) row);
      assertThat(LogFolder.value(env, "jobs", row, "user")).isEqualTo((float) (row % 3));
    }
    env.step(299);
    assertThat(env.lastStep().orElseThrow().started())
        .singleElement()
        .satisfies(
            task -> assertThat(new long[] {task.job(), task.user()}).containsExactly(299, 2));
  }

  @Test
  void aFixedShapeCountsTheRowsThatItHides() {
    Env env = Scenario.load("Batch-v0", CROWD).withFixedShape().newEnv("all");
    assertThat(env.reset(0).hiddenRows()).isEqualTo(172);
    EpisodeResult result = LogFolder.firstFit(env);
    assertThat(result.details()).containsEntry("hidden_rows", 172 * 173 / 2.0);
  }

  @Test
  void everyJobOfLongChainsIsOffered() {
    new LogFolder(folder.resolve("chains"))
        .write(
            "stages.csv",
            "size_gb,query,stage,tasks,mean_task_ms,parents\n"
                + LogFolder.rows(90, i -> "1,chain,%d,1,500,%s".formatted(i, i == 0 ? "" : i - 1)))
        .importAs("tpch", "chains");
    Scenario scenario =
        Scenario.load("SparkDag-v0", Map.of("workload.trace", "chains", "workload.jobs", 40));
    assertThat(scenario.newEnv("test").reset(0).legalCount()).isEqualTo(40);
    Observation fixed = scenario.withFixedShape().newEnv("test").reset(0);
    assertThat(new int[] {fixed.legalCount(), fixed.hiddenRows()}).containsExactly(3, 37);
  }

  @Test
  void theContainersOfYarnCarryTheirApplicationsUser() {
    String job =
        "{\"job.start.ms\": %d, \"job.user\": \"u%d\", \"job.tasks\": [{\"container.duration.ms\": 5}]}";
    new LogFolder(folder.resolve("yarn"))
        .write("jobs.json", LogFolder.rows(4, i -> job.formatted(i, i % 3)))
        .importAs("yarn-sls", "users");
    Env env =
        Scenario.load("YarnQueues-v0", Map.of("workload.trace", "users", "cluster.machines", 2))
            .newEnv("all");
    env.keepSteps();
    Map<Long, Integer> users = new TreeMap<>();
    for (Observation seen = env.reset(0); !env.done(); ) {
      env.step(seen.nextLegal(0));
      env.lastStep().orElseThrow().started().forEach(task -> users.put(task.job(), task.user()));
    }
    assertThat(users.values()).containsExactly(0, 1, 2, 0);
  }
}
