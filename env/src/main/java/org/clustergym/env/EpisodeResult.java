package org.clustergym.env;

import java.util.LinkedHashMap;
import java.util.Map;
import org.clustergym.Internal;
import org.clustergym.internal.core.Outcome;

/** The outcome of an episode. A task that is still waiting counts as waiting until its end. */
public final class EpisodeResult {

  /** The rows that a limit kept from the policy, summed over its decisions. */
  public static final Measure HIDDEN_ROWS = new Measure("hidden_rows", "", Measure.Better.NEITHER);

  private final Outcome outcome;
  private final long steps;
  private final long illegalActions;

  @Internal
  public EpisodeResult(Outcome outcome, long steps, long illegalActions) {
    this.outcome = outcome;
    this.steps = steps;
    this.illegalActions = illegalActions;
  }

  /** The value of {@link Scenario#score}. */
  public double score() {
    return outcome.score();
  }

  /** All tasks but those already running at a warm start. */
  public int tasks() {
    return outcome.tasks();
  }

  /** How many of those started. */
  public int placed() {
    return outcome.placed();
  }

  /** The actions taken, deferrals and illegal ones included. */
  public long steps() {
    return steps;
  }

  /** The steps whose action the mask forbade, and which took the first legal row instead. */
  public long illegalActions() {
    return illegalActions;
  }

  /** The median wait. */
  public double p50WaitSeconds() {
    return outcome.p50WaitSeconds();
  }

  /** The shortest wait that 99% of the tasks do not exceed. */
  public double p99WaitSeconds() {
    return outcome.p99WaitSeconds();
  }

  /** The mean wait, each task weighted by the sum of its shares of the cluster's resources. */
  public double sizeWeightedWaitSeconds() {
    return outcome.sizeWeightedWaitSeconds();
  }

  /** The scenario's own measures by name, such as a cell's evictions. */
  public Map<String, Double> details() {
    Map<String, Double> named = new LinkedHashMap<>();
    outcome.details().forEach((measure, value) -> named.put(measure.name(), value));
    return named;
  }

  /** The same, each with its unit and direction. */
  public Map<Measure, Double> measures() {
    Map<Measure, Double> measures = new LinkedHashMap<>();
    outcome.details().forEach((measure, value) -> measures.put(Measure.of(measure), value));
    return measures;
  }
}
