package org.clustergym.internal.scenario.yarn;

import org.clustergym.internal.trace.hadoop.Calculator;
import org.clustergym.internal.trace.hadoop.QueueSpec;
import org.jspecify.annotations.Nullable;

/** A queue's children that ask for containers, in the order in which they are served. */
final class Ranking {
  private final QueueSpec.Ordering ordering;
  private final Calculator calculator;
  private final long[] cluster;
  private Claimant[] asking = {};
  private Claimant[] touched = {};
  private int expected;
  private int askingCount;
  private int touchedCount;

  Ranking(QueueSpec.Ordering ordering, Calculator calculator, long[] cluster) {
    this.ordering = ordering;
    this.calculator = calculator;
    this.cluster = cluster;
  }

  /** Makes room for one more child. Call before any is touched. */
  void expect() {
    if (++expected > asking.length) {
      asking = new Claimant[2 * expected];
      touched = new Claimant[2 * expected];
    }
  }

  /** Call when a child's rank may have changed, or whether it asks. */
  void touch(Claimant child) {
    if (!child.touched) {
      child.touched = true;
      touched[touchedCount++] = child;
    }
  }

  void touchAll() {
    for (int place = 0; place < askingCount; place++) {
      touch(asking[place]);
    }
  }

  /** The first child that has not been passed in this round, or null. */
  @Nullable Claimant first(long round) {
    while (touchedCount > 0) {
      settle(touched[--touchedCount]);
    }
    for (int place = 0; place < askingCount; place++) {
      if (asking[place].passedRound != round) {
        return asking[place];
      }
    }
    return null;
  }

  private void settle(Claimant child) {
    child.touched = false;
    int place = child.place;
    if (child.asked == 0 || !child.eligible) {
      if (place >= 0) {
        for (askingCount--; place < askingCount; place++) {
          put(asking[place + 1], place);
        }
        child.place = -1;
      }
      return;
    }
    child.rank(ordering, calculator, cluster);
    place = place < 0 ? askingCount++ : place;
    for (; place > 0 && child.precedes(asking[place - 1]); place--) {
      put(asking[place - 1], place);
    }
    for (; place + 1 < askingCount && asking[place + 1].precedes(child); place++) {
      put(asking[place + 1], place);
    }
    put(child, place);
  }

  private void put(Claimant child, int place) {
    asking[place] = child;
    child.place = place;
  }
}
