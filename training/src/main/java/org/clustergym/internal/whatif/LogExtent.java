package org.clustergym.internal.whatif;

import java.util.stream.LongStream;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.RowReader;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.Table;

/**
 * How large a log is, as far as its store tells before any replay.
 *
 * @param rows above the row of any job, be it one that never ran
 * @param spanSeconds from the first submission to the last
 * @param jitterSeconds how late an arrival may be and still count as slightly moved
 * @param epochSeconds the Unix time from which a clock of its own counts, or 0
 */
record LogExtent(long jobs, int rows, double spanSeconds, double jitterSeconds, long epochSeconds) {
  private static final int SAMPLED_JOBS = 1000;
  private static final double JITTER_SHARE_OF_RUN = 0.05;

  /** The replays of a short log's case add up to about this many jobs, within the next bounds. */
  private static final long JOBS_REPLAYED = 125_000;

  static final int LEAST_REPLAYS = 5;
  private static final int MOST_REPLAYS = 32;

  /** A larger log is played only once, unless the user asks for more. */
  private static final long MOST_JOBS_MOVED = 250_000;

  static LogExtent of(String trace) {
    TraceStore store = TraceStore.open(Home.standard(), trace);
    long jobs = store.rows(Table.TASKS);
    RowReader tasks = store.newReader(Table.TASKS);
    long sampled = Math.min(jobs, SAMPLED_JOBS);
    long[] runs =
        LongStream.range(0, sampled)
            .map(i -> tasks.get(i * jobs / sampled)[CustomTask.DURATION])
            .sorted()
            .toArray();
    return new LogExtent(
        jobs,
        Math.toIntExact(jobs + store.rows(Table.PENDING_JOBS)),
        Table.seconds(tasks.get(jobs - 1)[Table.TIME] - tasks.get(0)[Table.TIME]),
        Math.min(
            Fidelity.LATENCY_SECONDS, JITTER_SHARE_OF_RUN * Table.seconds(runs[runs.length / 2])),
        store.epochSeconds());
  }

  /** A log with enough weeks gets its intervals from those, and needs one replay. */
  int usualReplays() {
    return spanSeconds >= (Noise.LEAST_WEEKS - 1) * Periods.WEEK_SECONDS ? 1 : affordableReplays();
  }

  int affordableReplays() {
    return jobs > MOST_JOBS_MOVED
        ? 1
        : (int) Math.max(LEAST_REPLAYS, Math.min(MOST_REPLAYS, JOBS_REPLAYED / jobs));
  }
}
