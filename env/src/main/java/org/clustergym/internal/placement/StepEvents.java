package org.clustergym.internal.placement;

import org.clustergym.internal.core.Accounts;
import org.clustergym.internal.core.StepLog;
import org.clustergym.internal.placement.energy.Energy;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Cluster;
import org.clustergym.internal.placement.state.TaskStates;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;

/** Keeps what a step tells a reward. */
final class StepEvents
    implements Accounts.StepRecorder, SimulatorPlugin.Holder, SimulatorPlugin.Timer {
  private final Simulator simulator;
  private final StepLog log = new StepLog();
  private final Energy energy;
  private double reportedKwh;
  private double[] capacity = {};

  StepEvents(Simulator simulator, Energy energy) {
    this.energy = energy;
    this.simulator = simulator;
  }

  @Override
  public void reset() {
    capacity = simulator.workload().totalCapacities();
    reportedKwh = 0;
    log.clear();
  }

  @Override
  public void hold(int task, int machine, int sign) {
    Workload workload = simulator.workload();
    TaskStates tasks = simulator.tasks();

    if (sign > 0 ? !simulator.ranBefore(task) : !tasks.waits(task)) {
      (sign > 0 ? log.started : log.ended)
          .add(
              new StepLog.Task(
                  workload.origin(task),
                  workload.job(task),
                  workload.user(task),
                  Table.seconds(tasks.waitMicros(task, simulator.nowMicros())),
                  workload.size(task, capacity),
                  tasks.wasEvicted(task)));
    }
  }

  @Override
  public void pass(long micros) {
    Cluster cluster = simulator.cluster();
    for (int resource = 0; resource < capacity.length; resource++) {
      log.waitingShareSeconds +=
          Table.seconds(micros)
              * simulator.queue().totalRequest(resource)
              / Math.max(1, cluster.totalCapacity(resource))
              / capacity.length;
    }
    log.busyShareSeconds += Table.seconds(micros) * cluster.busyMachines() / cluster.machines();
  }

  @Override
  public StepLog take() {
    log.nowSeconds = Table.seconds(simulator.nowMicros());
    log.energyKwh = energy.kilowattHours() - reportedKwh;
    reportedKwh = energy.kilowattHours();
    return log;
  }
}
