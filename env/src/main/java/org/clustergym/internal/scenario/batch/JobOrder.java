package org.clustergym.internal.scenario.batch;

import java.util.function.IntToDoubleFunction;
import org.clustergym.internal.util.RadixSort;
import org.clustergym.scenario.StateCopy;

/** Sorts jobs by a value. It keeps its buffers, so a warm one allocates nothing. */
final class JobOrder implements StateCopy.Fixed {
  private final RadixSort sorter = new RadixSort();

  // By position in the list that is being sorted.
  private long[] keys = {};
  private int[] positions = {};

  /** Sorts the first so many, with the least value first. Ties keep their order. */
  void sort(int[] jobs, int count, IntToDoubleFunction value) {
    if (keys.length < count) {
      keys = new long[jobs.length];
      positions = new int[jobs.length];
    }
    for (int i = 0; i < count; i++) {
      // Adding 0 makes both zeros the same. The key is a long in the doubles' order.
      long bits = Double.doubleToLongBits(value.applyAsDouble(jobs[i]) + 0.0);
      keys[i] = bits ^ (bits >> 63 >>> 1);
      positions[i] = i;
    }
    sorter.sort(positions, count, keys);
    for (int i = 0; i < count; i++) {
      positions[i] = jobs[positions[i]];
    }
    System.arraycopy(positions, 0, jobs, 0, count);
  }
}
