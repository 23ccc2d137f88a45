package org.clustergym.internal.scenario.batch;

import org.clustergym.internal.trace.Table;

/**
 * The moments at which a plan expects more room. To save time, Slurm takes the running jobs that
 * are due within a window as one step, and doubles the window at each step.
 */
final class EndSteps {
  private static final long FIRST_WINDOW_MICROS = 30 * Table.MICROS_PER_SECOND;

  /** Rises whenever the steps are worked out anew. */
  long version;

  private final NodePool pool;
  private final boolean aligned;

  // The windows double, so fewer than 64 of them cover any time.
  private final long[] firstMicros = new long[Long.SIZE];
  private final long[] lastMicros = new long[Long.SIZE];
  private int count;
  private long knownAtMicros = -1;
  private long knownAtChanges;

  /**
   * @param aligned whether all windows begin at the half minute after the first end, as in Slurm
   *     22.05. If not, each begins at its own first end
   */
  EndSteps(NodePool pool, boolean aligned) {
    this.pool = pool;
    this.aligned = aligned;
  }

  void update(long nowMicros) {
    if (nowMicros == knownAtMicros && pool.changes == knownAtChanges) {
      return;
    }
    knownAtMicros = nowMicros;
    knownAtChanges = pool.changes;
    version++;
    count = 0;
    long origin = 0;
    long window = FIRST_WINDOW_MICROS;
    for (long due = pool.firstDueAfter(-1); due != Long.MAX_VALUE; window *= 2) {
      // A job that is past its estimate is expected to end at any moment, but has not yet.
      long first = Math.max(nowMicros + 1, due);
      if (!aligned) {
        origin = first;
      } else if (count == 0) {
        origin = first - first % FIRST_WINDOW_MICROS + FIRST_WINDOW_MICROS;
      }
      if (first <= origin + window) {
        lastMicros[count] = Math.max(first, pool.lastDueBy(origin + window));
        firstMicros[count] = aligned ? lastMicros[count] : first;
        due = pool.firstDueAfter(lastMicros[count++]);
      }
    }
  }

  /** When a step is complete. */
  long micros(int step) {
    return lastMicros[step];
  }

  /** How many steps are complete at a moment. */
  int passedBy(long micros) {
    int passed = 0;
    while (passed < count && lastMicros[passed] <= micros) {
      passed++;
    }
    return passed;
  }

  /** The next moment to try after so many steps: the next step, or a reopening before it. */
  long next(int passed, long reopeningMicros) {
    return passed == count || reopeningMicros < firstMicros[passed]
        ? reopeningMicros
        : lastMicros[passed];
  }
}
