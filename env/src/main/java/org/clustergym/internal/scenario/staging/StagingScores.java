package org.clustergym.internal.scenario.staging;

import org.clustergym.env.Greedy;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.heuristic.PackingScores;

/** Scores for file staging. Higher is better. */
final class StagingScores {
  /** Small enough only to break ties. */
  private static final double TIE = 1e-6;

  private StagingScores() {}

  /** The fewest missing bytes; then the earliest completion. */
  static Greedy dataLocal(Spec spec) {
    Spec.Field missing = spec.field("machines", "missing_gb");
    Spec.Field completion = spec.field("machines", "estimated_completion_minutes");
    return new Greedy(
        (seen, machine) -> -missing.of(seen, machine) - TIE * completion.of(seen, machine));
  }

  /** The fewest jobs for its size; then the shortest backlog. */
  static Greedy loadBalance(Spec spec) {
    Spec.Field backlog = spec.field("machines", "backlog_minutes");
    return new Greedy(
        (seen, machine) ->
            (double) seen.free(machine, 0) / (double) Math.max(1, seen.capacity(machine, 0))
                - TIE * backlog.of(seen, machine));
  }

  /** The earliest completion, plus λ times the link time that it would take from later jobs. */
  static Greedy thrifty(Spec spec, double lambda) {
    Spec.Field completion = spec.field("machines", "estimated_completion_minutes");
    Spec.Field transfer = spec.field("machines", "transfer_minutes");
    return new Greedy(
        (seen, machine) ->
            -completion.of(seen, machine)
                - lambda * transfer.of(seen, machine)
                + TIE * PackingScores.leastAllocated(seen, machine));
  }
}
