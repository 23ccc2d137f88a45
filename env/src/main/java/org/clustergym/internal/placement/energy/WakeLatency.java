package org.clustergym.internal.placement.energy;

import java.util.Arrays;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.loop.TaskRelaxation;
import org.clustergym.internal.placement.plugin.WaitingTime;

/**
 * A machine that is off takes time to wake. The tasks that it is given meanwhile hold their
 * resources at once, but go on waiting until it is ready.
 */
final class WakeLatency implements SimulatorPlugin.Holder, TaskRelaxation.Loosening {
  private final Simulator simulator;
  private final WaitingTime score;
  private final long wakeMicros;
  private final long[] readyMicros;

  /** When each machine last lost a task. One that gets another in that instant never went off. */
  private final long[] leftMicros;

  WakeLatency(Simulator simulator, WaitingTime score, long wakeMicros) {
    this.simulator = simulator;
    this.score = score;
    this.wakeMicros = wakeMicros;
    readyMicros = new long[simulator.workload().machines()];
    leftMicros = new long[readyMicros.length];
  }

  @Override
  public void reset() {
    Arrays.fill(readyMicros, 0);
    Arrays.fill(leftMicros, -1);
  }

  /** A task only holds its room for longer. So the bound holds as it is, but is not exact. */
  @Override
  public void loosen(TaskRelaxation episode) {}

  @Override
  public void hold(int task, int machine, int sign) {
    long now = simulator.nowMicros();
    if (sign < 0) {
      leftMicros[machine] = now;
    } else if (simulator.ranBefore(task)) {
      return;
    } else if (simulator.cluster().running(machine) == 1 && leftMicros[machine] < now) {
      readyMicros[machine] = Math.min(now + wakeMicros, simulator.workload().horizonMicros());
    }
    // A task that is evicted before its machine is ready gets the rest of that wait back.
    long micros = sign * Math.max(0, readyMicros[machine] - now);
    simulator.tasks().addWait(task, micros);
    score.charge(task, micros);
  }
}
