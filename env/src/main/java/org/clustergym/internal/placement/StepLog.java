package org.clustergym.internal.placement;

import java.util.ArrayList;
import java.util.List;
import org.clustergym.env.Observation;
import org.clustergym.env.Step;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Dynamics;

/** Keeps what a {@link Step} tells. */
final class StepLog implements Dynamics.Watch, SimulatorPlugin.Holder, SimulatorPlugin.Timer {
  private final Simulator simulator;
  private final List<Step.Task> started = new ArrayList<>();
  private final List<Step.Task> ended = new ArrayList<>();
  private final Energy energy;
  private double reportedKwh;
  private double[] capacity = {};
  private double waitingShareSeconds;
  private double busyShareSeconds;

  StepLog(Simulator simulator, Energy energy) {
    this.energy = energy;
    this.simulator = simulator;
  }

  @Override
  public void reset() {
    capacity = simulator.workload().totalCapacities();
    reportedKwh = 0;
    clear();
  }

  private void clear() {
    started.clear();
    ended.clear();
    waitingShareSeconds = 0;
    busyShareSeconds = 0;
  }

  @Override
  public void hold(int task, int machine, int sign) {
    Workload workload = simulator.workload();
    TaskStates tasks = simulator.tasks();

    if (sign > 0 ? !simulator.ranBefore(task) : !tasks.waits(task)) {
      (sign > 0 ? started : ended)
          .add(
              new Step.Task(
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
      waitingShareSeconds +=
          Table.seconds(micros)
              * simulator.queue().totalRequest(resource)
              / Math.max(1, cluster.totalCapacity(resource))
              / capacity.length;
    }
    busyShareSeconds += Table.seconds(micros) * cluster.busyMachines() / cluster.machines();
  }

  @Override
  public Step take(Observation after, int action) {
    Step step =
        new Step(
            after,
            action,
            Table.seconds(simulator.nowMicros()),
            List.copyOf(started),
            List.copyOf(ended),
            waitingShareSeconds,
            busyShareSeconds,
            energy.kilowattHours() - reportedKwh);
    reportedKwh = energy.kilowattHours();
    clear();
    return step;
  }
}
