package org.clustergym.internal.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.clustergym.testing.LogFolder.firstFit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.clustergym.env.Env;
import org.clustergym.env.Observation;
import org.clustergym.env.Scenario;
import org.clustergym.testing.Inside;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Skipping quiet heartbeats against playing every one. */
class HeartbeatsTest {
  @TempDir Path folder;

  /** Every offer with its time, its nodes and its columns, and then the outcome. */
  private static List<String> play(Scenario scenario, int calmIntervals, long seed) {
    Env env =
        new Scenario(
                scenario.id(), scenario.config(), new YarnSource(scenario.config(), calmIntervals))
            .newEnv("train");
    Random random = new Random(seed);
    List<String> seen = new ArrayList<>();
    for (Observation now = env.reset(seed);
        !env.done();
        env.step(random.nextInt(5) == 0 ? env.spec().rows() : now.nextLegal(0))) {
      seen.add(
          env.nowMicros()
              + " "
              + Inside.simulator(env).offered()
              + Arrays.toString(now.actionMask())
              + Arrays.toString(now.values()));
    }
    // Energy is added up in other pieces, which moves its last digits.
    seen.add(
        env.accounts().outcome().toString().replaceAll("(kWh,[^\\]]*]=\\d+\\.\\d{9})\\d+", "$1"));
    return seen;
  }

  @ParameterizedTest
  @CsvSource({"0,2,1,30", "3,1,1,30", "20,3,0.7,5", "60,2,1,-1", "200,11,1.3,0"})
  void theResultIsTheSame(
      double faultsPerHour, int phases, double heartbeatSeconds, double timeoutSeconds) {
    Random random = new Random(phases);
    String job =
        "{\"job.start.ms\": %d, \"job.queue.name\": \"q%d\", \"job.tasks\": [{\"count\": %d, \"duration.ms\": %d, \"container.memory-mb\": %d}, {\"duration.ms\": 9000, \"container.type\": \"reduce\"}]}";
    new LogFolder(folder)
        .write(
            "jobs.json",
            LogFolder.rows(
                60,
                i ->
                    job.formatted(
                        500 * random.nextInt(30_000),
                        i % 3,
                        1 + random.nextInt(12),
                        random.nextInt(200_000),
                        1024 << random.nextInt(4))))
        .importAs("yarn-sls", "heartbeats");
    Scenario scenario =
        Scenario.load(
            "YarnQueues-v0",
            Map.of(
                "workload.trace",
                "heartbeats",
                "cluster.machines",
                5,
                "episode.jobs",
                12,
                "episode.horizon_s",
                5000,
                "faults.per_node_hour",
                faultsPerHour,
                "faults.mean_duration_s",
                25,
                "yarn.expiry_s",
                12,
                "yarn.heartbeat_phases",
                phases,
                "yarn.heartbeat_s",
                heartbeatSeconds,
                "yarn.overcommit_timeout_s",
                timeoutSeconds));
    for (int episode = 0; episode < 25; episode++) {

      List<String> plain = play(scenario, Heartbeats.NEVER_SKIP, episode);
      assertThat(play(scenario, 1, episode)).isEqualTo(plain);
      assertThat(play(scenario, Heartbeats.CALM_INTERVALS, episode)).isEqualTo(plain);
    }
  }

  @Test
  void aDecadeOfWaitingAndRunningIsPassedOver() {
    String job =
        "{\"job.start.ms\": %d, \"job.tasks\": [{\"count\": 2, \"duration.ms\": 1e11, \"container.memory-mb\": 8192}]}";
    Env env =
        new LogFolder(folder)
            .write("jobs.json", job.formatted(0) + job.formatted(300_000_000_000L))
            .newEnv("yarn-sls", "YarnQueues-v0", "cluster.machines=1", "faults.per_node_hour=0");
    assertThat(firstFit(env).score()).isEqualTo(2e8 + 1);
  }

  @Test
  void faultsGoOnPastTheHorizon() {
    Env env = Scenario.load("YarnQueues-v0", Map.of("episode.horizon_s", 100)).newEnv("train");
    env.reset(0);
    Fault.Series fault = Inside.part(env, Yarn.class).plan.faults();
    for (int i = 0; i < 3200; i++) {
      fault.advance();
    }
    // At 32 an hour.
    assertThat(fault.micros / 3.6e9).isCloseTo(100, within(6.0));
  }
}
