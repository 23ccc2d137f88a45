package org.clustergym.internal.scenario.batch;

import org.clustergym.internal.util.EventHeap;

/**
 * On pooled processors: at each instant jobs end, then jobs arrive, and then the policy has one
 * pass over the queue.
 */
final class Passes implements Protocol {
  private final BatchState state;
  private final Plan plan;
  private final int mostReservations;
  private final EventHeap ends = new EventHeap();

  // Room only shrinks within a pass. These hold the last pass in which a job was refused or
  // reserved.
  private int[] refusedIn = {};
  private int[] reservedIn = {};
  private int pass;
  private int reservations;

  /** The waiting jobs before this position cannot start in this pass. */
  private int tried;

  /** {@code mostReservations} is 0 for no backfilling. */
  Passes(BatchState state, Plan plan, int mostReservations) {
    this.state = state;
    this.plan = plan;
    this.mostReservations = mostReservations;
  }

  @Override
  public void begin() {
    ends.clear();
    refusedIn = new int[state.end - state.first];
    reservedIn = new int[refusedIn.length];
    pass = 0;
    nextPass();
  }

  @Override
  public boolean offers(int job) {
    return reservations < Math.max(1, mostReservations)
        ? reservedIn[job - state.first] != pass
        : starts(job);
  }

  @Override
  public boolean starts(int job) {
    if (state.jobs.processors[job] > state.freeProcessors || refusedIn[job - state.first] == pass) {
      return false;
    }
    if (plan.admits(job)) {
      return true;
    }
    refusedIn[job - state.first] = pass;
    return false;
  }

  @Override
  public void pick(int job) {
    if (starts(job)) {
      plan.start(job);
      state.start(job);
      ends.add(state.nowMicros + state.jobs.run[job], job);
    } else if (mostReservations == 0) {
      nextPass();
      return;
    } else {
      plan.reserve(job);
      reservations++;
      reservedIn[job - state.first] = pass;
      refusedIn[job - state.first] = pass;
    }
    if (!anyStarts()) {
      nextPass();
    }
  }

  @Override
  public void defer() {
    if (nextEventMicros() == Long.MAX_VALUE) {
      pick(state.waiting.get(0));
    } else {
      nextPass();
    }
  }

  private boolean anyStarts() {
    while (state.freeProcessors > 0 && tried < state.waiting.size()) {
      if (starts(state.waiting.get(tried))) {
        return true;
      }
      tried++;
    }
    return false;
  }

  private long nextEventMicros() {
    return Math.min(ends.firstMicros(), state.nextArrivalMicros());
  }

  private void nextPass() {
    while (!state.allStarted()) {
      state.advanceTo(nextEventMicros());
      while (ends.firstMicros() == state.nowMicros) {
        state.end(ends.removeFirst());
      }
      while (state.nextArrivalMicros() == state.nowMicros) {
        state.arrive();
      }
      plan.clear();
      pass++;
      reservations = 0;
      tried = 0;
      if (anyStarts()) {
        return;
      }
    }
  }

  @Override
  public long originMicros() {
    return state.jobs.submit[state.first];
  }

  @Override
  public int reservations() {
    return reservations;
  }

  @Override
  public long shadowMicros() {
    return plan.shadowMicros();
  }
}
