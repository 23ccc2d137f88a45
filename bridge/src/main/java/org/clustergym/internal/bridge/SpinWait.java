package org.clustergym.internal.bridge;

/**
 * Lets one thread wait briefly without sleeping, since waking a core takes longer than a step. It
 * yields as it spins, so it never starves a thread that has work.
 *
 * <p>Beside a busy process, a yield gives away a whole time slice, where a sleeping thread would be
 * woken at once. After such a loss it does not spin for a while.
 */
final class SpinWait {
  private static final long SPIN_NANOS = 300_000;
  private static final long LOST_SLICE_NANOS = 1_000_000;
  private static final int PAUSE_FACTOR = 20;
  private static final long LONGEST_PAUSE_NANOS = 2_000_000_000;

  private long pausedUntilNanos = System.nanoTime();

  /** Yields once. Returns false instead if a wait that began at this time should now sleep. */
  @SuppressWarnings("ThreadPriorityCheck")
  boolean spin(long sinceNanos) {
    long now = System.nanoTime();
    if (now - sinceNanos > SPIN_NANOS || now - pausedUntilNanos < 0) {
      return false;
    }
    Thread.yield();
    long lost = System.nanoTime() - now;
    if (lost > LOST_SLICE_NANOS) {
      pausedUntilNanos = now + Math.min(PAUSE_FACTOR * lost, LONGEST_PAUSE_NANOS);
    }
    return true;
  }
}
