package org.clustergym.env;

import org.clustergym.Internal;
import org.clustergym.internal.util.Rng;

/** Picks uniformly among the fitting machines. */
@Internal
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
