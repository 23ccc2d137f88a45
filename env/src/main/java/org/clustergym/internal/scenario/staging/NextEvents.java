package org.clustergym.internal.scenario.staging;

import java.util.Arrays;

/**
 * Each node's next event. Events of one key come out in order of node. It is a tournament, so a
 * change takes no branch that could be mispredicted.
 */
final class NextEvents {
  static final long NEVER = Long.MAX_VALUE;

  // Each place holds the least key below it, and that key's node. The root is at 1.
  private final long[] keys;
  private final int[] nodes;
  private final int leaves;

  NextEvents(int count) {
    leaves = Integer.highestOneBit(2 * count - 1);
    keys = new long[2 * leaves];
    nodes = new int[2 * leaves];
  }

  void clear() {
    Arrays.fill(keys, NEVER);
  }

  long firstKey() {
    return keys[1];
  }

  int firstNode() {
    return nodes[1];
  }

  /** The key is 0 or more. */
  void set(int node, long key) {
    int at = leaves + node;
    for (; at > 1; at >>= 1) {
      keys[at] = key;
      nodes[at] = node;
      long rival = keys[at ^ 1];
      // All ones if the rival wins, as the one on the left does in a tie.
      long lost = (rival - (at & 1) - key) >> 63;
      key ^= (key ^ rival) & lost;
      node ^= (node ^ nodes[at ^ 1]) & (int) lost;
    }
    keys[1] = key;
    nodes[1] = node;
  }
}
