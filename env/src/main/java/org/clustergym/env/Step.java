package org.clustergym.env;

import java.util.List;

/**
 * What happened in one step, for a {@link Reward}.
 *
 * @param after the observation that it led to
 * @param nowSeconds the clock after it, from the episode's start
 * @param started the tasks that began to run
 * @param ended the tasks that finished their run
 * @param waitingShareSeconds the waiting requests, as a share of the cluster, times the seconds
 *     that passed
 * @param busyShareSeconds the share of machines that ran something, times the seconds that passed
 * @param energyKwh what the machines drew in that time
 */
public record Step(
    Observation after,
    int action,
    double nowSeconds,
    List<Task> started,
    List<Task> ended,
    double waitingShareSeconds,
    double busyShareSeconds,
    double energyKwh) {
  /**
   * A task that started or ended.
   *
   * @param id its number within the episode
   * @param job the same for the tasks of one job
   * @param user the same for the jobs of one user within the episode; 0 where the trace has no
   *     users
   * @param waitSeconds all that it has waited so far
   * @param size the sum of its shares of the cluster's resources, as in the size-weighted wait
   * @param restarted whether it was evicted before this run
   */
  public record Task(
      int id, long job, int user, double waitSeconds, double size, boolean restarted) {}
}
