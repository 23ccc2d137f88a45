package org.clustergym.internal.core;

import java.util.Map;
import org.clustergym.env.Measure;

/** An episode's measures. {@code details} are the scenario's own, and may be added to. */
public record Outcome(
    double score,
    int tasks,
    int placed,
    double p50WaitSeconds,
    double p99WaitSeconds,
    double sizeWeightedWaitSeconds,
    Map<Measure, Double> details) {

  public static final Measure P50_WAIT = Measure.seconds("p50_wait_s");
  public static final Measure P99_WAIT = Measure.seconds("p99_wait_s");
  public static final Measure SIZE_WEIGHTED_WAIT = Measure.seconds("size_weighted_wait_s");

  /** The rows that a limit kept from the policy, summed over its decisions. */
  public static final Measure HIDDEN_ROWS = new Measure("hidden_rows", "", Measure.Better.NEITHER);

  public static final Measure MAX_WAIT = Measure.seconds("max_wait_s");

  public Outcome withScore(double newScore, int newTasks) {
    return new Outcome(
        newScore,
        newTasks,
        placed,
        p50WaitSeconds,
        p99WaitSeconds,
        sizeWeightedWaitSeconds,
        details);
  }
}
