package org.clustergym.internal.scenario.log;

import java.util.stream.IntStream;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.loop.TaskRelaxation;
import org.clustergym.internal.trace.kubernetes.KubernetesLog.Period;
import org.clustergym.scenario.Columns;

/**
 * Nodes join, change and leave when the log says. The replay may have other pods on a node that
 * leaves than the real cluster had. They queue again, and keep their progress.
 */
final class NodeChanges
    implements SimulatorPlugin.Events, SimulatorPlugin.Observer, TaskRelaxation.Loosening {
  private final Simulator simulator;
  private final LogTasks tasks;
  private final PodLog pods;
  private final PodRules rules;

  /** By machine, the position among the log's changes of the last that it went through. */
  private final int[] current;

  private int next;

  NodeChanges(Simulator simulator, LogTasks tasks, PodLog pods, PodRules rules) {
    this.simulator = simulator;
    this.tasks = tasks;
    this.pods = pods;
    this.rules = rules;
    current = new int[simulator.workload().machines()];
  }

  @Override
  public void reset() {
    for (next = 0; nextEventMicros() <= 0; next++) {
      current[pods.changes.get(next).machine()] = next;
    }
    IntStream.range(0, current.length).forEach(this::enter);
  }

  @Override
  public long nextEventMicros() {
    return next < pods.changes.size()
        ? tasks.onEpisodesClock(pods.changes.get(next).period().fromMicros())
        : Long.MAX_VALUE;
  }

  @Override
  public void applyEvents() {
    for (; nextEventMicros() == simulator.nowMicros(); next++) {
      int machine = pods.changes.get(next).machine();
      rules.enter(machine, period(machine), -1);
      current[machine] = next;
      enter(machine);
      // A stand-in's times are only those of its own pods, so it lets them finish.
      if (!period(machine).present() && !pods.standIns.get(machine)) {
        simulator.drain(machine);
      }
    }
  }

  @Override
  public void loosen(TaskRelaxation episode) {
    episode.interrupt();
    pods.changes.forEach(change -> episode.mayGrow(change.machine(), change.period().capacity()));
  }

  private Period period(int machine) {
    return pods.changes.get(current[machine]).period();
  }

  private void enter(int machine) {
    Period period = period(machine);
    rules.enter(machine, period, 1);
    simulator.resize(machine, period.capacity().stream().mapToLong(Long::longValue).toArray());
  }

  @Override
  public ColumnWriter declare(Columns layout) {
    return SimulatorPlugin.Observer.up(layout, machine -> period(machine).present());
  }
}
