package org.clustergym.internal.scenario.batch;

import org.clustergym.internal.util.IntList;

/**
 * The protocol of RLScheduler (Zhang et al., SC 2020): events come one at a time, and a job that is
 * picked is waited for. Backfilling, if it is on, is not the policy's.
 */
final class BindingPicks implements Protocol {
  private final BatchState state;
  private final boolean backfills;

  /** The running jobs by their end, and in order of start where those tie. */
  private final IntList byEnd = new IntList(64);

  BindingPicks(BatchState state, boolean backfills) {
    this.state = state;
    this.backfills = backfills;
  }

  @Override
  public void begin() {
    byEnd.clear();
    state.arrive();
  }

  @Override
  public boolean offers(int job) {
    return true;
  }

  @Override
  public boolean starts(int job) {
    return state.jobs.processors[job] <= state.freeProcessors;
  }

  @Override
  public void pick(int job) {
    long shadowMicros = backfills ? shadowOf(job) : 0;
    while (!starts(job)) {
      for (int i = 0; backfills && i < state.waiting.size(); i++) {
        int other = state.waiting.get(i);
        if (starts(other) && state.nowMicros + state.jobs.estimate[other] < shadowMicros) {
          start(other);
          i--;
        }
      }
      passOneEvent();
    }
    start(job);
    while (state.waiting.size() == 0 && !state.allStarted()) {
      passOneEvent();
    }
  }

  @Override
  public void defer() {
    if (byEnd.size() == 0 && state.nextArrivalMicros() == Long.MAX_VALUE) {
      pick(state.waiting.get(0));
    } else {
      passOneEvent();
    }
  }

  private long shadowOf(int job) {
    long micros = state.nowMicros;
    for (int i = 0, free = state.freeProcessors; free < state.jobs.processors[job]; i++) {
      free += state.jobs.processors[state.running.get(i)];
      micros = state.dueMicros(state.running.get(i));
    }
    return micros;
  }

  private long endMicros(int job) {
    return state.startMicros(job) + state.jobs.run[job];
  }

  private void start(int job) {
    state.start(job);
    int position = byEnd.size();
    while (position > 0 && endMicros(byEnd.get(position - 1)) > endMicros(job)) {
      position--;
    }
    byEnd.insert(position, job);
  }

  private void passOneEvent() {
    if (byEnd.size() == 0 || state.nextArrivalMicros() <= endMicros(byEnd.get(0))) {
      state.advanceTo(state.nextArrivalMicros());
      state.arrive();
    } else {
      state.advanceTo(endMicros(byEnd.get(0)));
      state.end(byEnd.get(0));
      byEnd.remove(0);
    }
  }

  /** The log's own start, as in the authors' code. */
  @Override
  public long originMicros() {
    return 0;
  }

  @Override
  public int reservations() {
    return 0;
  }

  @Override
  public long shadowMicros() {
    return state.nowMicros;
  }
}
