package org.clustergym.internal.board;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * The rank of each entry in a sorted list: from 1, shared in a tie, and 0 for one that has none.
 */
public record Ranks(List<Integer> ranks) {
  /** An entry shares the rank of the best one above it, until it is {@code apart} from that one. */
  public static <T> Ranks of(List<T> sorted, Predicate<T> ranked, BiPredicate<T, T> apart) {
    List<Integer> ranks = new ArrayList<>();
    for (int i = 0, leader = 0; i < sorted.size(); i++) {
      boolean counts = ranked.test(sorted.get(i));
      if (counts && i > leader && apart.test(sorted.get(i), sorted.get(leader))) {
        leader = i;
      }
      ranks.add(counts ? leader + 1 : 0);
    }
    return new Ranks(ranks);
  }

  public int rank(int position) {
    return ranks.get(position);
  }

  boolean tied(int position) {
    return rank(position) > 0 && Collections.frequency(ranks, rank(position)) > 1;
  }
}
