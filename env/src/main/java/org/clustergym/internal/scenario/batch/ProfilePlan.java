package org.clustergym.internal.scenario.batch;

import java.util.Arrays;

/**
 * Conservative backfilling on processors that are all alike: a profile of how many are free when.
 */
final class ProfilePlan implements Plan {
  private final BatchState state;

  /** From each time until the next, so many are free. It is empty until there is a reservation. */
  private long[] times = new long[64];

  private int[] free = new int[64];
  private int steps;
  private long shadowMicros;

  ProfilePlan(BatchState state) {
    this.state = state;
  }

  @Override
  public void clear() {
    steps = 0;
  }

  @Override
  public long shadowMicros() {
    return shadowMicros;
  }

  @Override
  public boolean admits(int job) {
    return state.jobs.processors[job] <= state.freeProcessors
        && (steps == 0 || firstLacking(job, 0) == steps);
  }

  /** The first step with too little for a job that starts at this one; else the number of steps. */
  private int firstLacking(int job, int from) {
    for (int step = from; step < steps && times[step] < times[from] + length(job); step++) {
      if (free[step] < state.jobs.processors[job]) {
        return step;
      }
    }
    return steps;
  }

  private long length(int job) {
    return Math.max(1, state.jobs.estimate[job]);
  }

  @Override
  public void start(int job) {
    if (steps > 0) {
      take(job, 0);
    }
  }

  @Override
  public void reserve(int job) {
    boolean first = steps == 0;
    if (first) {
      insert(0, state.nowMicros, state.freeProcessors);
      for (int i = 0; i < state.running.size(); i++) {
        // A job that is past its estimate is expected to end at any moment, but has not yet.
        long end = Math.max(state.nowMicros + 1, state.dueMicros(state.running.get(i)));
        if (end > times[steps - 1]) {
          insert(steps, end, free[steps - 1]);
        }
        free[steps - 1] += state.jobs.processors[state.running.get(i)];
      }
    }
    int from = 0;
    for (int lacking; (lacking = firstLacking(job, from)) < steps; ) {
      from = lacking + 1;
    }
    shadowMicros = first ? times[from] : shadowMicros;
    take(job, from);
  }

  private void take(int job, int from) {
    long end = times[from] + length(job);
    int to = Arrays.binarySearch(times, from, steps, end);
    if (to < 0) {
      to = ~to;
      insert(to, end, free[to - 1]);
    }
    for (int step = from; step < to; step++) {
      free[step] -= state.jobs.processors[job];
    }
  }

  private void insert(int step, long micros, int processors) {
    if (steps == times.length) {
      times = Arrays.copyOf(times, 2 * steps);
      free = Arrays.copyOf(free, 2 * steps);
    }
    System.arraycopy(times, step, times, step + 1, steps - step);
    System.arraycopy(free, step, free, step + 1, steps++ - step);
    times[step] = micros;
    free[step] = processors;
  }
}
