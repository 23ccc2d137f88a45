package org.clustergym.internal.whatif;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;

/** A log's jobs, divided into named groups. */
final class Grouping {
  final String by;
  final List<String> names;

  /** The rows of the jobs, and the group of each. */
  private final int[] rows;

  private final int[] groups;

  /** The groups come in the order of their keys. */
  <K extends Comparable<K>> Grouping(
      String by, int[] rows, IntFunction<K> keyOfRow, Function<K, String> name) {
    this.by = by;
    this.rows = rows;
    Map<K, Integer> numbers = new TreeMap<>();
    Arrays.stream(rows).forEach(row -> numbers.putIfAbsent(keyOfRow.apply(row), 0));
    int[] next = {0};
    numbers.replaceAll((key, unused) -> next[0]++);
    names = numbers.keySet().stream().map(name).toList();
    groups = Arrays.stream(rows).map(row -> numbers.getOrDefault(keyOfRow.apply(row), 0)).toArray();
  }

  int size() {
    return names.size();
  }

  /** By group, the values that are not NaN. */
  Sums sums(IntToDoubleFunction valueOfRow) {
    Sums sums = new Sums(size());
    for (int job = 0; job < rows.length; job++) {
      sums.add(groups[job], valueOfRow.applyAsDouble(rows[job]));
    }
    return sums;
  }

  /** The same for each group of another division of these jobs. */
  Sums[] sumsWithin(Grouping outer, IntToDoubleFunction valueOfRow) {
    Sums[] sums = new Sums[outer.size()];
    Arrays.setAll(sums, unused -> new Sums(size()));
    for (int job = 0; job < rows.length; job++) {
      sums[outer.groups[job]].add(groups[job], valueOfRow.applyAsDouble(rows[job]));
    }
    return sums;
  }

  static final class Sums {
    final int[] counts;
    final double[] totals;

    private Sums(int groups) {
      counts = new int[groups];
      totals = new double[groups];
    }

    private void add(int group, double value) {
      if (!Double.isNaN(value)) {
        counts[group]++;
        totals[group] += value;
      }
    }

    /** 0 for a group with no values. */
    double mean(int group) {
      return totals[group] / Math.max(1, counts[group]);
    }
  }
}
