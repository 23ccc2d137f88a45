package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.LongRows;
import org.clustergym.internal.util.Search;

/**
 * Guesses the run times of the jobs that were pending at the export, and of the running jobs that
 * they wait for. Each gets the median of the ended jobs with its user and time limit that ran
 * longer than it has so far. Failing those, it gets that of any user's, and then its time limit.
 */
final class UnfinishedRuns {
  private static final long ANY_USER = Long.MIN_VALUE;

  private UnfinishedRuns() {}

  static void guess(LongRows rows) {
    int[] unfinished =
        IntStream.range(0, rows.size())
            .filter(
                row ->
                    rows.get(row, LogRows.STATE) == LogRows.RUNNING
                        || rows.get(row, LogRows.STATE) == LogRows.PENDING)
            .toArray();
    if (IntStream.of(unfinished).allMatch(row -> rows.get(row, LogRows.STATE) == LogRows.RUNNING)) {
      return;
    }
    Map<List<Long>, List<Long>> ended = new HashMap<>();
    for (int row : unfinished) {
      keys(rows, row).forEach(key -> ended.putIfAbsent(key, new ArrayList<>()));
    }
    for (int row = 0; row < rows.size(); row++) {
      for (List<Long> key : keys(rows, row)) {
        List<Long> runs = ended.get(key);
        if (runs != null && rows.get(row, LogRows.STATE) == LogRows.ENDED) {
          runs.add(rows.get(row, LogRows.RUN));
        }
      }
    }
    ended.values().forEach(Collections::sort);
    for (int row : unfinished) {
      long soFar = rows.get(row, LogRows.RUN);
      long limit = rows.get(row, LogRows.ESTIMATE);
      long guess =
          keys(rows, row).stream()
              .map(key -> ended.getOrDefault(key, List.of()))
              .map(
                  runs ->
                      runs.subList(
                          Search.first(runs.size(), i -> runs.get(i) > soFar), runs.size()))
              .filter(longer -> !longer.isEmpty())
              .map(longer -> longer.get(longer.size() / 2))
              .findFirst()
              .orElse(limit == Table.NEVER ? soFar : Math.max(soFar, limit));
      rows.set(row, LogRows.RUN, guess);
    }
  }

  private static List<List<Long>> keys(LongRows rows, int row) {
    long limit = rows.get(row, LogRows.ESTIMATE);
    return List.of(List.of(rows.get(row, LogRows.USER), limit), List.of(ANY_USER, limit));
  }
}
