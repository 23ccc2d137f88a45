package org.clustergym.internal.scenario.batch;

/** Sets of a pool's nodes, 64 to a word. Unlike a BitSet, each keeps its length and its array. */
final class NodeSets {
  private NodeSets() {}

  static int words(int nodes) {
    return (nodes + 63) >> 6;
  }

  static boolean has(long[] set, int node) {
    return (set[node >> 6] >>> node & 1) != 0;
  }

  static void add(long[] set, int node) {
    set[node >> 6] |= 1L << node;
  }

  static void remove(long[] set, int node) {
    set[node >> 6] &= ~(1L << node);
  }

  static void copy(long[] from, long[] to) {
    System.arraycopy(from, 0, to, 0, to.length);
  }

  static void addAll(long[] set, long[] others) {
    for (int word = 0; word < set.length; word++) {
      set[word] |= others[word];
    }
  }

  static void retainAll(long[] set, long[] others) {
    for (int word = 0; word < set.length; word++) {
      set[word] &= others[word];
    }
  }

  static void removeAll(long[] set, long[] others) {
    for (int word = 0; word < set.length; word++) {
      set[word] &= ~others[word];
    }
  }

  /** The first node of the set from this one on, or -1. */
  static int next(long[] set, int from) {
    for (int word = from >> 6; word < set.length; word++) {
      long bits = word == from >> 6 ? set[word] & -1L << from : set[word];
      if (bits != 0) {
        return word << 6 | Long.numberOfTrailingZeros(bits);
      }
    }
    return -1;
  }
}
