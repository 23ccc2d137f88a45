package org.clustergym.scenario;

import org.jspecify.annotations.Nullable;

/**
 * What became of one task or job in an episode.
 *
 * @param group its partition, or empty
 * @param size its share of the cluster
 * @param waitSeconds until the episode's end, if it did not start
 * @param runSeconds NaN if it is not known, as is {@code recordedWaitSeconds}
 */
public record JobRecord(
    String id,
    String group,
    double size,
    double submitSeconds,
    double waitSeconds,
    double runSeconds,
    boolean started,
    double recordedWaitSeconds,
    @Nullable Logged logged) {
  /**
   * What a user's own log says of it besides.
   *
   * @param row the same in every replay of the log, and numbered densely from 0
   * @param submitMicros on the log's clock, whatever the replay does to arrivals
   * @param user empty if the log does not say
   * @param amounts what it holds over all its machines, in the cluster's resources and whole units
   * @param pending whether it was still waiting when the log was exported
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Logged(int row, long submitMicros, String user, long[] amounts, boolean pending) {}

  /** This row under the id that its log gives it. */
  public JobRecord named(String newId) {
    return new JobRecord(
        newId,
        group,
        size,
        submitSeconds,
        waitSeconds,
        runSeconds,
        started,
        recordedWaitSeconds,
        logged);
  }

  /** This row in another group, such as a partition or a query. */
  public JobRecord in(String newGroup) {
    return new JobRecord(
        id,
        newGroup,
        size,
        submitSeconds,
        waitSeconds,
        runSeconds,
        started,
        recordedWaitSeconds,
        logged);
  }

  /** Of no user's log. */
  public JobRecord(
      String id,
      String group,
      double size,
      double submitSeconds,
      double waitSeconds,
      double runSeconds,
      boolean started,
      double recordedWaitSeconds) {
    this(
        id,
        group,
        size,
        submitSeconds,
        waitSeconds,
        runSeconds,
        started,
        recordedWaitSeconds,
        null);
  }
}
