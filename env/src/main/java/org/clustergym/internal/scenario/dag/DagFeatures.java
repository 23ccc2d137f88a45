package org.clustergym.internal.scenario.dag;

import java.util.Arrays;
import java.util.List;
import org.clustergym.env.Expression;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.RowValues;
import org.clustergym.env.Scalar;
import org.clustergym.env.Spec;

/** Inputs for choosing a stage and a number of executors, and a row for choosing nothing. */
final class DagFeatures extends Features {
  static final InputSet SET = InputSet.of("dag", List.of(), DagFeatures::new);

  private final Scalar allWork = new Scalar();
  private final RowValues job = scratch();
  private final RowValues jobRank = scratch();
  private final RowValues heaviestPath = scratch();
  private final Spec.Field choiceStage;
  private final Spec.Field stageJob;
  private final Spec.Field stagePath;
  private final Spec.Field jobPresent;
  private final Spec.Field jobWork;

  // By job: how many have less work left, and its heaviest offered path.
  private final int[] rank;
  private final float[] heaviest;
  private final long[] byWork;

  private DagFeatures(Spec spec) {
    super(spec);
    choiceStage = spec.field("choices", "stage");
    stageJob = spec.field("stages", "job");
    stagePath = spec.field("stages", "path_s");
    jobPresent = spec.field("jobs", "present");
    jobWork = spec.field("jobs", "work_left_s");
    rank = new int[spec.part("jobs").shape().get(0)];
    heaviest = new float[rank.length];
    byWork = new long[rank.length];

    Expression jobs = observed("cluster", "jobs");
    Expression group = observed("cluster", "unallocated");
    shared("jobs", "The logarithm of how many jobs are in the cluster.", jobs.log().minus(2.5f));
    shared(
        "even_share",
        "Each job's share of the cluster, if all had the same.",
        Expression.of(3).over(jobs.max(1)).minus(0.5f));
    shared("group", "The logarithm of the executors in hand.", halfLog(group).minus(1.2f));
    shared(
        "work_left",
        "The logarithm of the work left for each executor.",
        halfLog(allWork.over(observed("cluster", "executors"))).minus(2.5f));

    Expression stage = observed("choices", "stage");
    Expression given = observed("choices", "executors");
    Expression kept = Expression.of(spec.field("jobs", "executors"), job);
    Expression after = kept.plus(given);
    Expression work = Expression.of(jobWork, job);
    Expression tasksEach =
        Expression.of(spec.field("stages", "tasks_left"), stage)
            .over(given.plus(Expression.of(spec.field("stages", "working"), stage)));
    deferral("nothing", "Marks the row that gives the executors nothing.");
    column(
        "own",
        "Whether the executors have just worked for this job.",
        Expression.of(spec.field("jobs", "own"), job).times(2).minus(0.5f));
    column(
        "runnable",
        "Whether the stage's parents have finished.",
        Expression.of(spec.field("stages", "runnable"), stage).times(2).minus(1));
    column("job_work", "The logarithm of the job's work left.", work.log().over(1.5f).minus(5));
    column(
        "job_rank",
        "The logarithm of how many jobs have less work left.",
        jobRank.log().minus(1.5f));
    column(
        "kept", "The logarithm of the executors that the job has.", kept.log().over(1.5f).minus(1));
    column("after", "The executors that the job would have, in tens.", after.over(10).minus(1));
    column(
        "log_after",
        "The logarithm of the executors that the job would have.",
        after.log().minus(3));
    column(
        "takes_group",
        "The share of the executors in hand that this choice takes.",
        given.times(2).over(group).minus(1));
    column(
        "job_time_after",
        "The logarithm of the job's work left for each of its executors.",
        halfLog(work.over(after)).minus(2.5f));
    column(
        "stage_time",
        "The logarithm of the time that the stage would take.",
        halfLog(tasksEach.times(Expression.of(spec.field("stages", "task_s"), stage))).minus(1.5f));
    column(
        "tasks_each",
        "The logarithm of the stage's tasks for each of its executors.",
        halfLog(tasksEach).minus(2));
    column(
        "critical",
        "The stage's heaviest path, over the heaviest of its job's offered stages.",
        Expression.of(stagePath, stage).times(2).over(heaviestPath).minus(1.3f));
  }

  private static Expression halfLog(Expression value) {
    return value.log().times(0.5f);
  }

  @Override
  protected void write(Observation seen) {
    float work = 0;
    int jobs = 0;
    for (; jobs < rank.length && jobPresent.of(seen, jobs) > 0; jobs++) {
      work += jobWork.of(seen, jobs);
      heaviest[jobs] = 1e-6f;
      // The bits of a float that is not negative sort as it does.
      byWork[jobs] = (long) Float.floatToRawIntBits(jobWork.of(seen, jobs)) << 32 | jobs;
    }
    allWork.set(work);
    Arrays.sort(byWork, 0, jobs);
    for (int i = 0; i < jobs; i++) {
      rank[(int) byWork[i]] = i;
    }
    for (int row = 0; row < rows(); row++) {
      int stage = (int) choiceStage.of(seen, action(row));
      int itsJob = (int) stageJob.of(seen, stage);
      job.set(row, itsJob);
      heaviest[itsJob] = Math.max(heaviest[itsJob], stagePath.of(seen, stage));
    }
    for (int row = 0; row < rows(); row++) {
      jobRank.set(row, rank[(int) job.get(row)]);
      heaviestPath.set(row, heaviest[(int) job.get(row)]);
    }
  }
}
