package org.clustergym.internal.placement;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.ClusterState;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.plugin.WaitingTime;
import org.clustergym.internal.placement.queue.TaskQueue;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;

/** A {@link ClusterState} as a workload that comes to its one decision at the state's moment. */
public final class ClusterStateSampler implements WorkloadSampler {
  private static final double MAX_AMOUNT = 1e17;

  private final ClusterState state;
  private final List<String> names;
  private final double[] scales;
  private final long nowMicros;
  private final Consumer<Workload> clear;
  private final List<SimulatorPlugin> more;

  /** The number that the workload gave the task on offer. */
  private int offered;

  private ClusterStateSampler(
      ClusterState state,
      List<Resource> resources,
      Consumer<Workload> clear,
      List<SimulatorPlugin> more) {
    this.more = more;
    this.state = state;
    names = resources.stream().map(Resource::name).toList();
    scales = resources.stream().mapToDouble(each -> Math.pow(10, each.decimals())).toArray();
    this.clear = clear;
    nowMicros = Math.round(state.nowSeconds() * Table.MICROS_PER_SECOND);
    if (state.machines().isEmpty() || state.waiting().isEmpty() || !(state.nowSeconds() >= 0)) {
      throw new InputException("a state needs a machine, a waiting task, and a time from 0 up");
    }
  }

  /** {@code clear} empties a workload, and gives it the scenario's horizon. */
  public static Dynamics of(
      PlacementSource source, ClusterState state, Columns columns, Consumer<Workload> clear) {
    return of(source, state, columns, clear, List.of());
  }

  /** The same, with parts that tell what a state cannot. */
  public static Dynamics of(
      PlacementSource source,
      ClusterState state,
      Columns columns,
      Consumer<Workload> clear,
      List<SimulatorPlugin> more) {
    return new Placement(
        source, new ClusterStateSampler(state, source.resources(), clear, more), columns);
  }

  @Override
  public int machines() {
    return state.machines().size();
  }

  @Override
  public void draw(long seed, Workload into) {
    clear.accept(into);
    if (nowMicros >= into.horizonMicros()) {
      throw new InputException(
          "the state's time must be before the scenario's horizon, "
              + into.horizonMicros() / Table.MICROS_PER_SECOND
              + " s");
    }
    into.setCapacities(
        state.machines().stream()
            .map(machine -> amounts(machine.capacity()))
            .toArray(long[][]::new));
    for (int machine = 0; machine < machines(); machine++) {
      for (ClusterState.Task task : state.machines().get(machine).running()) {
        add(task, machine, into);
      }
    }
    offered = into.tasks();
    state.waiting().forEach(task -> add(task, Workload.QUEUED, into));
    into.seal();
  }

  private void add(ClusterState.Task task, int startsOn, Workload into) {
    if (!(task.arrivalSeconds() <= state.nowSeconds())) {
      throw new InputException(
          "a task arrives at " + task.arrivalSeconds() + " s, which is after the state's time");
    }
    long arrivalMicros =
        task.arrivalSeconds() < 0
            ? Workload.CARRIED_OVER
            : Math.round(task.arrivalSeconds() * Table.MICROS_PER_SECOND);
    into.setRequests(
        into.add(arrivalMicros, Table.NEVER, task.priority(), into.tasks(), into.tasks(), startsOn),
        amounts(task.request()));
  }

  private long[] amounts(Map<String, Double> named) {
    long[] amounts = new long[names.size()];
    int found = 0;
    for (int resource = 0; resource < amounts.length; resource++) {
      Double amount = named.get(names.get(resource));
      if (amount != null) {
        found++;
        double whole = amount * scales[resource];
        if (!(whole >= 0 && whole <= MAX_AMOUNT)) {
          throw new InputException(
              "%s is %s, which is negative or too large. Give it in the unit of the scenario's log"
                  .formatted(names.get(resource), amount));
        }
        amounts[resource] = Math.round(whole);
      }
    }
    if (found < named.size()) {
      throw Names.unknown(
          "resource",
          named.keySet().stream().filter(name -> !names.contains(name)).findFirst().orElse(""),
          names);
    }
    return amounts;
  }

  @Override
  public List<SimulatorPlugin> parts(Simulator simulator) {
    return Stream.concat(
            Stream.of(new Moment(simulator), WaitingTime.ofTasks(simulator)), more.stream())
        .toList();
  }

  /**
   * Lets the tasks gather until the state's moment, and then offers the one that the caller named.
   */
  private final class Moment implements Scheduler, SimulatorPlugin.Events {
    private final Simulator simulator;

    Moment(Simulator simulator) {
      this.simulator = simulator;
    }

    @Override
    public long nextEventMicros() {
      return nowMicros;
    }

    @Override
    public void applyEvents() {}

    @Override
    public void arrive(int task) {
      simulator.ask(task);
    }

    @Override
    public int nextOffer(long[] fits) {
      if (simulator.nowMicros() < nowMicros) {
        return TaskQueue.NONE;
      }
      Workload workload = simulator.workload();
      int task =
          IntStream.range(0, workload.tasks())
              .filter(each -> workload.origin(each) == offered)
              .findFirst()
              .orElseThrow();
      if (!simulator.cluster().findFits(workload, task, fits)) {
        throw new InputException(
            "the task on offer fits none of the machines, so there is nothing to choose");
      }
      return task;
    }

    @Override
    public void place(int task, int row) {
      throw new UnsupportedOperationException("a described state has no next step");
    }
  }
}
