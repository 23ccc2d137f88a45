package org.clustergym.internal.trace.hadoop;

/** Weighted fair shares of one resource, within each claimant's least and greatest share. */
public final class FairShares {
  /** As many as Hadoop makes, so that shares round as they do there. */
  private static final int HALVINGS = 25;

  private final double[] weights;
  private final long[] minima;
  private final long[] maxima;
  private double perWeight;

  public FairShares(int claimants) {
    weights = new double[claimants];
    minima = new long[claimants];
    maxima = new long[claimants];
  }

  /** An inactive claimant has a fixed share of nothing, and one of no weight has its minimum. */
  public void claim(int claimant, double weight, long minimum, long maximum, boolean active) {
    weights[claimant] = weight;
    minima[claimant] = minimum;
    maxima[claimant] = active ? maximum : 0;
  }

  /** Finds the least amount per weight that hands out all there is, or all that is wanted. */
  public void divide(long total) {
    double wanted = Math.min((double) total, handedOut(Double.POSITIVE_INFINITY));
    perWeight = 1;
    while (handedOut(perWeight) < wanted) {
      perWeight *= 2;
    }
    double step = perWeight;
    for (int halving = 0; halving < HALVINGS; halving++) {
      step /= 2;
      perWeight -= handedOut(perWeight - step) >= wanted ? step : 0;
    }
  }

  /** As of the last {@link #divide}. */
  public long share(int claimant) {
    return share(claimant, perWeight);
  }

  private long share(int claimant, double amount) {
    if (maxima[claimant] <= 0) {
      return 0;
    }
    return weights[claimant] <= 0
        ? minima[claimant]
        : Math.min(
            maxima[claimant], Math.max(minima[claimant], (long) (weights[claimant] * amount)));
  }

  private double handedOut(double amount) {
    double sum = 0;
    for (int claimant = 0; claimant < weights.length; claimant++) {
      sum += (double) share(claimant, amount);
    }
    return sum;
  }
}
