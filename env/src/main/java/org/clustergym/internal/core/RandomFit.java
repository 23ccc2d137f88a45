package org.clustergym.internal.core;

import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.internal.util.Rng;

/** Picks uniformly among the fitting machines. */
public final class RandomFit implements Policy {
  private final Rng rng = new Rng(0);

  @Override
  public void reset(long seed) {
    rng.seed(seed);
  }

  @Override
  public int act(Observation observation) {
    return observation.legalAt(rng.nextInt(observation.legalCount()));
  }
}
