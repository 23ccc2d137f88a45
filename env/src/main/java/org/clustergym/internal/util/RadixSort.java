package org.clustergym.internal.util;

import java.util.Arrays;

/** A stable index sort in linear time. It keeps its buffers, so a warm one allocates nothing. */
public final class RadixSort {
  private static final int MAX_DIGIT_BITS = 10;

  /** Up to so many, an insertion sort is quicker than clearing the digits' counts. */
  private static final int FEW = 48;

  private final int[] starts = new int[(1 << MAX_DIGIT_BITS) + 1];
  private int[] spareOrder = new int[0];

  /** Sorts {@code order[0..count)} by ascending {@code keys[order[i]]}; ties keep their order. */
  public void sort(int[] order, int count, long[] keys) {
    if (count <= FEW) {
      insertionSort(order, count, keys);
      return;
    }
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    long previous = Long.MIN_VALUE;
    boolean sorted = true;
    for (int i = 0; i < count; i++) {
      long key = keys[order[i]];
      sorted &= key >= previous;
      previous = key;
      min = Math.min(min, key);
      max = Math.max(max, key);
    }
    if (sorted) {
      return;
    }
    if (spareOrder.length < count) {
      spareOrder = new int[order.length];
    }
    int bits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    int passes = (bits + MAX_DIGIT_BITS - 1) / MAX_DIGIT_BITS;
    int digitBits = (bits + passes - 1) / passes;
    int[] from = order;
    int[] to = spareOrder;
    for (int pass = 0; pass < passes; pass++) {
      distribute(from, to, count, keys, min, pass * digitBits, (1 << digitBits) - 1);
      int[] filled = to;
      to = from;
      from = filled;
    }
    System.arraycopy(from, 0, order, 0, count);
  }

  private static void insertionSort(int[] order, int count, long[] keys) {
    for (int next = 1; next < count; next++) {
      int index = order[next];
      int at = next;
      for (; at > 0 && keys[order[at - 1]] > keys[index]; at--) {
        order[at] = order[at - 1];
      }
      order[at] = index;
    }
  }

  private void distribute(
      int[] from, int[] to, int count, long[] keys, long min, int shift, int mask) {
    Arrays.fill(starts, 0, mask + 2, 0);
    for (int i = 0; i < count; i++) {
      starts[((int) ((keys[from[i]] - min) >>> shift) & mask) + 1]++;
    }
    for (int digit = 0; digit < mask; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (int i = 0; i < count; i++) {
      int index = from[i];
      to[starts[(int) ((keys[index] - min) >>> shift) & mask]++] = index;
    }
  }
}
