package org.clustergym.internal.scenario.batch;

import java.util.List;
import org.clustergym.env.Expression;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.RowValues;
import org.clustergym.env.Spec;

/**
 * Inputs for choosing a waiting job. Times and sizes are logarithms, as they span many powers of
 * ten.
 */
final class BatchFeatures extends Features {
  static final InputSet SET =
      InputSet.of("batch", List.of("running", "cluster"), BatchFeatures::new);

  private final RowValues secondsToFit = scratch();
  private final Spec.Field jobSize;
  private final Spec.Field jobStarts;
  private final Spec.Field clusterFree;
  private final Spec.Field clusterRunning;
  private final Spec.Field runningSize;
  private final Spec.Field runningEnd;

  /** What is free once each of the running jobs that are shown has ended. */
  private final float[] freeAfter;

  private BatchFeatures(Spec spec) {
    super(spec);
    jobSize = spec.field("jobs", "size");
    jobStarts = spec.field("jobs", "starts");
    clusterFree = spec.field("cluster", "free");
    clusterRunning = spec.field("cluster", "running");
    runningSize = spec.field("running", "size");
    runningEnd = spec.field("running", "expected_end_s");
    freeAfter = new float[spec.part("running").shape().get(0)];

    Expression free = observed("cluster", "free");
    shared("free", "The share of the processors that is free.", free.times(2).minus(0.5f));
    shared(
        "queue_length",
        "The logarithm of how many jobs wait.",
        observed("cluster", "waiting").log().times(0.5f).minus(1.5f));
    shared(
        "queued_size",
        "The logarithm of the processors that they ask for.",
        observed("cluster", "waiting_size").log().times(0.5f).minus(1));
    shared(
        "backfilling",
        "1 once a job has a reservation in this pass.",
        observed("cluster", "reservations").min(1));
    shared(
        "next_end",
        "The logarithm of the time until a running job is expected to end.",
        time(observed("running", "expected_end_s")));

    Expression size = observed("jobs", "size");
    Expression estimate = observed("jobs", "estimate_s");
    Expression waited = observed("jobs", "waited_s");
    Expression known = observed("jobs", "user_ended").above(0);
    Expression fallback = estimate.times(known.times(-1).plus(1));
    Expression last = observed("jobs", "user_last_run_s").times(known).plus(fallback);
    Expression second = observed("jobs", "user_second_run_s").times(known).plus(fallback);
    column(
        "log_size",
        "The logarithm of the job's share of the cluster.",
        size.times(256).log().times(0.5f).minus(2));
    column("size", "That share itself.", size.times(3).minus(0.5f));
    column("estimate", "The logarithm of its time limit.", time(estimate));
    column(
        "predicted",
        "The logarithm of the mean of its user's last two run times, or of its limit if less.",
        time(last.plus(second).times(0.5f).min(estimate)));
    column("waited", "The logarithm of its wait.", time(waited));
    column(
        "long_waited", "Its wait in half days, on a logarithmic scale.", waited.over(43_200).log());
    column(
        "starts",
        "1 if it would start at once, else -1.",
        observed("jobs", "starts").times(2).minus(1));
    column(
        "time_to_fit",
        "The logarithm of the time until enough running jobs are expected to end for it; 0 if it starts.",
        secondsToFit.log().times(0.125f));
    column(
        "accuracy",
        "How much of their limits its user's jobs have used.",
        observed("jobs", "user_accuracy").times(2).minus(1));
    column("last_run", "The logarithm of its user's last run time.", time(last));
    column(
        "repeats", "1 if that job had the same size and limit.", observed("jobs", "user_repeats"));
    column(
        "user_waiting",
        "The logarithm of how many of its user's jobs wait.",
        observed("jobs", "user_waiting").log().times(0.5f).minus(1));
    column(
        "left_free",
        "The share of the processors that it would leave free.",
        free.minus(size).times(2));
  }

  private static Expression time(Expression seconds) {
    return seconds.log().over(3).minus(3.5f);
  }

  @Override
  public boolean isStateless() {
    return true;
  }

  @Override
  public List<String> unread() {
    return List.of("user_fair_share");
  }

  @Override
  protected void write(Observation seen) {
    int running = (int) Math.min(freeAfter.length, clusterRunning.of(seen, 0));
    float free = clusterFree.of(seen, 0);
    for (int row = 0; row < running; row++) {
      free += runningSize.of(seen, row);
      freeAfter[row] = free;
    }
    for (int row = 0; row < rows(); row++) {
      boolean starts = jobStarts.of(seen, action(row)) > 0;
      float size = jobSize.of(seen, action(row));
      int ends = 0;
      while (!starts && ends < running - 1 && freeAfter[ends] < size - 1e-6f) {
        ends++;
      }
      secondsToFit.set(row, starts ? 0 : runningEnd.of(seen, ends));
    }
  }
}
