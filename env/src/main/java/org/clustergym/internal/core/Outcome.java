package org.clustergym.internal.core;

import java.util.Map;
import org.clustergym.scenario.Measured;

/** An episode's measures. {@code details} are the scenario's own, and may be added to. */
public record Outcome(
    double score,
    int tasks,
    int placed,
    double p50WaitSeconds,
    double p99WaitSeconds,
    double sizeWeightedWaitSeconds,
    Map<Measured, Double> details) {

  public static final Measured P50_WAIT = new Measured.Cost("p50_wait_s", "s");
  public static final Measured P99_WAIT = new Measured.Cost("p99_wait_s", "s");
  public static final Measured SIZE_WEIGHTED_WAIT = new Measured.Cost("size_weighted_wait_s", "s");

  public static final Measured MAX_WAIT = new Measured.Cost("max_wait_s", "s");

  public static final Measured EVICTIONS = new Measured.Cost("evictions", "");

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
