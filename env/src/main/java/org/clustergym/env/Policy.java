package org.clustergym.env;

/** Chooses actions. Each thread gets its own instance, so it may keep state and buffers. */
@FunctionalInterface
public interface Policy {
  /**
   * Returns the index of a row: a machine, or in the batch and DAG scenarios a piece of work.
   * {@link Spec#rows()} defers, where the scenario allows it, and {@link Spec#action} also names a
   * device.
   */
  int act(Observation observation);

  /** Called before each episode, with a seed for any random choices. */
  default void reset(long seed) {}

  /**
   * A score for each action: the higher the better, and minus infinity where it is illegal. A
   * policy that only chooses gives its choice 1, and the other legal actions 0.
   */
  default double[] scores(Observation observation) {
    int chosen = act(observation);
    return observation.scoreLegal(action -> action == chosen ? 1 : 0);
  }
}
