package org.clustergym.env;

/** Takes the legal row with the highest score, the lowest index on a tie. */
public record Greedy(RowScore score) implements Policy {
  /** How good a row is. */
  public interface RowScore {
    /** Higher is better. */
    double of(Observation observation, int row);
  }

  @Override
  public int act(Observation observation) {
    int best = observation.nextLegal(0);
    double bestScore = Double.NEGATIVE_INFINITY;
    for (int machine = best;
        machine != Observation.NONE;
        machine = observation.nextLegal(machine + 1)) {
      double value = score.of(observation, machine);
      if (value > bestScore) {
        best = machine;
        bestScore = value;
      }
    }
    return best;
  }

  @Override
  public double[] scores(Observation seen) {
    return seen.scoreLegal(
        action -> action < seen.spec().rows() ? score.of(seen, action) : -Double.MAX_VALUE);
  }
}
