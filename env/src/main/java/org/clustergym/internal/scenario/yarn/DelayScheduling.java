package org.clustergym.internal.scenario.yarn;

import org.clustergym.InputException;
import org.clustergym.env.Greedy;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.heuristic.PackingScores;

/**
 * Delay scheduling (Zaharia et al., EuroSys 2010, algorithm 3): an application turns down nodes far
 * from its input until it has waited long enough, and is choosy again after a nearer placement.
 */
final class DelayScheduling implements Policy {
  private final Spec.Field nodeLocal;
  private final Spec.Field rackLocal;
  private final Spec.Field withInput;
  private final Spec.Field offeredSeconds;
  private final Spec.Field lastDistance;
  private final Greedy nearest =
      new Greedy(
          (seen, machine) ->
              -10 * distance(seen, machine) + PackingScores.cosine(seen, machine, 0.3));
  private final double nodeDelaySeconds;
  private final double rackDelaySeconds;

  DelayScheduling(Spec spec, double nodeDelaySeconds, double rackDelaySeconds) {
    if (nodeDelaySeconds + rackDelaySeconds > 0) {
      spec.requireShown("application", "delay-scheduling");
      if (!spec.defers()) {
        throw new InputException(
            "delay-scheduling needs the action that defers. Set actions.defer=true, or use data-local");
      }
    }
    nodeLocal = spec.field("machines", "node_local");
    rackLocal = spec.field("machines", "rack_local");
    withInput = spec.field("application", "with_input");
    offeredSeconds = spec.field("application", "offered_s");
    lastDistance = spec.field("application", "last_distance");
    this.nodeDelaySeconds = nodeDelaySeconds;
    this.rackDelaySeconds = rackDelaySeconds;
  }

  @Override
  public int act(Observation seen) {
    int best = nearest.act(seen);
    int distance = distance(seen, best);
    float last = lastDistance.of(seen, 0);
    double delay =
        (last < 1 && distance >= 1 ? nodeDelaySeconds : 0)
            + (last < 2 && distance == 2 ? rackDelaySeconds : 0);
    return withInput.of(seen, 0) == 1 && offeredSeconds.of(seen, 0) < delay
        ? seen.spec().rows()
        : best;
  }

  private int distance(Observation seen, int machine) {
    return nodeLocal.of(seen, machine) > 0 ? 0 : rackLocal.of(seen, machine) > 0 ? 1 : 2;
  }
}
