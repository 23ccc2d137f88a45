package org.clustergym.internal.scenario.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.Snapshot;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.SlurmFolder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random logs: against a slow simulator, and each quick way to play against the plain one. */
class NodePassesTest {
  private static final int CPUS = 4;
  private static final int JOBS = 150;

  @TempDir Path folder;

  private static final class Job {
    long submit;
    long run;
    long limit;
    int user;
    int cpusEach;
    int nodes;
    long start = -1;
    int[] on = {};

    boolean runsAt(long now) {
      return start >= 0 && start + run > now;
    }
  }

  /** Some jobs are copies of the one before, and some outlast their limit. */
  private static List<Job> randomJobs(Random random, int nodes) {
    List<Job> jobs = new ArrayList<>();
    for (int i = 0; i < JOBS; i++) {
      Job job = new Job();
      Job last = i == 0 ? job : jobs.get(i - 1);
      boolean copy = i > 0 && random.nextInt(3) == 0;
      job.submit = last.submit + (copy ? 0 : 10L * random.nextInt(4));
      job.limit = copy ? last.limit : 60L << random.nextInt(4);
      job.run = 10 + 10L * random.nextInt((int) job.limit / 9);
      job.user = copy ? last.user : random.nextInt(3);
      job.cpusEach = copy ? last.cpusEach : 1 + random.nextInt(CPUS);
      job.nodes = copy ? last.nodes : random.nextBoolean() ? 1 : 1 + random.nextInt(nodes / 2);
      jobs.add(job);
    }
    return jobs;
  }

  /** One partition, with a limit on each user's CPUs. Everything is worked out anew each time. */
  private static final class Slow {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Reservation(Job job, long from, int[] on) {}

    private final List<Job> jobs;
    private final int nodes;
    private final String backfill;
    private final List<Reservation> reservations = new ArrayList<>();
    private long now;

    Slow(List<Job> jobs, int nodes, String backfill) {
      this.jobs = jobs;
      this.nodes = nodes;
      this.backfill = backfill;
      jobs.forEach(job -> job.start = -1);
    }

    List<Integer> waits(Comparator<Job> order, int mostCpus) {
      for (; jobs.stream().anyMatch(job -> job.start < 0); now += 10) {
        if (jobs.stream()
            .anyMatch(job -> job.submit == now || (job.start >= 0 && job.start + job.run == now))) {
          pass(order, mostCpus);
        }
      }
      return jobs.stream().map(job -> (int) (job.start - job.submit)).toList();
    }

    private void pass(Comparator<Job> order, int mostCpus) {
      reservations.clear();
      for (Job job :
          jobs.stream()
              .filter(each -> each.start < 0 && each.submit <= now)
              .sorted(order)
              .toList()) {
        if (jobs.stream()
                .filter(each -> each == job || (each.user == job.user && each.runsAt(now)))
                .mapToInt(each -> each.cpusEach * each.nodes)
                .sum()
            > mostCpus) {
          continue;
        }
        int[] on = first(job, node -> free(node, -1) >= job.cpusEach && isOpen(node, job, now));
        if (on.length == job.nodes) {
          job.start = now;
          job.on = on;
        } else if (backfill.equals("none")) {
          return;
        } else if (backfill.equals("conservative") || reservations.isEmpty()) {
          reserve(job);
        }
      }
    }

    private int[] first(Job job, IntPredicate takes) {
      return IntStream.range(0, nodes).filter(takes).limit(job.nodes).toArray();
    }

    private static boolean has(int[] on, int node) {
      return Arrays.stream(on).anyMatch(each -> each == node);
    }

    /** Once the jobs that are due by then have ended. */
    private int free(int node, long dueBy) {
      return CPUS
          - jobs.stream()
              .filter(job -> job.runsAt(now) && job.start + job.limit > dueBy && has(job.on, node))
              .mapToInt(job -> job.cpusEach)
              .sum();
    }

    private boolean isOpen(int node, Job job, long from) {
      return reservations.stream()
          .filter(each -> has(each.on, node) && each.from < from + job.limit)
          .allMatch(
              each ->
                  backfill.equals("easy")
                      ? free(node, each.from) >= each.job.cpusEach + job.cpusEach
                      : each.from + each.job.limit <= from);
    }

    private void reserve(Job job) {
      // Times are whole tens of seconds, so 1 stands for the moment just after now.
      long soonest = now + (backfill.equals("easy") ? 0 : 1);
      TreeSet<Long> dues = new TreeSet<>();
      jobs.stream()
          .filter(each -> each.runsAt(now))
          .forEach(each -> dues.add(Math.max(soonest, each.start + each.limit)));
      TreeSet<Long> moments = new TreeSet<>();
      reservations.forEach(each -> moments.add(each.from + each.job.limit));
      TreeSet<Long> steps = new TreeSet<>(List.of(-1L));
      for (long window = backfill.equals("easy") ? 0 : 30; !dues.isEmpty(); window *= 2) {
        long last = dues.headSet(dues.first() + window, true).last();
        moments.subSet(dues.first(), true, last, true).clear();
        dues.headSet(last, true).clear();
        moments.add(last);
        steps.add(last);
      }
      for (long from : moments) {
        long dueBy = steps.headSet(from, true).last();
        int[] on = first(job, node -> free(node, dueBy) >= job.cpusEach && isOpen(node, job, from));
        if (on.length == job.nodes) {
          reservations.add(new Reservation(job, from, on));
          return;
        }
      }
    }
  }

  private SlurmFolder site(List<Job> jobs, int nodes, List<String> partitions) {
    SlurmFolder site =
        new SlurmFolder(folder)
            .write(
                "machines.csv",
                "id,cpu,partition~"
                    + LogFolder.rows(
                        nodes, i -> "n%d,%d,%s".formatted(i, CPUS, i < nodes / 2 ? "p a" : "p b")))
            .write("qos.txt", "Name|MaxTRESPU~normal|cpu=" + nodes * CPUS * 3 / 4);
    for (Job job : jobs) {
      site.job(
          job.submit,
          job.run,
          "cpu=%d,node=%d".formatted(job.cpusEach * job.nodes, job.nodes),
          "user=u" + job.user,
          "minutes=" + job.limit / 60,
          "partition=" + partitions.get((job.user + job.nodes) % partitions.size()));
    }
    return site;
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 7, 70})
  void itAgreesWithASlowSimulator(int nodes) {
    List<Job> jobs = randomJobs(new Random(nodes), nodes).subList(0, 60);
    SlurmFolder site = site(jobs, nodes, List.of("p"));
    for (String backfill : List.of("none", "easy", "conservative")) {
      for (String rule : List.of("fcfs", "saf")) {
        Comparator<Job> order =
            Comparator.comparingLong(
                job -> rule.equals("saf") ? job.limit * job.cpusEach * job.nodes : 0);
        assertThat(site.waits("batch.backfill=" + backfill, "observation.rule=" + rule))
            .as(backfill + " " + rule)
            .isEqualTo(new Slow(jobs, nodes, backfill).waits(order, nodes * CPUS * 3 / 4));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a b", "a b p"})
  void aRulePicksAlikeAmongAllRowsAndAfterASnapshot(String partitions) {
    SlurmFolder site =
        site(randomJobs(new Random(1), 8), 8, List.of(partitions.split(" ", -1)))
            .write(
                "slurm.conf",
                "PriorityWeightAge=500 PriorityWeightFairshare=900 PriorityWeightJobSize=300~"
                    + "PriorityMaxAge=30 PriorityCalcPeriod=1 AccountingStorageEnforce=limits~"
                    + "SchedulerParameters=bf_max_job_test=12,bf_max_job_user=6~"
                    + "PartitionName=b PriorityTier=2")
            .write("event.txt", "NodeName|TimeStart|TimeEnd|State~n1|@200|@900|DRAIN")
            .write("reservation.txt", "Name|TimeStart|TimeEnd|NodeName~r|@700|@1500|n[5-7]");
    for (String backfill : List.of("none", "easy", "conservative", "site")) {
      for (String rule : List.of("site", "wfp3", "multifactor")) {
        String mode = "batch.backfill=" + backfill;
        List<Integer> quick = site.waits(mode, "observation.rule=" + rule);
        assertThat(site.waits(mode, "observation.rule=", "observation.order=" + rule))
            .as(backfill + " " + rule)
            .isEqualTo(quick);

        Env env = site.scenario(mode, "observation.rule=" + rule).newEnv("all");
        env.reset(0);
        IntStream.range(0, JOBS / 2).forEach(step -> env.step(0));
        Snapshot halfway = env.snapshot();
        for (int round = 0; round < 2; round++) {
          while (!env.done()) {
            env.step(0);
          }
          assertThat(SlurmFolder.waits(env)).isEqualTo(quick);
          env.restore(halfway);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"easy", "site"})
  void anEpisodeEndsEvenIfThePolicyAlwaysDefers(String backfill) {
    Env env =
        site(randomJobs(new Random(4), 4).subList(0, 20), 4, List.of("p"))
            .scenario("batch.backfill=" + backfill, "actions.defer=true", "episode.max_steps=5000")
            .newEnv("all");
    for (env.reset(0); !env.done(); ) {
      env.step(env.spec().rows());
    }
    assertThat(env.terminated()).isTrue();
    assertThat(env.illegalActions()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "easy", "conservative", "site"})
  void noPolicyBreaksALimit(String backfill) {
    List<Job> jobs = randomJobs(new Random(2), 8);
    Env env =
        site(jobs, 8, List.of("a", "b", "p"))
            .scenario("batch.backfill=" + backfill, "actions.defer=true")
            .newEnv("all");
    Random random = new Random(3);
    for (env.reset(0); !env.done(); ) {
      int rows = env.observation().legalCount();
      env.step(random.nextInt(10) == 0 ? env.spec().rows() : random.nextInt(rows));
    }
    List<Integer> waits = SlurmFolder.waits(env);
    IntStream.range(0, JOBS).forEach(i -> jobs.get(i).start = jobs.get(i).submit + waits.get(i));
    assertThat(
            jobs.stream()
                .mapToInt(
                    job ->
                        jobs.stream()
                            .filter(each -> each.user == job.user && each.start <= job.start)
                            .filter(each -> each.runsAt(job.start))
                            .mapToInt(each -> each.cpusEach * each.nodes)
                            .sum())
                .max())
        .hasValue(24);
  }
}
