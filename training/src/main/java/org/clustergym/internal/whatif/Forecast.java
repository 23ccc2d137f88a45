package org.clustergym.internal.whatif;

import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.evaluation.Estimate;
import org.jspecify.annotations.Nullable;

/**
 * When the jobs that were pending at the export are expected to start.
 *
 * @param exportSeconds from the first submission
 * @param firstSubmitS in Unix time; null if the log has no dates
 */
record Forecast(
    LoggedJobs jobs, Played played, double exportSeconds, @Nullable Double firstSubmitS) {
  List<Answer.Pending> pending() {
    return jobs.rows().filter(jobs.pending::get).mapToObj(this::of).toList();
  }

  private Answer.Pending of(int row) {
    Estimate startIn =
        played.unstarted().get(row) || Double.isNaN(played.waitSeconds(row)) ? null : startIn(row);
    return new Answer.Pending(
        jobs.id[row],
        jobs.partition[row],
        jobs.user[row],
        jobs.submitSeconds[row],
        startIn,
        startIn == null || firstSubmitS == null
            ? null
            : Instant.ofEpochSecond(Math.round(firstSubmitS + exportSeconds + startIn.value()))
                .toString());
  }

  /** The job was still waiting at the export, whatever a replay did with it before. */
  private Estimate startIn(int row) {
    double waited = exportSeconds - jobs.submitSeconds[row];
    Estimate left =
        Noise.ofOneRun(
            Math.max(0, played.waitSeconds(row) - waited),
            IntStream.range(0, played.waits().size())
                .mapToDouble(replay -> Math.max(0, played.waitSeconds(replay, row) - waited))
                .toArray());
    return left.low() == null
        ? left
        : new Estimate(left.value(), Math.max(0, left.low()), left.high());
  }
}
