package org.clustergym.internal.scenario.batch;

import java.util.List;
import java.util.stream.Stream;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.FastLog;
import org.clustergym.scenario.Features;
import org.clustergym.scenario.InputSet;

/**
 * Inputs for choosing a waiting job. Times and sizes are logarithms, as they span many powers of
 * ten.
 */
final class BatchFeatures implements Features {
  static final InputSet SET =
      new InputSet(
          "batch",
          List.of("running", "cluster"),
          spec -> List.of(),
          (spec, none) -> new BatchFeatures(spec));

  private static final List<String> SHARED =
      List.of("free", "queue_length", "queued_size", "backfilling", "next_end");
  private static final List<String> OF_ROW =
      List.of(
          "log_size",
          "size",
          "estimate",
          "predicted",
          "waited",
          "long_waited",
          "starts",
          "time_to_fit",
          "accuracy",
          "last_run",
          "repeats",
          "user_waiting",
          "left_free");

  private final Spec.Field[] job;
  private final Spec.Field[] cluster;
  private final Spec.Field runningSize;
  private final Spec.Field runningEnd;
  private final float[] shared = new float[SHARED.size()];
  private final float[] rows;

  /** What is free once each of the running jobs that are shown has ended. */
  private final float[] freeAfter;

  private BatchFeatures(Spec spec) {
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
    rows = new float[spec.machines() * OF_ROW.size()];
    freeAfter = new float[spec.part("running").shape().get(0)];
  }

  @Override
  public int read(Observation seen) {
    float free = cluster[0].of(seen, 0);
    shared[0] = 2 * free - 0.5f;
    shared[1] = FastLog.of(cluster[1].of(seen, 0)) / 2 - 1.5f;
    shared[2] = FastLog.of(cluster[2].of(seen, 0)) / 2 - 1;
    shared[3] = Math.min(1, cluster[3].of(seen, 0));
    shared[4] = time(runningEnd.of(seen, 0));
    int running = (int) Math.min(freeAfter.length, cluster[4].of(seen, 0));
    for (int row = 0; row < running; row++) {
      freeAfter[row] = (row == 0 ? free : freeAfter[row - 1]) + runningSize.of(seen, row);
    }
    for (int row = 0; row < seen.legalCount(); row++) {
      readJob(seen, row, free, running);
    }
    return seen.legalCount();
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
    int at = row * OF_ROW.size();
    rows[at++] = FastLog.of(256 * size) / 2 - 2;
    rows[at++] = 3 * size - 0.5f;
    rows[at++] = time(estimate);
    rows[at++] = time(predicted < estimate ? predicted : estimate);
    rows[at++] = time(waited);
    rows[at++] = FastLog.of(waited / 43_200);
    rows[at++] = starts ? 1 : -1;
    rows[at++] = starts ? 0 : FastLog.of(runningEnd.of(seen, ends)) / 8;
    rows[at++] = 2 * job[7].of(seen, row) - 1;
    rows[at++] = time(last);
    rows[at++] = job[8].of(seen, row);
    rows[at++] = FastLog.of(job[9].of(seen, row)) / 2 - 1;
    rows[at] = 2 * (free - size);
  }

  private static float time(float seconds) {
    return FastLog.of(seconds) / 3 - 3.5f;
  }

  @Override
  public List<String> sharedNames() {
    return SHARED;
  }

  @Override
  public List<String> rowNames() {
    return OF_ROW;
  }

  @Override
  public float[] shared() {
    return shared;
  }

  @Override
  public float[] rows() {
    return rows;
  }

  /** The jobs that may be picked fill the first rows. */
  @Override
  public int action(int row) {
    return row;
  }
}
