package org.clustergym.internal.trace.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.util.Shapes;

/** Divides a job over nodes that are not alike. A log gives only its totals. */
public final class UnevenShares {
  private final List<long[]> sizes;
  private final int[] counts;

  /** {@code machines} says how many nodes of each size the job may use. */
  UnevenShares(Map<long[], Integer> machines) {
    sizes = List.copyOf(machines.keySet());
    counts = machines.values().stream().mapToInt(Integer::intValue).toArray();
  }

  /** Whether there is a node for each share, if each in turn takes the first that holds it. */
  boolean fit(long[][] shares) {
    int[] left = counts.clone();
    for (long[] share : shares) {
      int size = 0;
      while (size < left.length && (left[size] == 0 || !Shapes.holds(sizes.get(size), share))) {
        size++;
      }
      if (size == left.length) {
        return false;
      }
      left[size]--;
    }
    return true;
  }

  /**
   * Shares that are as even as the best nodes allow; empty if no nodes hold the totals.
   *
   * @param units by resource, the amount that is not divided
   * @param slack by resource, how much more than its usable amount a node may seem to have given
   */
  Optional<long[][]> divide(long[] totals, int nodes, long[] units, long[] slack) {
    List<long[]> chosen = choose(totals, nodes);
    if (chosen.size() < nodes) {
      return Optional.empty();
    }
    long[][] shares = new long[nodes][totals.length];
    for (int i = 0; i < totals.length; i++) {
      int resource = i;
      long left = totals[resource];
      int others = nodes;
      for (int node :
          IntStream.range(0, nodes)
              .boxed()
              .sorted(Comparator.comparingLong(each -> chosen.get(each)[resource]))
              .toList()) {
        long even = others == 1 ? left : left / units[resource] / others * units[resource];
        shares[node][resource] = Math.min(even, chosen.get(node)[resource]);
        left -= shares[node][resource];
        others--;
      }
      if ((double) left > (double) nodes * (double) slack[resource]) {
        return Optional.empty();
      }
    }
    // The share that fewest nodes hold chooses first.
    Arrays.sort(shares, Comparator.comparingInt(this::holders).thenComparing(Arrays::compare));
    return Optional.of(shares);
  }

  private int holders(long[] share) {
    return IntStream.range(0, counts.length)
        .map(size -> Shapes.holds(sizes.get(size), share) ? counts[size] : 0)
        .sum();
  }

  /** Each time, the node that covers most of what the job still lacks. */
  private List<long[]> choose(long[] totals, int nodes) {
    List<long[]> chosen = new ArrayList<>();
    long[] lacking = totals.clone();
    int[] left = counts.clone();
    while (chosen.size() < nodes) {
      Optional<Integer> best =
          IntStream.range(0, left.length)
              .filter(size -> left[size] > 0)
              .boxed()
              .max(Comparator.comparingDouble(size -> covered(sizes.get(size), lacking, totals)));
      if (best.isEmpty()) {
        break;
      }
      long[] size = sizes.get(best.get());
      left[best.get()]--;
      chosen.add(size);
      Arrays.setAll(lacking, resource -> Math.max(0, lacking[resource] - size[resource]));
    }
    return chosen;
  }

  private static double covered(long[] size, long[] lacking, long[] totals) {
    return IntStream.range(0, totals.length)
        .filter(i -> totals[i] > 0)
        .mapToDouble(i -> (double) Math.min(size[i], lacking[i]) / (double) totals[i])
        .sum();
  }

  /** Shares as a store keeps them: "4 8;2 4" is two nodes with two resources each. */
  static String text(long[][] shares) {
    return Stream.of(shares)
        .map(share -> StringUtils.join(share, ' '))
        .collect(Collectors.joining(";"));
  }

  /** The reverse of {@link #text}. */
  public static long[][] parse(String text) {
    return Stream.of(StringUtils.split(text, ';'))
        .map(share -> Stream.of(StringUtils.split(share)).mapToLong(Long::parseLong).toArray())
        .toArray(long[][]::new);
  }
}
