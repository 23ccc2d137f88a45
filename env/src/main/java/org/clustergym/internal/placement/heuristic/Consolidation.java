package org.clustergym.internal.placement.heuristic;

import org.clustergym.env.Greedy;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;

/**
 * Keeps few machines on: it starts one only when it must, and then the one that holds the most for
 * its watts.
 */
final class Consolidation implements Greedy.RowScore {
  private static final double STARTING = -1e6;

  private final Spec.Field running;
  private final double tightness;
  private final double sizeWeight;

  Consolidation(Spec spec, double tightness, double sizeWeight) {
    running = spec.field("machines", "running");
    this.tightness = tightness;
    this.sizeWeight = sizeWeight;
  }

  @Override
  public double of(Observation seen, int machine) {
    double size = Double.POSITIVE_INFINITY;
    for (int resource = 0; resource < seen.spec().resources().size(); resource++) {
      size =
          Math.min(size, (double) seen.capacity(machine, resource) / (double) seen.unit(resource));
    }
    return running.of(seen, machine) == 0
        ? STARTING + 1000 * size / (1 + seen.addedWatts(machine))
        : PackingScores.cosine(seen, machine, -tightness) + 0.01 * sizeWeight * size;
  }
}
