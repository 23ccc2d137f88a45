package org.clustergym.internal.scenario.batch;

import java.util.Map;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.batch.SlurmKey;
import org.clustergym.scenario.StateCopy;

/**
 * How jobs on nodes may overtake a blocked one.
 *
 * @param reservations the most jobs of one partition that get a reservation in a pass
 * @param intervalMicros the least time between two passes of the site's backfill scheduler
 * @param windowMicros how far ahead a reservation may begin
 * @param resolutionMicros what the times of a reservation are rounded down to
 * @param depth the most jobs that such a pass tries, in all and of one user or partition
 * @param perArray the most tasks of one array that get a reservation in it
 * @param oneQueue whether a blocked job holds back every partition, and takes a reservation of each
 */
record Backfill(
    Mode mode,
    long reservations,
    long intervalMicros,
    long windowMicros,
    long resolutionMicros,
    long depth,
    long perUser,
    long perPartition,
    long perArray,
    boolean oneQueue)
    implements StateCopy.Fixed {
  static final long ANY = Long.MAX_VALUE;

  enum Mode {
    EASY,
    NONE,
    CONSERVATIVE,
    /** Slurm's main scheduler at each event, and its backfill scheduler now and then. */
    SITE
  }

  /** One pass of this kind at each event, over the whole queue. */
  static Backfill of(Mode mode, int reservations, boolean oneQueue) {
    return new Backfill(
        mode,
        mode == Mode.CONSERVATIVE ? reservations : 1,
        ANY,
        ANY,
        1,
        ANY,
        ANY,
        ANY,
        ANY,
        oneQueue);
  }

  static Backfill ofSite(Map<String, String> config) {
    if (SlurmKey.SCHEDULER_TYPE.in(config).equals("sched/builtin")) {
      return new Backfill(Mode.SITE, 1, ANY, ANY, 1, ANY, ANY, ANY, ANY, false);
    }
    return new Backfill(
        Mode.SITE,
        ANY,
        SlurmKey.BACKFILL_INTERVAL.count(config) * Table.MICROS_PER_SECOND,
        SlurmKey.BACKFILL_WINDOW.count(config) * 60 * Table.MICROS_PER_SECOND,
        SlurmKey.BACKFILL_RESOLUTION.count(config) * Table.MICROS_PER_SECOND,
        SlurmKey.BACKFILL_DEPTH.count(config),
        anyIfZero(SlurmKey.BACKFILL_PER_USER.count(config)),
        anyIfZero(SlurmKey.BACKFILL_PER_PARTITION.count(config)),
        Math.max(1, SlurmKey.BACKFILL_PER_ARRAY.count(config)),
        false);
  }

  private static long anyIfZero(long count) {
    return count == 0 ? ANY : count;
  }

  boolean isSites() {
    return mode == Mode.SITE;
  }
}
