package org.clustergym.internal.scenario.staging;

import java.util.ArrayList;
import java.util.List;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.jspecify.annotations.Nullable;

/** How far a job has come. */
public final class Job {
  /** Callers see it as the {@code JobStatus.State} of the same name. */
  public enum State {
    QUEUED,
    STAGING_IN,
    RUNNING,
    STAGING_OUT,
    DONE,
    CANCELLED
  }

  final int task;
  final StagingTrace.Job spec;
  final int[] inputs;
  final long inputBytes;

  /** The copy of each input that it has pinned, or last pinned. */
  final Cache.@Nullable Copy[] pinned;

  /** Those of its present stay on a node. */
  final List<Transfer> transfers = new ArrayList<>(2);

  State state = State.QUEUED;
  @Nullable Site site;
  int awaited;

  /** Of its run while that lasts, and then of the job. */
  long endMicros;

  Job(int task, StagingTrace.Job spec, long inputBytes) {
    this.task = task;
    this.spec = spec;
    inputs = new int[spec.inputs().size()];
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] = spec.inputs().get(i);
    }
    pinned = new Cache.Copy[inputs.length];
    this.inputBytes = inputBytes;
  }

  public State state() {
    return state;
  }

  /** -1 while it has none. */
  public int machine() {
    return site == null ? -1 : site.index;
  }

  public List<Transfer> transfers() {
    return transfers;
  }

  /** When it was done; -1 until then. */
  public long doneMicros() {
    return state == State.DONE ? endMicros : -1;
  }
}
