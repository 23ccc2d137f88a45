package org.clustergym.env;

/**
 * A reward of your own, found through {@link java.util.ServiceLoader} and chosen with the setting
 * {@code reward.custom}. Override either {@code of}. Each environment gets its own instance, and a
 * snapshot covers that instance's fields. Scores do not depend on it.
 */
public interface Reward {
  /**
   * What {@code reward.custom} calls it. Results give its part of the return as {@code
   * reward_NAME}.
   */
  String name();

  /** Called at the start of each episode. */
  default void reset(Observation first) {}

  /** The reward of a step, given what the scenario's terms made it. */
  default double of(Step step, double standard) {
    return of(step.after(), step.action(), standard);
  }

  /** The short form, for a reward that needs only the observation that the step led to. */
  default double of(Observation after, int action, double standard) {
    return standard;
  }
}
