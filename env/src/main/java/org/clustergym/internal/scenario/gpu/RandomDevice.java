package org.clustergym.internal.scenario.gpu;

import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.internal.util.Rng;

/** Picks uniformly among the fitting nodes, and for a share among the fitting devices there. */
final class RandomDevice implements Policy {
  private final Rng rng = new Rng(0);

  @Override
  public void reset(long seed) {
    rng.seed(seed);
  }

  @Override
  public int act(Observation seen) {
    int node = seen.legalAt(rng.nextInt(seen.legalCount()));
    int action = node;
    for (int device = 0, fitting = 0;
        seen.spec().namesDevices() && GpuScores.offersShare(seen) && device < seen.spec().devices();
        device++) {
      if (seen.deviceFree(node, device) >= seen.request(GpuScores.GPU)
          && rng.nextInt(++fitting) == 0) {
        action = seen.spec().action(node, device);
      }
    }
    return action;
  }
}
