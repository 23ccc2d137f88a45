package org.clustergym.staging;

import java.util.List;

/**
 * A job to submit to a {@link StagingCluster}.
 *
 * @param inputs the names of its files
 * @param outputTo the name of the source that its output goes back to; it may be empty with no
 *     output
 * @param dueMicros {@link #NO_DUE_TIME} for none
 */
public record JobRequest(
    String id,
    long durationMicros,
    long cpuMilli,
    long memoryBytes,
    List<String> inputs,
    long outputBytes,
    String outputTo,
    long dueMicros) {
  /** The due time of a job that is never late. */
  public static final long NO_DUE_TIME = Long.MAX_VALUE;

  /**
   * Copies the inputs. {@link StagingCluster#submit} checks the names, and that times and amounts
   * are from 0 to 10^15.
   */
  public JobRequest {
    inputs = List.copyOf(inputs);
  }
}
