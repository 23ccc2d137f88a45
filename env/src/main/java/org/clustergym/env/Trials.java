package org.clustergym.env;

import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * How a rollout policy chooses. A few of its base's best actions each meet the same futures, so
 * their returns are compared in pairs.
 *
 * @param width how many actions are tried
 * @param evidence by how many standard errors an action must beat the base's own
 */
record Trials(int width, int futures, double evidence) {
  interface Returns {
    double of(int future, int action);
  }

  /** The base's own action, which may defer, and then the rows that it scores highest. */
  int[] candidates(Policy base, Observation seen) {
    double[] scores = base.scores(seen);
    IntStream rows =
        IntStream.range(0, seen.legalCount())
            .map(seen::legalAt)
            .boxed()
            .sorted(Comparator.comparingDouble(row -> -scores[row]))
            .mapToInt(Integer::intValue);
    return IntStream.concat(IntStream.of(base.act(seen)), rows).distinct().limit(width).toArray();
  }

  /**
   * The first candidate, unless another has proved better. To save time, one that is not ahead
   * after an eighth, a quarter or a half of the futures is dropped.
   */
  int best(int[] candidates, Returns returns) {
    double[] gains = new double[candidates.length];
    double[] squares = new double[candidates.length];
    int[] rivals = IntStream.range(1, candidates.length).toArray();
    for (int future = 0; future < futures && rivals.length > 0; future++) {
      double own = returns.of(future, candidates[0]);
      for (int rival : rivals) {
        double gain = returns.of(future, candidates[rival]) - own;
        gains[rival] += gain;
        squares[rival] += gain * gain;
      }
      if (future + 1 == futures / 8 || future + 1 == futures / 4 || future + 1 == futures / 2) {
        rivals = IntStream.of(rivals).filter(rival -> gains[rival] > 0).toArray();
      }
    }
    int best = 0;
    for (int rival : rivals) {
      double spread = Math.max(0, squares[rival] - gains[rival] * gains[rival] / futures);
      double errorOfSum = Math.sqrt(spread * futures / Math.max(1, futures - 1));
      if (gains[rival] > Math.max(gains[best], evidence * errorOfSum)) {
        best = rival;
      }
    }
    return candidates[best];
  }
}
