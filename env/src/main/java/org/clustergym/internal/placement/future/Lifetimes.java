package org.clustergym.internal.placement.future;

import java.util.Arrays;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Search;

/**
 * How long tasks of each kind have been seen to run. Draws follow the Kaplan-Meier estimate: a task
 * that has not ended passes its share on to those that have run for longer.
 */
final class Lifetimes {
  // An entry is a kind, a time and a last bit that is 1 if the task had not ended, so that a sort
  // puts each kind's tasks in order of time.
  private static final int KIND_SHIFT = 46;
  private static final long MOST_MICROS = (1L << (KIND_SHIFT - 1)) - 1;

  private long[] entries = new long[256];

  /** For each entry, where those of its kind end. */
  private int[] ends = {};

  private int size;

  void clear() {
    size = 0;
  }

  /** Only the lowest 18 bits of a kind count. */
  void add(long kind, long ranMicros, boolean ended) {
    entries = size < entries.length ? entries : Arrays.copyOf(entries, 2 * size);
    entries[size++] = entry(kind, ranMicros) - (ended ? 1 : 0);
  }

  private static long entry(long kind, long micros) {
    return kind << KIND_SHIFT | Math.min(micros, MOST_MICROS) << 1 | 1;
  }

  void seal() {
    Arrays.sort(entries, 0, size);
    ends = ends.length < size ? new int[entries.length] : ends;
    for (int at = size - 1; at >= 0; at--) {
      ends[at] = at + 1 < size && sameKind(entries[at], entries[at + 1]) ? ends[at + 1] : at + 1;
    }
  }

  private static boolean sameKind(long entry, long other) {
    return (entry ^ other) >>> KIND_SHIFT == 0;
  }

  /**
   * A duration for a task that has run for so long. If it outlasts all that were seen of its kind,
   * this is instead the complement, {@code ~micros}, of a time that it outlasts.
   */
  long draw(long kind, long ranMicros, Rng rng) {
    long entry = entry(kind, ranMicros);
    while ((entry & 1) == 1) {
      int longer = firstAbove(entry);
      if (longer == size || !sameKind(entry, entries[longer])) {
        return ~(entry >> 1 & MOST_MICROS);
      }
      entry = entries[longer + rng.nextInt(ends[longer] - longer)];
    }
    return entry >> 1 & MOST_MICROS;
  }

  private int firstAbove(long entry) {
    return Search.first(size, at -> entries[at] > entry);
  }
}
