package org.clustergym.internal.scenario.dag;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.Column;
import org.clustergym.scenario.FastLog;

/** Inputs for choosing a stage and a number of executors, and a row for choosing nothing. */
final class DagFeatures extends Features {
  static final InputSet SET = InputSet.of("dag", List.of(), DagFeatures::new);

  private final Column inJobs =
      shared("jobs", "The logarithm of how many jobs are in the cluster.");
  private final Column inEvenShare =
      shared("even_share", "Each job's share of the cluster, if all had the same.");
  private final Column inGroup = shared("group", "The logarithm of the executors in hand.");
  private final Column inWorkLeft =
      shared("work_left", "The logarithm of the work left for each executor.");

  private final Column inNothing =
      column("nothing", "Marks the row that gives the executors nothing.");
  private final Column inOwn =
      column("own", "Whether the executors have just worked for this job.");
  private final Column inRunnable =
      column("runnable", "Whether the stage's parents have finished.");
  private final Column inJobWork = column("job_work", "The logarithm of the job's work left.");
  private final Column inJobRank =
      column("job_rank", "The logarithm of how many jobs have less work left.");
  private final Column inKept = column("kept", "The logarithm of the executors that the job has.");
  private final Column inAfter = column("after", "How many it would have.");
  private final Column inLogAfter = column("log_after", "The logarithm of that number.");
  private final Column inTakesGroup =
      column("takes_group", "The share of the executors in hand that this choice takes.");
  private final Column inJobTimeAfter =
      column("job_time_after", "The logarithm of the job's work left for each of its executors.");
  private final Column inStageTime =
      column("stage_time", "The logarithm of the time that the stage would take.");
  private final Column inTasksEach =
      column("tasks_each", "The logarithm of the stage's tasks for each of its executors.");
  private final Column inCritical =
      column(
          "critical", "The stage's heaviest path, over the heaviest of its job's offered stages.");

  private final Spec spec;
  private final Spec.Field[] choice;
  private final Spec.Field[] stage;
  private final Spec.Field[] job;
  private final Spec.Field[] cluster;

  // By job: how many have less work left, and its heaviest offered path.
  private final int[] rank;
  private final float[] heaviest;
  private final long[] byWork;

  private DagFeatures(Spec spec) {
    super(spec.actions());
    this.spec = spec;
    choice = fields("choices", "stage", "executors");
    stage = fields("stages", "job", "tasks_left", "task_s", "working", "runnable", "path_s");
    job = fields("jobs", "present", "own", "executors", "work_left_s");
    cluster = fields("cluster", "executors", "unallocated", "jobs");

    rank = new int[spec.part("jobs").shape().get(0)];
    heaviest = new float[rank.length];
    byWork = new long[rank.length];
  }

  private Spec.Field[] fields(String part, String... columns) {
    return Stream.of(columns).map(column -> spec.field(part, column)).toArray(Spec.Field[]::new);
  }

  @Override
  protected void write(Observation seen) {
    float work = 0;
    int jobs = 0;
    for (; jobs < rank.length && job[0].of(seen, jobs) > 0; jobs++) {
      work += job[3].of(seen, jobs);
      heaviest[jobs] = 1e-6f;
      // The bits of a float that is not negative sort as it does.
      byWork[jobs] = (long) Float.floatToRawIntBits(job[3].of(seen, jobs)) << 32 | jobs;
    }
    Arrays.sort(byWork, 0, jobs);
    for (int i = 0; i < jobs; i++) {
      rank[(int) byWork[i]] = i;
    }
    float executors = cluster[0].of(seen, 0);
    inJobs.set(0, FastLog.of(cluster[2].of(seen, 0)) - 2.5f);
    inEvenShare.set(0, 3 / Math.max(1, cluster[2].of(seen, 0)) - 0.5f);
    inGroup.set(0, FastLog.of(cluster[1].of(seen, 0)) / 2 - 1.2f);
    inWorkLeft.set(0, FastLog.of(work / executors) / 2 - 2.5f);
    int count = seen.legalCount();
    for (int row = 0; row < count; row++) {
      int of = (int) choice[0].of(seen, row);
      int itsJob = (int) stage[0].of(seen, of);
      heaviest[itsJob] = Math.max(heaviest[itsJob], stage[5].of(seen, of));
    }
    for (int row = 0; row < count; row++) {
      readChoice(seen, add(row));
    }
    if (spec.defers()) {
      inNothing.set(addZeros(spec.rows()), 2);
    }
  }

  private void readChoice(Observation seen, int row) {
    int of = (int) choice[0].of(seen, row);
    int itsJob = (int) stage[0].of(seen, of);
    float given = choice[1].of(seen, row);
    float kept = job[2].of(seen, itsJob);
    float work = job[3].of(seen, itsJob);
    float tasksEach = stage[1].of(seen, of) / (given + stage[3].of(seen, of));

    inNothing.set(row, 0);
    inOwn.set(row, 2 * job[1].of(seen, itsJob) - 0.5f);
    inRunnable.set(row, 2 * stage[4].of(seen, of) - 1);
    inJobWork.set(row, FastLog.of(work) / 1.5f - 5);
    inJobRank.set(row, FastLog.of(rank[itsJob]) - 1.5f);
    inKept.set(row, FastLog.of(kept) / 1.5f - 1);
    inAfter.set(row, (kept + given) / 10 - 1);
    inLogAfter.set(row, FastLog.of(kept + given) - 3);
    inTakesGroup.set(row, 2 * given / cluster[1].of(seen, 0) - 1);
    inJobTimeAfter.set(row, FastLog.of(work / (kept + given)) / 2 - 2.5f);
    inStageTime.set(row, FastLog.of(tasksEach * stage[2].of(seen, of)) / 2 - 1.5f);
    inTasksEach.set(row, FastLog.of(tasksEach) / 2 - 2);
    inCritical.set(row, 2 * stage[5].of(seen, of) / heaviest[itsJob] - 1.3f);
  }

  @Override
  public boolean defers() {
    return spec.defers();
  }
}
