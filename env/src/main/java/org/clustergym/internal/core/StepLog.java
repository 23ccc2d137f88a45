package org.clustergym.internal.core;

import java.util.ArrayList;
import java.util.List;
import org.clustergym.env.Observation;
import org.clustergym.env.Step;

/** Gathers what a {@link Step} tells. */
public final class StepLog {
  public final List<Step.Task> started = new ArrayList<>();
  public final List<Step.Task> ended = new ArrayList<>();
  public double waitingShareSeconds;
  public double busyShareSeconds;

  public void clear() {
    started.clear();
    ended.clear();
    waitingShareSeconds = 0;
    busyShareSeconds = 0;
  }

  /** Ends a step, and begins the next. */
  public Step take(Observation after, int action, double nowSeconds, double energyKwh) {
    Step step =
        new Step(
            after,
            action,
            nowSeconds,
            List.copyOf(started),
            List.copyOf(ended),
            waitingShareSeconds,
            busyShareSeconds,
            energyKwh);
    clear();
    return step;
  }
}
