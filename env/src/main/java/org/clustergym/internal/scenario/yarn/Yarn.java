package org.clustergym.internal.scenario.yarn;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.clustergym.env.Measure;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.plugin.WaitingTime;
import org.clustergym.internal.placement.queue.TaskQueue;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.EventHeap;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Measured;
import org.jspecify.annotations.Nullable;

/** YARN as a part of the simulator. Its instants are the nodes' heartbeats. */
final class Yarn
    implements Scheduler,
        SimulatorPlugin.Events,
        SimulatorPlugin.Observer,
        SimulatorPlugin.Reporter {

  private final Simulator simulator;
  final YarnPlan plan;
  private final int calmIntervals;
  private final Node[] nodes;
  private final Containers containers = new Containers();
  private final Request.Shared requests;
  private final EventHeap alarms = new EventHeap();
  private ResourceManager manager;
  private Heartbeats heartbeats;
  private @Nullable Request offered;

  @SuppressWarnings("NullAway.Init") // Each episode makes its own in reset.
  Yarn(Simulator simulator, YarnPlan plan, int calmIntervals) {
    this.simulator = simulator;
    this.plan = plan;
    this.calmIntervals = calmIntervals;
    nodes = new Node[simulator.workload().machines()];
    requests = new Request.Shared(plan, simulator.workload());
  }

  /** This part, and the score that it keeps the applications for. */
  List<SimulatorPlugin> withScore() {
    return List.of(
        this, WaitingTime.ofJobs(simulator, plan.applications()::size, () -> manager.open()));
  }

  @Override
  public void reset() {
    Workload workload = simulator.workload();
    containers.clear();
    requests.reset();
    for (int index = 0; index < workload.machines(); index++) {
      int machine = index;
      long[] size = new long[workload.resources()];
      Arrays.setAll(size, resource -> workload.capacity(machine, resource));
      long most = size[0] / Math.max(1, plan.rules().minimumAllocation().get(0));
      nodes[index] =
          new Node(index, plan.rackOf(index), size, containers, (int) Math.min(64, 2 * most));
    }
    manager = new ResourceManager(simulator, plan, nodes, containers, requests);
    heartbeats = new Heartbeats(plan, nodes, manager, alarms, calmIntervals);
  }

  @Override
  public void arrive(int task) {
    heartbeats.stir(simulator.nowMicros());
    manager.arrive(task);
  }

  @Override
  public long nextEventMicros() {
    return manager.allEnded() ? Long.MAX_VALUE : heartbeats.nextMicros();
  }

  @Override
  public void applyEvents() {
    manager.round.begin();
    if (simulator.nowMicros() == nextEventMicros()) {
      heartbeats.beat(simulator.nowMicros());
    }
  }

  @Override
  public int nextOffer(long[] fits) {
    offered = manager.next(fits);
    if (offered == null) {
      heartbeats.rest();
      return TaskQueue.NONE;
    }
    heartbeats.stir(simulator.nowMicros());
    if (offered.application.offeredAtMicros < 0) {
      offered.application.offeredAtMicros = simulator.nowMicros();
    }
    return offered.waiting(offered.count() - 1);
  }

  @Override
  public void place(int task, int machine) {
    manager.launch(requireNonNull(offered), nodes[machine]);
  }

  /** An application that turns its nodes down gives up the one that it had reserved. */
  @Override
  public void defer(int task) {
    manager.round.pass(requireNonNull(offered).application);
    manager.round.release(offered.application);
  }

  @Override
  public ColumnWriter declare(Columns layout) {
    YarnColumns columns = new YarnColumns(layout, nodes, plan);
    return (values, everything) ->
        columns.write(values, manager.round, offered, simulator.nowMicros());
  }

  @Override
  public void report(Map<Measured, Double> into) {
    manager.tally.report(into, simulator.nowMicros());
    into.put(
        new Measure("reservations", "", Measure.Better.NEITHER),
        (double) manager.round.reservations());
    manager.shareAmongAll();
    long memory = Math.max(1, manager.root.steadyShare[0]);
    manager
        .root
        .leaves()
        .forEach(
            leaf ->
                into.put(
                    Measure.share("steady_share_" + leaf.spec.path(), Measure.Better.NEITHER),
                    (double) leaf.steadyShare[0] / (double) memory));
  }
}
