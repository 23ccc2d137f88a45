package org.clustergym.internal.scenario.slice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.clustergym.env.Catalog;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.MachineEvent;
import org.clustergym.internal.trace.Table;
import org.clustergym.testing.Inside;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BorgSlicesTest {
  @TempDir static Path folder;

  @BeforeAll
  static void importTraces() {
    TraceFolder rules =
        new TraceFolder(folder.resolve("rules"))
            .machine(0, 20, MachineEvent.ADD, "0.25", "0.25")
            .machine(0, 10, MachineEvent.ADD, "0.00001", "0.5")
            .machine(0, 30, MachineEvent.ADD, "1", "1")
            .machine(500, 30, MachineEvent.REMOVE, "", "")
            .task(1, 0, 0, 1000, 20, "0.1", "0.1") // ends at the start
            .task(2, 0, 1000, 1500, 20, "0.4", "0.1") // running, and past capacity
            .task(3, 900, 1200, 1300, 20, "0.1", "0.1") // waiting at the start
            .task(4, 2000, 2100, 55_701, 10, "0.1", "0.1") // ends after until_s
            .task(5, 15_400, 15_400, 15_500, 10, "0.1", "0.1") // submitted at the horizon
            .task(6, 1100, 1100, 1200, 30, "0.1", "0.1"); // on another machine
    rules.write();
    rules.importAs("rules");
    TraceFolder.busy(folder.resolve("busy")).importAs("busy");
  }

  private static Workload listed(String scenario, String row) throws IOException {
    Path file = Files.writeString(folder.resolve("episodes.csv"), "start_s,machine_ids\n" + row);
    Scenario loaded = Scenario.load(scenario, Map.of("workload.trace", "rules"));
    Env env = new Env(loaded, loaded.source().listed(file).episodes().get(0), "listed");
    env.reset(0);
    return Inside.workload(env);
  }

  private static List<String> tasks(Workload workload) {
    return IntStream.range(0, workload.tasks())
        .mapToObj(
            task ->
                "job %d at %d for %s on %d"
                    .formatted(
                        workload.job(task),
                        workload.queuedAtMicros(task) / 1_000_000,
                        workload.durationMicros(task) == Table.NEVER
                            ? "ever"
                            : workload.durationMicros(task) / 1_000_000,
                        workload.startsOn(task)))
        .toList();
  }

  @Test
  void repackQueuesWhatWasRunning() throws IOException {
    Workload workload = listed("BorgRepack-v0", "1000,20 10");
    assertThat(tasks(workload))
        .containsExactly(
            "job 2 at 0 for 500 on -1", "job 3 at 0 for 100 on -1", "job 4 at 1000 for ever on -1");
    assertThat(workload.capacity(0, 0)).as("10 x 1.15, rounded half up").isEqualTo(12);
    assertThat(workload.capacity(1, 1)).isEqualTo(250_000);
  }

  @Test
  void onlineLeavesWhatWasRunningOnItsMachine() throws IOException {
    Workload workload = listed("BorgOnline-v0", "1000,20 10");
    assertThat(tasks(workload))
        .containsExactly(
            "job 2 at 0 for 500 on 1", "job 3 at 0 for 100 on -1", "job 4 at 1000 for ever on -1");
    assertThat(workload.capacity(1, 0)).isEqualTo(325_000);
    assertThat(workload.capacity(1, 1)).isEqualTo(275_000);
  }

  @ParameterizedTest
  @CsvSource({"10 30,not up", "10 11,not in the trace", "10 10,listed twice"})
  void aBadListedMachineIsNamed(String ids, String cause) {
    assertThatThrownBy(() -> listed("BorgRepack-v0", "1000," + ids))
        .hasMessageContainingAll("episodes.csv:2", cause);
  }

  @Test
  void splitsShareNoTasks() {
    Scenario scenario =
        Scenario.load("BorgRepack-v0", Map.of("workload.trace", "busy", "cluster.machines", 4));
    Map<Long, String> splitOfJob = new HashMap<>();
    for (String split : List.of("train", "validation", "test")) {
      Env env = scenario.newEnv(split);
      for (int episode = 0; episode < 50; episode++) {
        env.reset();
        for (int task = 0; task < Inside.workload(env).tasks(); task++) {
          assertThat(splitOfJob.computeIfAbsent(Inside.workload(env).job(task), job -> split))
              .isEqualTo(split);
        }
      }
    }
    assertThat(Set.copyOf(splitOfJob.values())).hasSize(3);
  }

  @Test
  void aMissingStoreGivesTheCommandThatMakesIt() {
    assertThatThrownBy(() -> Scenario.load("BorgRepack-v0"))
        .hasMessageContaining("clustergym import google-2011 PATH --name google-2011");
  }

  @Test
  void theFittedGeneratorMatchesItsTraceInLoadAndArrivals() {
    Map<String, ?> settings = Map.of("workload.trace", "busy", "cluster.machines", 16);
    Path model = folder.resolve("model.json");
    BorgModel.FORMAT.write(model, BorgFitter.fit(Catalog.defaults("BorgRepack-v0").with(settings)));
    double[] real = means(Scenario.load("BorgRepack-v0", settings));
    double[] synthetic =
        means(
            Scenario.load("BorgSynth-v0", Map.of("workload.model", model, "cluster.machines", 16)));
    for (int i = 0; i < real.length; i++) {
      assertThat(synthetic[i]).isCloseTo(real[i], withinPercentage(10));
    }
  }

  /** CPU and memory requested at the start, then the same by arrivals. */
  private static double[] means(Scenario scenario) {
    double[] sums = new double[4];
    Env env = scenario.newEnv("train");
    for (int episode = 0; episode < 200; episode++) {
      env.reset();
      for (int task = 0; task < Inside.workload(env).tasks(); task++) {
        for (int resource = 0; resource < 2; resource++) {
          sums[resource + (Inside.workload(env).carriedOver(task) ? 0 : 2)] +=
              (double) Inside.workload(env).request(task, resource) / 200;
        }
      }
    }
    return sums;
  }
}
