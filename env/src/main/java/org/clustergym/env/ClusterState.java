package org.clustergym.env;

import java.util.List;
import java.util.Map;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;

/**
 * A cluster at one moment, as its caller describes it: see {@link Scenario#observe}. Amounts are by
 * the name of their resource, in the unit of the scenario's log or trace; one that is absent is 0.
 *
 * @param nowSeconds since the moment that counts as the episode's start
 * @param waiting the first is the task on offer
 */
public record ClusterState(double nowSeconds, List<Machine> machines, List<Task> waiting) {
  /** A machine, whose capacity includes any overcommit. */
  public record Machine(Map<String, Double> capacity, List<Task> running) {}

  /** {@code arrivalSeconds} is negative for a task from before the start. */
  public record Task(Map<String, Double> request, long priority, double arrivalSeconds) {}

  /** An {@link org.clustergym.scenario.EpisodeSource} that {@link Scenario#observe} can use. */
  public interface Reader {
    /** Dynamics whose one episode starts at the decision that the state describes. */
    Dynamics describe(ClusterState state, Columns columns);
  }
}
