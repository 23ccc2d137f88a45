package org.clustergym.internal.scenario.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchTest {
  private static final int PROCESSORS = 8;
  private static final String HEADER =
      "JobID|User|Partition|Submit|Start|End|Timelimit|State|AllocTRES\n";

  @TempDir Path folder;

  private record Job(long submit, long run, long estimate, int size) {}

  private static List<Job> randomJobs(long seed) {
    Random random = new Random(seed);
    List<Job> jobs = new ArrayList<>();
    for (long at = 0; jobs.size() < 60; at += 10L * random.nextInt(4)) {
      jobs.add(
          new Job(
              at,
              10 + 10 * random.nextInt(9),
              10 + 10 * random.nextInt(12),
              1 + random.nextInt(PROCESSORS)));
    }
    return jobs;
  }

  private Env swf(List<Job> jobs, String... settings) {
    return new LogFolder(folder)
        .write(
            "log.swf",
            "; MaxProcs: "
                + PROCESSORS
                + "\n"
                + LogFolder.rows(
                    jobs.size(),
                    i ->
                        "%d %d 5 %d %d -1 -1 -1 %d -1 1 %d -1 -1 -1 -1 -1 -1"
                            .formatted(
                                i + 1,
                                jobs.get(i).submit,
                                jobs.get(i).run,
                                jobs.get(i).size,
                                jobs.get(i).estimate,
                                i % 3)))
        .newEnv("swf", "Batch-v0", settings);
  }

  private static List<Double> waits(Env env) {
    LogFolder.firstFit(env);
    List<Double> waits = new ArrayList<>();
    env.accounts().forEachWork(work -> waits.add(work.waitSeconds()));
    return waits;
  }

  /** Second by second, with a plan of the processors in use at each second ahead. */
  private static List<Double> slowWaits(List<Job> jobs, Comparator<Job> order, int reservations) {
    Map<Integer, Long> starts = new TreeMap<>();
    for (long now = 0; starts.size() < jobs.size(); now += 10) {
      long time = now;
      if (IntStream.range(0, jobs.size())
          .noneMatch(
              i ->
                  jobs.get(i).submit == time
                      || (starts.containsKey(i) && starts.get(i) + jobs.get(i).run == time))) {
        continue;
      }
      int[] planned = new int[10_000];
      int free = PROCESSORS;
      for (Map.Entry<Integer, Long> start : starts.entrySet()) {
        Job job = jobs.get(start.getKey());
        if (start.getValue() + job.run > now) {
          free -= job.size;
          plan(planned, 0, Math.max(1, start.getValue() + job.estimate - now), job);
        }
      }
      int blocked = 0;
      for (int i :
          IntStream.range(0, jobs.size())
              .filter(each -> jobs.get(each).submit <= time && !starts.containsKey(each))
              .boxed()
              .sorted(Comparator.comparing(jobs::get, order))
              .toList()) {
        Job job = jobs.get(i);
        int from =
            IntStream.range(0, planned.length)
                .filter(
                    at ->
                        IntStream.range(at, at + (int) job.estimate)
                            .allMatch(second -> planned[second] + job.size <= PROCESSORS))
                .findFirst()
                .orElseThrow();
        if (from == 0 && job.size <= free) {
          starts.put(i, now);
          free -= job.size;
          plan(planned, 0, job.estimate, job);
        } else if (reservations == 0) {
          break;
        } else if (blocked++ < reservations) {
          plan(planned, from, job.estimate, job);
        }
      }
    }
    return IntStream.range(0, jobs.size())
        .mapToObj(i -> (double) (starts.get(i) - jobs.get(i).submit))
        .toList();
  }

  private static void plan(int[] planned, int from, long seconds, Job job) {
    IntStream.range(from, from + (int) seconds).forEach(second -> planned[second] += job.size);
  }

  @ParameterizedTest
  @CsvSource({"none,0", "easy,1", "conservative,500"})
  void itAgreesWithASlowSimulator(String backfill, int reservations) {
    for (long seed = 0; seed < 4; seed++) {
      List<Job> jobs = randomJobs(seed);
      String rule = seed % 2 == 0 ? "fcfs" : "saf";
      assertThat(waits(swf(jobs, "batch.backfill=" + backfill, "observation.order=" + rule)))
          .isEqualTo(
              slowWaits(
                  jobs,
                  Comparator.comparingLong(job -> rule.equals("saf") ? job.estimate * job.size : 0),
                  reservations));
    }
  }

  @Test
  void anObservationDoesNotShowARunTimeBeforeTheJobHasEnded() {
    List<float[]> seen =
        Stream.of(500, 900)
            .map(
                run -> {
                  Env env = swf(List.of(new Job(0, run, 1000, 2), new Job(10, run, 1000, 2)));
                  env.step(0);
                  return env.observation().values().clone();
                })
            .toList();
    assertThat(seen.get(0)).isEqualTo(seen.get(1));
  }

  @Test
  void theMeasuresAreOfWholeJobsAndTheLeftOutAreCounted() {
    EpisodeResult result =
        LogFolder.firstFit(
            swf(
                List.of(
                    new Job(0, 100, 100, 8),
                    new Job(0, 5, 5, 4),
                    new Job(0, 0, 5, 1),
                    new Job(0, 9, 9, 9))));
    assertThat(result.score()).isEqualTo((1 + 10.5) / 2);
    assertThat(result.details())
        .containsAllEntriesOf(
            Map.of(
                "mean_wait_s",
                50.0,
                "max_wait_s",
                100.0,
                "utilisation",
                820.0 / 8 / 105,
                "unplaceable",
                1.0,
                "left_out_for_no_run_time",
                1.0));
  }

  private static String slurmJob(
      int id, String partition, int submit, int run, String limit, String tres) {
    return "%d|u|%s|%d|%3$d|%d|%s|COMPLETED|%s\n"
        .formatted(
            id, partition, 1_700_000_000 + submit, 1_700_000_000 + submit + run, limit, tres);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "machines.csv#id,cpu,memory,gpu,partition\\nn1,4,8000,0,all\\nn2,4,8000,1,all gpu",
        "sinfo.txt#NODELIST|PARTITION|CPUS|MEMORY|GRES\\nn[1-2]|all*|4|8000|(null)\\nn2|gpu|4|8000|gpu:a100:1(S:0)",
        "scontrol.txt#NodeName=n1 CPUTot=4\\n RealMemory=8000 Gres=(null) Partitions=all\\n\\nNodeName=n2 CPUTot=4 RealMemory=8000 Gres=gpu:1 Partitions=all,gpu"
      })
  void aJobTakesAllItsNodesAtOnceAndKeepsToItsPartition(String file, String nodes) {
    LogFolder log =
        new LogFolder(folder)
            .write(file, nodes.replace("\\n", "\n"))
            .write(
                "jobs.txt",
                HEADER
                    + slurmJob(1, "gpu", 0, 100, "02:00", "cpu=4,gres/gpu=1,node=1")
                    + slurmJob(2, "all", 1, 50, "01:00", "cpu=6,node=2")
                    + slurmJob(3, "gpu", 2, 10, "UNLIMITED", "cpu=3,node=1"));
    assertThat(waits(log.newEnv("sacct", "Batch-v0"))).containsExactly(0.0, 99.0, 148.0);
    assertThat(waits(log.newEnv("sacct", "Batch-v0", "cluster.add=gpu=+1")))
        .containsExactly(0.0, 0.0, 49.0);
    assertThatThrownBy(() -> log.newEnv("sacct", "Custom-v0"))
        .hasMessageContaining("evaluate Batch-v0");
  }

  @Test
  void aReservationOfSlurmsClosesTheWholeNode() {
    LogFolder log =
        new LogFolder(folder)
            .write("machines.csv", "id,cpu\nn1,8\n")
            .write(
                "jobs.txt",
                HEADER
                    + slurmJob(1, "p", 0, 60, "01:00", "cpu=4")
                    + slurmJob(2, "p", 1, 60, "01:00", "cpu=6")
                    + slurmJob(3, "p", 2, 60, "05:00", "cpu=2"));
    assertThat(waits(log.newEnv("sacct", "Batch-v0"))).containsExactly(0.0, 59.0, 0.0);
    assertThat(waits(log.newEnv("sacct", "Batch-v0", "batch.backfill=conservative")))
        .containsExactly(0.0, 59.0, 58.0);
  }

  @Test
  void syntheticJobsHaveTheModelsShareOfSerialJobsAndInexactEstimates() {
    Jobs jobs = new Jobs(20_000);
    Lublin.fill(jobs, 256, 1, 0);
    assertThat(Arrays.stream(jobs.processors).filter(size -> size == 1).count() / 20_000.0)
        .isCloseTo(0.244, within(0.01));
    assertThat(IntStream.range(0, jobs.count()))
        .allMatch(job -> jobs.estimate[job] >= jobs.run[job])
        .anyMatch(job -> jobs.estimate[job] > 5 * jobs.run[job]);
    assertThat(jobs.submit).isSorted();
  }
}
