package org.clustergym.internal.scenario.dag;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.core.Books;
import org.clustergym.internal.trace.dag.DagCatalog;
import org.clustergym.scenario.Ledger;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DagTest {
  private static final String STAGES = "size_gb,query,stage,tasks,mean_task_ms,parents\n";

  @TempDir Path folder;

  private static Plan plan(DagCatalog.Stage... stages) {
    return new Plan(new DagCatalog.Query("1", "1", List.of(stages)), true);
  }

  private static DagCatalog.Stage stage(int tasks, int millis, Integer... parents) {
    return new DagCatalog.Stage(tasks, millis, List.of(parents), new TreeMap<>());
  }

  @Test
  void anExecutorTravelsAndWarmsUpOnceAndThenStaysWithItsJob() {
    new LogFolder(folder)
        .write("stages.csv", STAGES + "1,q,0,4,100,\n1,q,1,1,50,0\n")
        .importAs("tpch", "dag");
    Env env =
        Scenario.load(
                "SparkDag-v0",
                Map.of("workload.trace", "dag", "workload.jobs", 1, "cluster.executors", 2))
            .newEnv("test");
    env.reset(0);
    assertThat(
            List.of(
                LogFolder.value(env, "edges", 0, "child"),
                LogFolder.value(env, "edges", 1, "present")))
        .containsExactly(1f, 0f);
    // 2 s to travel, 1.1 s for the first wave and 0.1 s for the second. The executor that was
    // promised to the child comes too early and parks, so it warms up again.
    assertThat(LogFolder.firstFit(env).score()).isEqualTo(2 + 1.1 + 0.1 + 1.05, within(1e-9));
  }

  @Test
  void promisesToAJobThatHasFinishedAreDeleted() {
    Books books = new Books(Ledger.MEAN_COMPLETION);
    Spark spark = new Spark(new Executors(3, true, books));
    spark.start(
        List.of(
            new Spark.Arrival(plan(stage(2, 100)), 0),
            new Spark.Arrival(plan(stage(3, 50_000)), 0)),
        0);
    DagJob.Stage quick = spark.jobs[0].stages[0];
    DagJob.Stage slow = spark.jobs[1].stages[0];
    spark.allocate(quick, 1);
    slow.promises.add(quick, 1);
    quick.job.expected++;
    spark.allocate(slow, 2);
    List<Double> ends = new ArrayList<>();
    books.forEachWork(job -> ends.add(job.waitSeconds() + job.runSeconds()));
    assertThat(ends.get(0)).isEqualTo(3.2);
    assertThat(slow.promises.isEmpty()).isTrue();
  }

  @Test
  void aPolicyThatGivesNothingStillFinishesEveryJob() {
    Env env = Scenario.load("SparkDag-v0", Map.of("workload.jobs", 3)).newEnv("test");
    env.reset(0);
    assertThat(env.play(seen -> seen.spec().rows()).placed()).isEqualTo(3);
    env.accounts().forEachWork(job -> assertThat(job.runSeconds()).isPositive());
  }

  @Test
  void trainingNeverDrawsAQueryThatIsHeldOut() {
    Scenario scenario =
        Scenario.load("SparkDag-v0", Map.of("workload.jobs", 60, "workload.held_out", "2, 3"));
    for (String split : List.of("train", "unseen")) {
      Env env = scenario.newEnv(split);
      env.reset(0);
      env.accounts()
          .forEachWork(
              job ->
                  assertThat(job.group().matches("query [23] .*"))
                      .isEqualTo(split.equals("unseen")));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "5,7,0,1,9,1\\n5,7,1,1,9,0#cycle",
        "5,7,0,1,9,3#parent 3",
        "5,7,0,0,9,#no tasks",
        "5,7,1,1,9,#lacks stage 0"
      })
  void aGraphThatCouldNotRunIsRefusedByName(String rows, String cause) {
    LogFolder log =
        new LogFolder(folder).write("tpch-stages.csv", STAGES + rows.replace("\\n", "\n") + "\n");
    assertThatThrownBy(() -> log.importAs("tpch", "dag"))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("query 7 at size 5", cause);
  }

  @Test
  void aPickleThatWouldRunACommandIsRefused() throws IOException {
    Path size = Files.createDirectories(folder.resolve("2g"));
    String matrix = "{'descr': '<f8', 'fortran_order': False, 'shape': (1, 1), }";
    Files.writeString(
        size.resolve("adj_mat_1.npy"),
        "?NUMPY\1\0" + (char) matrix.length() + "\0" + matrix + "\0".repeat(8));
    Files.writeString(
        size.resolve("task_duration_1.npy"),
        "?NUMPY\1\0\0\0cos\nsystem\n(S'touch " + folder.resolve("ran") + "'\ntR.");
    assertThatThrownBy(() -> new LogFolder(folder).importAs("tpch", "dag"))
        .hasMessageContaining("task_duration_1.npy");
    assertThat(folder.resolve("ran")).doesNotExist();
  }
}
