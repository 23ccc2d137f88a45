package org.clustergym.internal.placement.state;

import java.util.Arrays;

/** Where each task of an episode is, and how long it has waited. */
public final class TaskStates {
  // In place of a machine. A task that has yet to arrive counts as waiting.
  private static final int WAITING = -1;
  private static final int GONE = -2;

  private int[] machineOf = {};

  /** When each task last began to wait or run. */
  private long[] sinceMicros = {};

  private long[] waitedMicros = {};

  /** How long each task had run when it was last moved without starting over. */
  private long[] keptMicros = {};

  private boolean[] evicted = {};
  private boolean[] started = {};

  /** Makes the tasks from this one on wait from their arrival. */
  public void load(Workload workload, int from) {
    if (machineOf.length < workload.tasks()) {
      int size = workload.tasks() * 3 / 2;
      machineOf = Arrays.copyOf(machineOf, size);
      sinceMicros = Arrays.copyOf(sinceMicros, size);
      waitedMicros = Arrays.copyOf(waitedMicros, size);
      keptMicros = Arrays.copyOf(keptMicros, size);
      evicted = Arrays.copyOf(evicted, size);
      started = Arrays.copyOf(started, size);
    }
    for (int task = from; task < workload.tasks(); task++) {
      machineOf[task] = WAITING;
      sinceMicros[task] = workload.queuedAtMicros(task);
      waitedMicros[task] = 0;
      keptMicros[task] = 0;
      evicted[task] = false;
      started[task] = false;
    }
  }

  public void queue(int task, long nowMicros) {
    evicted[task] |= machineOf[task] != WAITING;
    move(task, WAITING, nowMicros);
  }

  public void run(int task, int machine, long nowMicros) {
    waitedMicros[task] += nowMicros - sinceMicros[task];
    started[task] = true;
    move(task, machine, nowMicros - keptMicros[task]);
  }

  /** The running task's next run goes on from here. */
  public void keepProgress(int task, long nowMicros) {
    keptMicros[task] = Math.max(keptMicros[task], runningMicros(task, nowMicros));
  }

  /** The task's next run begins as if it had already lasted this long. */
  public void setProgress(int task, long micros) {
    keptMicros[task] = micros;
  }

  /** Counts more wait for a task. If it has a machine, its run begins that much later. */
  public void addWait(int task, long micros) {
    waitedMicros[task] += micros;
    sinceMicros[task] += runs(task) ? micros : 0;
  }

  public boolean started(int task) {
    return started[task];
  }

  public void end(int task, long nowMicros) {
    waitedMicros[task] = waitMicros(task, nowMicros);
    move(task, GONE, nowMicros);
  }

  private void move(int task, int to, long nowMicros) {
    machineOf[task] = to;
    sinceMicros[task] = nowMicros;
  }

  public boolean runs(int task) {
    return machineOf[task] >= 0;
  }

  public boolean waits(int task) {
    return machineOf[task] == WAITING;
  }

  public int machineOf(int task) {
    return machineOf[task];
  }

  /** Whether it has had to queue again. */
  public boolean wasEvicted(int task) {
    return evicted[task];
  }

  /** Of a task that has a machine, in its present run. It is negative while that machine wakes. */
  public long runningMicros(int task, long nowMicros) {
    return nowMicros - sinceMicros[task];
  }

  /** Its waits together, the present one included. */
  public long waitMicros(int task, long nowMicros) {
    return waitedMicros[task] + (waits(task) ? Math.max(0, nowMicros - sinceMicros[task]) : 0);
  }
}
