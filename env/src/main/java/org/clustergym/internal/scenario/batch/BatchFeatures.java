package org.clustergym.internal.scenario.batch;

import java.util.List;
import java.util.stream.Stream;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.Column;
import org.clustergym.scenario.FastLog;

/**
 * Inputs for choosing a waiting job. Times and sizes are logarithms, as they span many powers of
 * ten.
 */
final class BatchFeatures extends Features {
  static final InputSet SET =
      InputSet.of("batch", List.of("running", "cluster"), BatchFeatures::new);

  private final Column inFree = shared("free", "The share of the processors that is free.");
  private final Column inQueueLength =
      shared("queue_length", "The logarithm of how many jobs wait.");
  private final Column inQueuedSize =
      shared("queued_size", "The logarithm of the processors that they ask for.");
  private final Column inBackfilling =
      shared("backfilling", "1 once a job has a reservation in this pass.");
  private final Column inNextEnd =
      shared("next_end", "The logarithm of the time until a running job is expected to end.");

  private final Column inLogSize =
      column("log_size", "The logarithm of the job's share of the cluster.");
  private final Column inSize = column("size", "That share itself.");
  private final Column inEstimate = column("estimate", "The logarithm of its time limit.");
  private final Column inPredicted =
      column(
          "predicted",
          "The logarithm of the mean of its user's last two run times, or of its limit if less.");
  private final Column inWaited = column("waited", "The logarithm of its wait.");
  private final Column inLongWaited =
      column("long_waited", "Its wait in half days, on a logarithmic scale.");
  private final Column inStarts = column("starts", "1 if it would start at once, else -1.");
  private final Column inTimeToFit =
      column(
          "time_to_fit",
          "The logarithm of the time until enough running jobs are expected to end for it; 0 if it starts.");
  private final Column inAccuracy =
      column("accuracy", "How much of their limits its user's jobs have used.");
  private final Column inLastRun = column("last_run", "The logarithm of its user's last run time.");
  private final Column inRepeats = column("repeats", "1 if that job had the same size and limit.");
  private final Column inUserWaiting =
      column("user_waiting", "The logarithm of how many of its user's jobs wait.");
  private final Column inLeftFree =
      column("left_free", "The share of the processors that it would leave free.");

  private final Spec.Field[] job;
  private final Spec.Field[] cluster;
  private final Spec.Field runningSize;
  private final Spec.Field runningEnd;

  /** What is free once each of the running jobs that are shown has ended. */
  private final float[] freeAfter;

  private BatchFeatures(Spec spec) {
    super(spec.rows());
    job =
        Stream.of(
                "size",
                "estimate_s",
                "waited_s",
                "starts",
                "user_ended",
                "user_last_run_s",
                "user_second_run_s",
                "user_accuracy",
                "user_repeats",
                "user_waiting")
            .map(name -> spec.field("jobs", name))
            .toArray(Spec.Field[]::new);
    cluster =
        Stream.of("free", "waiting", "waiting_size", "reservations", "running")
            .map(name -> spec.field("cluster", name))
            .toArray(Spec.Field[]::new);
    runningSize = spec.field("running", "size");
    runningEnd = spec.field("running", "expected_end_s");

    freeAfter = new float[spec.part("running").shape().get(0)];
  }

  @Override
  protected void write(Observation seen) {
    float free = cluster[0].of(seen, 0);
    inFree.set(0, 2 * free - 0.5f);
    inQueueLength.set(0, FastLog.of(cluster[1].of(seen, 0)) / 2 - 1.5f);
    inQueuedSize.set(0, FastLog.of(cluster[2].of(seen, 0)) / 2 - 1);
    inBackfilling.set(0, Math.min(1, cluster[3].of(seen, 0)));
    inNextEnd.set(0, time(runningEnd.of(seen, 0)));
    int running = (int) Math.min(freeAfter.length, cluster[4].of(seen, 0));
    for (int row = 0; row < running; row++) {
      freeAfter[row] = (row == 0 ? free : freeAfter[row - 1]) + runningSize.of(seen, row);
    }
    for (int row = 0; row < seen.legalCount(); row++) {
      readJob(seen, add(row), free, running);
    }
  }

  private void readJob(Observation seen, int row, float free, int running) {
    float size = job[0].of(seen, row);
    float estimate = job[1].of(seen, row);
    float waited = job[2].of(seen, row);
    boolean starts = job[3].of(seen, row) > 0;
    boolean known = job[4].of(seen, row) > 0;
    float last = known ? job[5].of(seen, row) : estimate;
    float predicted = known ? (last + job[6].of(seen, row)) / 2 : estimate;
    int ends = 0;
    while (!starts && ends < running - 1 && freeAfter[ends] < size - 1e-6f) {
      ends++;
    }

    inLogSize.set(row, FastLog.of(256 * size) / 2 - 2);
    inSize.set(row, 3 * size - 0.5f);
    inEstimate.set(row, time(estimate));
    inPredicted.set(row, time(predicted < estimate ? predicted : estimate));
    inWaited.set(row, time(waited));
    inLongWaited.set(row, FastLog.of(waited / 43_200));
    inStarts.set(row, starts ? 1 : -1);
    inTimeToFit.set(row, starts ? 0 : FastLog.of(runningEnd.of(seen, ends)) / 8);
    inAccuracy.set(row, 2 * job[7].of(seen, row) - 1);
    inLastRun.set(row, time(last));
    inRepeats.set(row, job[8].of(seen, row));
    inUserWaiting.set(row, FastLog.of(job[9].of(seen, row)) / 2 - 1);
    inLeftFree.set(row, 2 * (free - size));
  }

  private static float time(float seconds) {
    return FastLog.of(seconds) / 3 - 3.5f;
  }
}
