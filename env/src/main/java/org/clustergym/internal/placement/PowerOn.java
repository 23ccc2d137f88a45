package org.clustergym.internal.placement;

import java.util.ArrayList;
import java.util.List;
import org.clustergym.internal.config.Config;
import org.clustergym.internal.trace.Table;

/**
 * How a machine that is off comes on: after a task's {@link Patience}, and its own {@link Waking}.
 */
public record PowerOn(long patienceMicros, long wakeMicros) {
  static final PowerOn AT_ONCE = new PowerOn(0, 0);

  public static PowerOn of(Config config) {
    return new PowerOn(
        config.micros("power.patience_s", 0, Table.MAX_SECONDS),
        config.micros("power.wake_s", 0, Table.MAX_SECONDS));
  }

  /** The most that this adds to a task's wait. */
  public double delayMicros() {
    return (double) patienceMicros + (double) wakeMicros;
  }

  /** Those of a scenario that serves its queue in order, in a list that takes more. */
  public List<Part> parts(Simulator simulator) {
    WaitingTime score = WaitingTime.ofTasks(simulator);
    List<Part> parts =
        new ArrayList<>(
            List.of(new QueueOrder(simulator), score, new Pooled(simulator.workload())));
    if (patienceMicros > 0) {
      parts.add(new Patience(simulator, patienceMicros));
    }
    if (wakeMicros > 0) {
      parts.add(new Waking(simulator, score, wakeMicros));
    }
    return parts;
  }
}
