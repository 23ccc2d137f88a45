package org.clustergym.env;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Function;
import org.clustergym.Internal;
import org.clustergym.env.Heuristic.Knob;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;
import org.jspecify.annotations.Nullable;

/**
 * {@link Lookahead} without foresight: it plays its base's few best choices through {@link Futures}
 * that are sampled from the past.
 */
@Internal
public final class Rollout implements Policy {
  static final String NAME = "rollout";
  private static final List<Knob> KNOBS =
      List.of(
          Lookahead.WIDTH,
          new Knob("rollout_futures", 16, 2, 100_000, List.of()),
          new Knob("rollout_span_s", 3600, 1, 1e9, List.of()),
          new Knob("rollout_evidence", 1, 0, 1000, List.of()));

  private final Function<Spec, Policy> factory;
  private final Policy base;
  private final Trials trials;
  private final long spanMicros;
  private final Rng rng = new Rng(0);
  private @Nullable Policy baseInFutures;

  private Rollout(Function<Spec, Policy> factory, Spec spec, double[] knobs) {
    this.factory = factory;
    base = factory.apply(spec);
    trials = new Trials((int) knobs[0], (int) knobs[1], knobs[3]);
    spanMicros = Math.round(knobs[2] * Table.MICROS_PER_SECOND);
  }

  /** These heuristics, and then "rollout" over the one of this name, which must have no memory. */
  public static List<Heuristic> after(List<Heuristic> heuristics, String base) {
    String description =
        "plays a heuristic's best few choices through futures sampled from the past";
    Heuristic rollout =
        Heuristic.named(heuristics, base).wrapped(NAME, description, KNOBS, Rollout::new);
    return Heuristic.merged(heuristics, List.of(rollout));
  }

  @Override
  public void reset(long seed) {
    rng.seed(seed);
  }

  @Override
  public int act(Observation seen) {
    Futures futures = seen.view(Futures.Source.class).futures();
    int[] tried = trials.candidates(base, seen);
    if (tried.length == 1) {
      return tried[0];
    }
    if (baseInFutures == null) {
      baseInFutures = factory.apply(futures.spec());
    }
    futures.beginNow(spanMicros);
    long seed = rng.nextLong();
    return trials.best(
        tried,
        (future, row) ->
            futures.returnOf(Rng.derive(seed, future), row, requireNonNull(baseInFutures)));
  }
}
