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

  private final int leaves;
  private int order;

  public SlotHeap(int slots) {
    leaves = Math.max(2, Integer.highestOneBit(2 * slots - 1));
    keys = new long[2 * leaves];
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
    keys[node] = key;
    for (; node > 1; node >>= 1) {
      long lead = keys[node ^ 1] - key;
      key += lead & (lead >> 63);
      keys[node >> 1] = key;
    }
  }

  private void renumber() {
    long[] events =
        Arrays.stream(keys, leaves, keys.length)
            .filter(key -> key != Long.MAX_VALUE)
            .sorted()
            .toArray();
    clear();
    for (long key : events) {
      set((int) key & (MAX_SLOTS - 1), key >>> (SLOT_BITS + ORDER_BITS));
    }
  }
}
