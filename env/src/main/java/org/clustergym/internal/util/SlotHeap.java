package org.clustergym.internal.util;

import java.util.Arrays;

/**
 * At most one event for each of a few slots, such as executors. Events of one time come out in the
 * order in which they were set. It is a tournament of packed keys, so a change takes no branch.
 */
public final class SlotHeap {
  private static final int SLOT_BITS = 10;
  private static final int ORDER_BITS = 17;

  public static final int MAX_SLOTS = 1 << SLOT_BITS;

  /** The time of no event. Every other must be earlier. */
  public static final long NEVER = Long.MAX_VALUE >>> (SLOT_BITS + ORDER_BITS);

  /** Each node holds the least key below it, and the root is at 1. */
  private final long[] keys;

  private final long[] sorted;
  private final int leaves;
  private int order;

  public SlotHeap(int slots) {
    leaves = Math.max(2, Integer.highestOneBit(2 * slots - 1));
    keys = new long[2 * leaves];
    sorted = new long[leaves];
    clear();
  }

  public void clear() {
    Arrays.fill(keys, Long.MAX_VALUE);
    order = 0;
  }

  public long firstTime() {
    return keys[1] >>> (SLOT_BITS + ORDER_BITS);
  }

  public int firstSlot() {
    return (int) keys[1] & (MAX_SLOTS - 1);
  }

  /** Replaces the slot's event. */
  public void set(int slot, long time) {
    if (order == 1 << ORDER_BITS) {
      renumber();
    }
    put(slot, (time << ORDER_BITS | order++) << SLOT_BITS | slot);
  }

  public void remove(int slot) {
    put(slot, Long.MAX_VALUE);
  }

  private void put(int slot, long key) {
    int node = leaves + slot;
    long rivals = Long.MAX_VALUE;
    for (; node > 1; node >>= 1) {
      keys[node] = least(rivals, key);
      rivals = least(rivals, keys[node ^ 1]);
    }
    // A new event is seldom the first. On that guess, the processor goes on before the key is
    // known.
    keys[1] = rivals;
    if (key < rivals) {
      keys[1] = key;
    }
  }

  private static long least(long a, long b) {
    return a + ((b - a) & ((b - a) >> 63));
  }

  private void renumber() {
    System.arraycopy(keys, leaves, sorted, 0, leaves);
    Arrays.sort(sorted);
    clear();
    for (int i = 0; i < leaves && sorted[i] != Long.MAX_VALUE; i++) {
      long key = sorted[i];
      set((int) key & (MAX_SLOTS - 1), key >>> (SLOT_BITS + ORDER_BITS));
    }
  }
}
