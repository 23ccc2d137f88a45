package org.clustergym.internal.scenario.staging;

import org.clustergym.internal.trace.staging.StagingTrace;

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
  final int[] pinned;

  // Its waits on its present node: a run of them for its inputs, and one for its output.
  int firstWait;
  int inputWaits;
  int outputWait = Network.NONE;

  State state = State.QUEUED;
  int machine = -1;
  int awaited;

  /** Of its run while that lasts, and then of the job. */
  long endMicros;

  Job(int task, StagingTrace trace) {
    this.task = task;
    spec = trace.jobs().get(task);
    inputs = new int[spec.inputs().size()];
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] = spec.inputs().get(i);
    }
    pinned = new int[inputs.length];
    inputBytes = trace.inputBytes(spec);
  }

  public State state() {
    return state;
  }

  /** -1 while it has none. */
  public int machine() {
    return machine;
  }

  /** When it was done; -1 until then. */
  public long doneMicros() {
    return state == State.DONE ? endMicros : -1;
  }
}
