package org.clustergym.internal.whatif;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * What became of a log's jobs under one question, in one replay or several. Jobs are known by their
 * row in the log.
 *
 * @param waits by replay and row, in seconds; NaN for a job that is left out
 * @param averaged whether the figures are means over the replays, or those of the first alone
 * @param unstarted the rows that the first replay never started
 * @param measures by name, such as {@code p99_wait_s}
 * @param changes a sentence for each way in which the settings change the log
 */
record Played(
    Question question,
    List<double[]> waits,
    boolean averaged,
    BitSet unstarted,
    Map<String, Double> measures,
    int leftOut,
    String backfill,
    List<String> changes,
    Capacity capacity) {
  static final String SCORE = "score";

  double waitSeconds(int replay, int row) {
    return row < waits.get(replay).length ? waits.get(replay)[row] : Double.NaN;
  }

  /** The wait that the answer gives for a job. */
  double waitSeconds(int row) {
    int replays = averaged ? waits.size() : 1;
    double sum = 0;
    for (int replay = 0; replay < replays; replay++) {
      sum += waitSeconds(replay, row);
    }
    return sum / replays;
  }

  /** 0 if no job ran. */
  double measure(String name) {
    return measures.getOrDefault(name, 0.0);
  }

  int started() {
    return (int) Arrays.stream(waits.get(0)).filter(wait -> !Double.isNaN(wait)).count()
        - unstarted.cardinality();
  }
}
