package org.clustergym.internal.placement.heuristic;

import org.clustergym.env.Observation;

/** The classic vector-packing scores, from exact amounts. Higher is better. */
public final class PackingScores {
  private PackingScores() {}

  /** The most room left, as fractions of capacity summed over the resources. */
  public static double leastAllocated(Observation seen, int machine) {
    double sum = 0;
    for (int resource = 0; resource < resources(seen); resource++) {
      sum += fractionLeft(seen, machine, resource);
    }
    return sum;
  }

  public static double bestFit(Observation seen, int machine) {
    return -leastAllocated(seen, machine);
  }

  /** The smallest gap between the fullest and the emptiest resource, after placing. */
  public static double balanced(Observation seen, int machine) {
    double least = Double.POSITIVE_INFINITY;
    double most = Double.NEGATIVE_INFINITY;
    for (int resource = 0; resource < resources(seen); resource++) {
      double left = fractionLeft(seen, machine, resource);
      least = Math.min(least, left);
      most = Math.max(most, left);
    }
    return least - most;
  }

  public static double dotProduct(Observation seen, int machine) {
    double sum = 0;
    for (int resource = 0; resource < resources(seen); resource++) {
      double capacity = capacity(seen, machine, resource);
      sum +=
          (double) seen.request(resource)
              * (double) seen.free(machine, resource)
              / (capacity * capacity);
    }
    return sum;
  }

  /** The cosine between request and free (0 if either is zero), plus λ·Σ free, in trace units. */
  public static double cosine(Observation seen, int machine, double lambda) {
    double dot = 0;
    double requestSquared = 0;
    double freeSquared = 0;
    double freeSum = 0;
    for (int resource = 0; resource < resources(seen); resource++) {
      double unit = (double) seen.unit(resource);
      double request = (double) seen.request(resource) / unit;
      double free = (double) seen.free(machine, resource) / unit;
      dot += request * free;
      requestSquared += request * request;
      freeSquared += free * free;
      freeSum += free;
    }
    return (dot == 0 ? 0 : dot / Math.sqrt(requestSquared * freeSquared)) + lambda * freeSum;
  }

  private static double fractionLeft(Observation seen, int machine, int resource) {
    return (double) (seen.free(machine, resource) - seen.request(resource))
        / capacity(seen, machine, resource);
  }

  private static double capacity(Observation seen, int machine, int resource) {
    return (double) Math.max(1, seen.capacity(machine, resource));
  }

  private static int resources(Observation seen) {
    return seen.spec().resources().size();
  }
}
