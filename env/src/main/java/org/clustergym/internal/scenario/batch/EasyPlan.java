package org.clustergym.internal.scenario.batch;

/**
 * EASY backfilling (Lifka, 1995): one reservation, which later jobs must end by or leave room for.
 */
final class EasyPlan implements Plan {
  private final BatchState state;
  private long shadowMicros;
  private long spare;

  EasyPlan(BatchState state) {
    this.state = state;
  }

  @Override
  public void clear() {
    shadowMicros = Long.MAX_VALUE;
  }

  @Override
  public long shadowMicros() {
    return shadowMicros;
  }

  private boolean outlastsShadow(int job) {
    return state.nowMicros + state.jobs.estimate[job] > shadowMicros;
  }

  @Override
  public boolean admits(int job) {
    int size = state.jobs.processors[job];
    return size <= state.freeProcessors && (size <= spare || !outlastsShadow(job));
  }

  @Override
  public void start(int job) {
    if (outlastsShadow(job)) {
      spare -= state.jobs.processors[job];
    }
  }

  @Override
  public void reserve(int job) {
    spare = (long) state.freeProcessors - state.jobs.processors[job];
    int next = 0;
    do {
      shadowMicros = Math.max(state.nowMicros, state.dueMicros(state.running.get(next)));
      for (;
          next < state.running.size() && state.dueMicros(state.running.get(next)) <= shadowMicros;
          next++) {
        spare += state.jobs.processors[state.running.get(next)];
      }
    } while (spare < 0);
  }
}
