package org.clustergym.internal.scenario.batch;

import java.util.Arrays;

/** Which nodes of a pool are reserved for waiting jobs, and when. */
final class Timeline {
  /** Where each slot begins. The last has no end, and no reservation. */
  private long[] starts = new long[16];

  /** Whether a reservation ends where a slot begins. */
  private boolean[] reopens = new boolean[starts.length];

  /** By word and slot, the reserved nodes. */
  private final long[][] closed;

  private int slots;

  Timeline(int nodes) {
    closed = new long[NodeSets.words(nodes)][starts.length];
    clear();
  }

  void clear() {
    slots = 1;
    starts[0] = Long.MIN_VALUE;
    for (long[] word : closed) {
      word[0] = 0;
    }
  }

  private int slotAt(long micros) {
    int found = Arrays.binarySearch(starts, 0, slots, micros);
    return found >= 0 ? found : -found - 2;
  }

  /**
   * Takes out of a set the nodes that are reserved at any moment of a span. Once {@code enough} are
   * left in the first words, it takes out all the later ones.
   */
  void strike(long fromMicros, long toMicros, long[] nodes, int enough) {
    if (slots == 1) {
      return;
    }
    int first = slotAt(fromMicros);
    int kept = 0;
    for (int word = 0; word < nodes.length; word++) {
      long bits = kept >= enough ? 0 : nodes[word];
      long[] bySlot = closed[word];
      for (int slot = first; bits != 0 && slot < slots && starts[slot] < toMicros; slot++) {
        bits &= ~bySlot[slot];
      }
      nodes[word] = bits;
      kept += Long.bitCount(bits);
    }
  }

  void close(long fromMicros, long toMicros, int[] nodes, int count) {
    int first = split(fromMicros);
    int end = split(toMicros);
    reopens[end] = true;
    for (int i = 0; i < count; ) {
      int word = nodes[i] >> 6;
      long bits = 0;
      for (; i < count && nodes[i] >> 6 == word; i++) {
        bits |= 1L << nodes[i];
      }
      for (int slot = first; slot < end; slot++) {
        closed[word][slot] |= bits;
      }
    }
  }

  /** The slot that begins at a moment, which is made if there is none. */
  private int split(long micros) {
    int slot = slotAt(micros);
    if (starts[slot] == micros) {
      return slot;
    }
    if (slots == starts.length) {
      starts = Arrays.copyOf(starts, 2 * slots);
      reopens = Arrays.copyOf(reopens, 2 * slots);
      Arrays.setAll(closed, word -> Arrays.copyOf(closed[word], starts.length));
    }
    int moved = slots++ - slot;
    System.arraycopy(starts, slot, starts, slot + 1, moved);
    System.arraycopy(reopens, slot, reopens, slot + 1, moved);
    for (long[] word : closed) {
      System.arraycopy(word, slot, word, slot + 1, moved);
    }
    starts[slot + 1] = micros;
    reopens[slot + 1] = false;
    return slot + 1;
  }

  /** The first end of a reservation after a moment; Long.MAX_VALUE if there is none. */
  long nextReopening(long micros) {
    for (int slot = slotAt(micros) + 1; slot < slots; slot++) {
      if (reopens[slot]) {
        return starts[slot];
      }
    }
    return Long.MAX_VALUE;
  }
}
