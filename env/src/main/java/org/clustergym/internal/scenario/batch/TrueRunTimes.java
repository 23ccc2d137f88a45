package org.clustergym.internal.scenario.batch;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.clustergym.env.Clairvoyant;
import org.clustergym.env.Env;
import org.clustergym.env.Greedy;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Observation;
import org.clustergym.scenario.Dynamics;
import org.jspecify.annotations.Nullable;

/** sjf or saf with each job's true run time. Backfilling still plans by the estimates. */
final class TrueRunTimes implements Clairvoyant {
  static final List<Heuristic> HEURISTICS =
      List.of(
          new Heuristic(
              "sjf-clairvoyant",
              "clairvoyant, for batch jobs: the shortest true run time",
              (spec, knobs) -> new TrueRunTimes(false)),
          new Heuristic(
              "saf-clairvoyant",
              "clairvoyant, for batch jobs: the smallest true run time x size",
              (spec, knobs) -> new TrueRunTimes(true)));

  /** Of the job in a row. */
  interface OfRows extends Dynamics.Foresight {
    long runMicros(int row);

    int processors(int row);
  }

  private final boolean bySize;
  private @Nullable Greedy rule;

  private TrueRunTimes(boolean bySize) {
    this.bySize = bySize;
  }

  @Override
  public void attach(Env env) {
    OfRows jobs = env.foresight(OfRows.class);
    rule =
        new Greedy(
            (seen, row) -> -(double) jobs.runMicros(row) * (bySize ? jobs.processors(row) : 1));
  }

  @Override
  public int act(Observation seen) {
    return requireNonNull(rule, "a clairvoyant policy needs attach, which Env.play calls")
        .act(seen);
  }
}
