package org.clustergym.internal.placement.energy;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Scenario;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.testing.Inside;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnergyTest {
  @TempDir Path folder;

  private Env logOf(String machines, String tasks, String... settings) {
    return new LogFolder(folder)
        .write("machines.csv", machines)
        .write("tasks.csv", tasks)
        .newEnv("csv", "Custom-v0", settings);
  }

  private Env log(String... settings) {
    return logOf(
        "id,cpu,idle_watts,peak_watts\na,4,100,300\nb,4,50,\n",
        "id,submit,duration,cpu\nx,0,3600,2\ny,1800,5400,4\n",
        settings);
  }

  @Test
  void aLogsMachinesDrawUntilItsLastTaskEnds() {
    Env env = log("reward.score=0", "reward.energy_kwh=1", "observation.power=true");
    assertThat(List.of(env.observation().addedWatts(0), env.observation().addedWatts(1)))
        .containsExactly(200.0, 92.5);
    assertThat(LogFolder.value(env, "machines", 0, "power_added_kw")).isEqualTo(0.2f);
    Map<String, Double> details = LogFolder.firstFit(env).details();
    assertThat(details.get("energy_kwh")).isCloseTo(0.2 + 1.5 * 0.135, within(1e-12));
    assertThat(details.get("reward_energy_kwh"))
        .isCloseTo(-details.get("energy_kwh"), within(1e-12));
    assertThat(details.get("busy_machines")).isEqualTo(2.5 / 2);
  }

  @Test
  void aTableBendsTheDrawAndAMachineThatSleepsDrawsToo() {
    assertThat(
            LogFolder.firstFit(log("power.watts_by_load=100, 190, 200", "power.sleep_watts=10"))
                .details()
                .get("energy_kwh"))
        .isCloseTo(0.28 + 1.5 * 0.2 + 1.5 * 0.01, within(1e-12));
  }

  private static Env slice(long seed, Map<String, ?> settings) {
    Env env = Scenario.load("BorgSynth-v0", settings).newEnv("train");
    env.reset(seed);
    return env;
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2})
  void noPlacementWithoutWaitsBeatsTheBound(long seed) {
    Env env = slice(seed, Map.of("cluster.machines", 16, "workload.load", 0.3));
    double bound =
        requireNonNull(
            env.accounts().reference("energy-bound").orElseThrow().details().get(Energy.KWH));
    EpisodeResult result = LogFolder.firstFit(env);
    assertThat(result.score()).isZero();
    assertThat(bound)
        .isBetween(0.4 * result.details().get("energy_kwh"), result.details().get("energy_kwh"));
  }

  @Test
  void aLoadLeavesOutOrRepeatsWholeJobs() {
    Function<Double, Map<Long, Long>> tasksByJob =
        load -> {
          Workload workload = Inside.workload(slice(0, Map.of("workload.load", load)));
          return IntStream.range(0, workload.tasks())
              .mapToObj(workload::job)
              .collect(Collectors.groupingBy(job -> job, Collectors.counting()));
        };
    Map<Long, Long> whole = tasksByJob.apply(1.0);
    assertThat(whole).containsAllEntriesOf(tasksByJob.apply(0.5));
    assertThat((double) tasksByJob.apply(0.5).size() / whole.size()).isCloseTo(0.5, within(0.08));
    assertThat(tasksByJob.apply(2.0)).containsAllEntriesOf(whole).hasSize(2 * whole.size());
  }

  @Test
  void aLargeLoadRepeatsOnlyTheLargeTasks() {
    Function<Double, Map<Boolean, Long>> tasksByLarge =
        load -> {
          Workload workload = Inside.workload(slice(0, Map.of("workload.large_load", load)));
          return IntStream.range(0, workload.tasks())
              .mapToObj(task -> Math.max(workload.request(task, 0), workload.request(task, 1)))
              .collect(Collectors.partitioningBy(size -> size >= 100_000, Collectors.counting()));
        };
    Map<Boolean, Long> whole = tasksByLarge.apply(1.0);
    assertThat(whole.get(true)).isPositive();
    assertThat(tasksByLarge.apply(3.0))
        .containsEntry(true, 3 * requireNonNull(whole.get(true)))
        .containsEntry(false, whole.get(false));
  }

  @Test
  void aMachineThatHasFailedTakesNothingAndItsTasksWaitAgain() {
    Env env =
        slice(
            0, Map.of("cluster.machines", 8, "workload.load", 0.5, "faults.per_machine_hour", 0.5));
    int down = 0;
    double total = 0;
    while (!env.done()) {
      for (int machine = 0; machine < 8; machine++) {
        if (LogFolder.value(env, "machines", machine, "up") == 0) {
          down++;
          assertThat(
                  env.observation().actionMask()[machine]
                      + LogFolder.value(env, "machines", machine, "running"))
              .isZero();
        }
      }
      total += env.step(env.observation().nextLegal(0));
    }
    assertThat(down).isPositive();
    assertThat(env.result().details().get("evictions")).isPositive();
    assertThat(-total).isCloseTo(env.result().score(), within(1e-6));
  }

  @Test
  void aTaskWaitsForItsMachineToWakeAndOneThatIsNeverEmptyStaysOn() {
    // y waits for the rest of a's waking, and z takes the room that x leaves at 160 s.
    EpisodeResult result =
        LogFolder.firstFit(
            logOf(
                "id,cpu,idle_watts,peak_watts\na,4,100,100\n",
                "id,submit,duration,cpu\nx,0,100,2\ny,20,10,2\nz,150,40,4\nw,1000,80,1\n",
                "power.wake_s=60"));
    assertThat(result.score()).isEqualTo((60 + 40 + 10 + 60) / 4.0);
    assertThat(result.details().get("energy_kwh"))
        .isCloseTo(0.1 * (200 + 140) / 3600, within(1e-12));
  }

  @ParameterizedTest
  @ValueSource(strings = {"cold", "warm"})
  void theRewardsAddUpToTheWaitsThoughMachinesFailWhileTheyWake(String start) {
    Env env =
        slice(
            0,
            Map.of(
                "cluster.machines",
                8,
                "workload.load",
                0.3,
                "episode.start",
                start,
                "faults.per_machine_hour",
                2,
                "faults.repair_s",
                60,
                "power.wake_s",
                1500));
    double total = 0;
    while (!env.done()) {
      total += env.step(env.observation().nextLegal(0));
    }
    assertThat(-total).isGreaterThan(100).isCloseTo(env.result().score(), within(1e-6));
  }

  @Test
  void aPatientTaskTakesAMachineThatIsOnOrTurnsOneOnAtLast() {
    // x turns a on at 100 s, and y joins it then, though it is ahead in the queue and still
    // patient.
    // z takes their room at 150 s, and w has to turn b on at 260 s.
    EpisodeResult result =
        LogFolder.firstFit(
            logOf(
                "id,cpu\na,4\nb,4\n",
                "id,submit,duration,cpu,priority\nx,0,50,2,0\ny,70,500,2,1\nz,120,500,2,0\nw,160,10,1,0\n",
                "power.patience_s=100"));
    assertThat(result.score()).isEqualTo((100 + 30 + 30 + 100) / 4.0);
  }
}
