package org.clustergym.internal.placement.queue;

import java.util.Arrays;

/** A set of queue ranks: a bit set, with a second level that marks its non-empty words. */
final class RankSet {
  static final int NONE = -1;

  private long[] words = {};
  private long[] summary = {};

  void reset(int ranks) {
    if (words.length <= ranks >> 6) {
      words = new long[2 * (ranks >> 6) + 1];
      summary = new long[(words.length >> 6) + 1];
    }
    Arrays.fill(words, 0);
    Arrays.fill(summary, 0);
  }

  void grow(int ranks) {
    if (words.length <= ranks >> 6) {
      words = Arrays.copyOf(words, 2 * (ranks >> 6) + 1);
      summary = Arrays.copyOf(summary, (words.length >> 6) + 1);
    }
  }

  void add(int rank) {
    words[rank >> 6] |= 1L << rank;
    summary[rank >> 12] |= 1L << (rank >> 6);
  }

  /** Returns whether the rank was present. */
  boolean remove(int rank) {
    int word = rank >> 6;
    long before = words[word];
    words[word] = before & ~(1L << rank);
    if (words[word] == 0) {
      summary[word >> 6] &= ~(1L << word);
    }
    return words[word] != before;
  }

  boolean contains(int rank) {
    return (words[rank >> 6] >>> rank & 1) != 0;
  }

  long word(int word) {
    return words[word];
  }

  /** A bit for each non-empty word of the 64 in a group. */
  long group(int group) {
    return summary[group];
  }

  /** The lowest member at or after a rank, or NONE. The rank may be one past the last. */
  int next(int rank) {
    long rest = words[rank >> 6] >>> rank;
    if (rest != 0) {
      return rank + Long.numberOfTrailingZeros(rest);
    }
    int word = nextWord((rank >> 6) + 1);
    return word == NONE ? NONE : (word << 6) + Long.numberOfTrailingZeros(words[word]);
  }

  /** The first non-empty word at or after this one, or NONE. */
  private int nextWord(int word) {
    long from = -1L << word;
    for (int group = word >> 6; group < summary.length; group++, from = -1L) {
      if ((summary[group] & from) != 0) {
        return (group << 6) + Long.numberOfTrailingZeros(summary[group] & from);
      }
    }
    return NONE;
  }
}
