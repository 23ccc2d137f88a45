package org.clustergym.staging;

import java.util.List;

/**
 * How far a job has come.
 *
 * @param node empty while it is queued
 * @param transfers those that it has waited for on that node; an input that was cached has none
 * @param doneMicros -1 until its output is back
 * @param latenessMicros past its due time, so far or in the end
 */
public record JobStatus(
    String id,
    State state,
    String node,
    List<Transfer> transfers,
    long doneMicros,
    long latenessMicros) {
  /** A job passes the first five in order, and is queued again if its node leaves. */
  public enum State {
    QUEUED,
    STAGING_IN,
    RUNNING,
    STAGING_OUT,
    DONE,
    CANCELLED
  }

  /**
   * {@code file} is empty for the job's output. {@code failures} counts segments that were tried
   * again.
   */
  public record Transfer(String file, long bytes, long movedBytes, int failures) {}
}
