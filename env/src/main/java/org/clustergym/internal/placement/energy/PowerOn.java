package org.clustergym.internal.placement.energy;

import java.util.ArrayList;
import java.util.List;
import org.clustergym.internal.placement.loop.QueueOrder;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.plugin.Pooled;
import org.clustergym.internal.placement.plugin.WaitingTime;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Settings;

/**
 * How a machine that is off comes on: after a task's {@link PowerOnDelay}, and its own {@link
 * WakeLatency}.
 */
public record PowerOn(long patienceMicros, long wakeMicros) {
  public static final PowerOn AT_ONCE = new PowerOn(0, 0);

  public static PowerOn of(Settings config) {
    return new PowerOn(
        config.micros("power.patience_s", 0, Table.MAX_SECONDS),
        config.micros("power.wake_s", 0, Table.MAX_SECONDS));
  }

  /** The most that this adds to a task's wait. */
  public double delayMicros() {
    return (double) patienceMicros + (double) wakeMicros;
  }

  /** Those of a scenario that serves its queue in order, in a list that takes more. */
  public List<SimulatorPlugin> parts(Simulator simulator) {
    WaitingTime score = WaitingTime.ofTasks(simulator);
    List<SimulatorPlugin> parts =
        new ArrayList<>(
            List.of(new QueueOrder(simulator), score, new Pooled(simulator.workload())));
    if (patienceMicros > 0) {
      parts.add(new PowerOnDelay(simulator, patienceMicros));
    }
    if (wakeMicros > 0) {
      parts.add(new WakeLatency(simulator, score, wakeMicros));
    }
    return parts;
  }
}
