package org.clustergym.internal.placement.heuristic;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.stream.IntStream;
import org.clustergym.env.Clairvoyant;
import org.clustergym.env.Env;
import org.clustergym.env.Greedy;
import org.clustergym.env.Observation;
import org.clustergym.env.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * A rollout policy (Bertsekas, Tsitsiklis and Wu, 1997): it tries the base heuristic's few best
 * machines, plays each to the horizon with that heuristic, and takes the best. So it never does
 * worse than its base, and it is clairvoyant, since those rollouts meet the true future. Its time
 * grows with the square of an episode's length.
 */
final class Lookahead implements Clairvoyant {

  private final Greedy base;
  private final int width;
  private @Nullable Env env;

  Lookahead(Greedy base, int width) {
    this.base = base;
    this.width = width;
  }

  @Override
  public void attach(Env env) {

    this.env = env;
  }

  @Override
  public int act(Observation seen) {
    int[] tried =
        IntStream.range(0, seen.legalCount())
            .map(seen::legalAt)
            .boxed()
            .sorted(Comparator.comparingDouble(machine -> -base.score().of(seen, machine)))
            .limit(width)
            .mapToInt(Integer::intValue)
            .toArray();
    if (tried.length == 1) {
      return tried[0];
    }
    Env own = requireNonNull(env, "lookahead needs attach, which Env.play calls");
    Snapshot now = own.snapshot();
    int best = tried[0];
    double bestReturn = Double.NEGATIVE_INFINITY;
    for (int machine : tried) {
      double total = own.step(machine);
      while (!own.done()) {
        total += own.step(base.act(seen));
      }
      own.restore(now);
      if (total > bestReturn) {
        best = machine;
        bestReturn = total;
      }
    }
    return best;
  }
}
