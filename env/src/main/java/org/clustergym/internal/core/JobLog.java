package org.clustergym.internal.core;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.clustergym.env.Observation;
import org.clustergym.env.Step;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Dynamics;

/** Keeps what a {@link Step} tells, for a scenario whose work is whole jobs. */
public final class JobLog implements Dynamics.Watch {
  public final List<Step.Task> started = new ArrayList<>();
  public final List<Step.Task> ended = new ArrayList<>();
  private final LongSupplier nowMicros;
  private double waitingShareSeconds;
  private double busyShareSeconds;

  public JobLog(LongSupplier nowMicros) {
    this.nowMicros = nowMicros;
  }

  public void clear() {
    started.clear();
    ended.clear();
    waitingShareSeconds = 0;
    busyShareSeconds = 0;
  }

  public void pass(double seconds, double waitingShare, double busyShare) {
    waitingShareSeconds += seconds * waitingShare;
    busyShareSeconds += seconds * busyShare;
  }

  @Override
  public Step take(Observation after, int action) {
    Step step =
        new Step(
            after,
            action,
            Table.seconds(nowMicros.getAsLong()),
            List.copyOf(started),
            List.copyOf(ended),
            waitingShareSeconds,
            busyShareSeconds,
            0);
    clear();
    return step;
  }
}
