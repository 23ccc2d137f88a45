package org.clustergym.internal.scenario.cell;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.queue.TaskQueue;
import org.clustergym.internal.placement.state.Cluster;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskUsage;
import org.clustergym.internal.util.EventHeap;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;
import org.jspecify.annotations.Nullable;

/**
 * A whole cell's rules: candidates from an index, preemption, machines that come and go, and tasks
 * that are withdrawn.
 */
final class Cell
    implements Scheduler,
        SimulatorPlugin.Events,
        SimulatorPlugin.Holder,
        SimulatorPlugin.Observer,
        TaskQueue.Fit {

  /** How often overload is looked for: the traces' own usage period. */
  private static final long TICK_MICROS = 300 * Table.MICROS_PER_SECOND;

  private static final int LATENCY_SENSITIVE_CLASS = 2;

  private final Workload workload;
  final CellPlan plan;
  private final Cluster cluster;
  private final TaskQueue queue;
  private final Simulator simulator;
  private final Tiers tiers;
  private final Residents residents;
  private final Eligibility eligibility;
  private final CellLedger ledger;
  private final EventHeap withdrawals = new EventHeap();
  private final List<CellPlan.MachineState> states = new ArrayList<>();
  private final Candidates candidates;
  private final Victims victims;
  private final long[] capacity;

  /** The priority tier whose tasks are being offered. They go from the highest down. */
  private int tier;

  @SuppressWarnings("unused") // Keeps the compiler from dropping the reads of prefetch.
  private long prefetched;

  private int nextChange;
  private long nextTickMicros;

  Cell(Simulator simulator, CellPlan plan, CellLedger ledger) {
    this.simulator = simulator;
    this.plan = plan;
    this.ledger = ledger;
    workload = simulator.workload();
    cluster = simulator.cluster();
    queue = simulator.queue();
    tiers = new Tiers(workload, plan.rules().productionPriority());
    residents = new Residents(workload);
    eligibility = new Eligibility(workload, plan, residents);

    candidates = new Candidates(workload, plan, tiers, eligibility, queue.freed());
    capacity = new long[workload.resources()];
    victims = new Victims(simulator, residents);
  }

  @Override
  public void reset() {
    tiers.load();
    residents.clear();
    eligibility.load();
    candidates.load();

    withdrawals.clear();
    states.clear();
    for (nextChange = 0; nextChange < workload.machines(); nextChange++) {
      CellPlan.MachineState state = plan.machines().get(nextChange);
      states.add(state);
      addRoom(state, 1);
      eligibility.setProfile(state.machine(), state.profile());
    }
    for (int task = 0; task < workload.tasks(); task++) {
      if (planned(task, CellPlan.LEAVES_AT) < workload.horizonMicros()) {
        withdrawals.add(planned(task, CellPlan.LEAVES_AT), task);
      }
    }
    nextTickMicros = 0;
  }

  /** A machine that is down has less than no room, so that even an empty request does not fit. */
  private void addRoom(CellPlan.MachineState state, int sign) {
    for (int resource = 0; resource < workload.resources(); resource++) {
      tiers.addCapacity(
          state.machine(), resource, sign * (state.up() ? state.usable().get(resource) : -1));
    }
  }

  @Override
  public void arrive(int task) {
    simulator.ask(task);
  }

  @Override
  public void hold(int task, int machine, int sign) {
    tiers.hold(machine, task, sign);
    if (sign > 0) {
      residents.add(machine, task, simulator.nowMicros() - runningMicros(task));
    } else {
      residents.remove(machine, task);
    }
  }

  @Override
  public long nextEventMicros() {
    long change =
        nextChange < plan.machines().size()
            ? plan.machines().get(nextChange).micros()
            : Long.MAX_VALUE;
    return Math.min(
        Math.min(change, nextTickMicros),
        Math.min(withdrawals.firstMicros(), ledger.nextRetryMicros()));
  }

  /** After an instant's completions and arrivals: withdrawals, machine changes, then overload. */
  @Override
  public void applyEvents() {
    long now = simulator.nowMicros();
    while (withdrawals.firstMicros() == now) {
      simulator.end(withdrawals.removeFirst());
    }
    while (nextChange < plan.machines().size() && plan.machines().get(nextChange).micros() == now) {
      change(plan.machines().get(nextChange++));
    }
    if (now == nextTickMicros) {
      for (int machine = 0; plan.rules().evictOnOverload() && machine < states.size(); machine++) {
        relieve(machine);
      }

      nextTickMicros += TICK_MICROS;
    }
    ledger.retry();
    tier = tiers.count() - 1;
    candidates.beginInstant();
  }

  private void change(CellPlan.MachineState state) {
    int machine = state.machine();
    while (!state.up() && residents.count(machine) > 0) {
      ledger.evict(residents.get(machine, 0), CellLedger.Cause.MACHINE_LOSS);
    }
    addRoom(states.set(machine, state), -1);
    addRoom(state, 1);
    for (int resource = 0; resource < capacity.length; resource++) {
      capacity[resource] = state.usable().get(resource);
    }
    simulator.resize(machine, capacity);
    eligibility.setProfile(machine, state.profile());
  }

  /** Evicts, the lowest priority first, until what the tasks really use fits the machine. */
  private void relieve(int machine) {
    long cpuOver = -states.get(machine).physical().get(0);
    long memoryOver = -states.get(machine).physical().get(1);
    for (int i = 0; i < residents.count(machine); i++) {
      long[] sample = usage(residents.get(machine, i));
      cpuOver += used(sample, TaskUsage.CPU);
      memoryOver += used(sample, TaskUsage.MEMORY);
    }
    for (int i = 0; (cpuOver > 0 || memoryOver > 0) && i < residents.count(machine); ) {
      int task = residents.get(machine, i);
      long[] sample = usage(task);
      boolean spared =
          workload.priority(task) >= plan.rules().productionPriority()
              && planned(task, CellPlan.SCHEDULING_CLASS) >= LATENCY_SENSITIVE_CLASS;
      boolean helps =
          (cpuOver > 0 && used(sample, TaskUsage.CPU) > 0)
              || (memoryOver > 0 && used(sample, TaskUsage.MEMORY) > 0);
      if (spared || !helps) {
        i++;
      } else {
        cpuOver -= used(sample, TaskUsage.CPU);
        memoryOver -= used(sample, TaskUsage.MEMORY);
        ledger.evict(task, CellLedger.Cause.OVERLOAD);
      }
    }
  }

  /** A task's samples move with its start. */
  private long @Nullable [] usage(int task) {
    long recordedStart = planned(task, CellPlan.RECORDED_START);
    return recordedStart == Table.BLANK
        ? null
        : plan.trace()
            .usage(
                workload.job(task),
                planned(task, CellPlan.INDEX),
                recordedStart + runningMicros(task));
  }

  private static long used(long @Nullable [] sample, int column) {
    return sample == null ? 0 : Math.max(0, sample[column]);
  }

  @Override
  public int nextOffer(long[] fits) {
    candidates.clear();
    for (; tier >= 0; tier--) {
      int task = queue.nextOffer(tiers.index(tier).room, tiers.end(tier), this);
      if (task != TaskQueue.NONE) {
        for (int word = 0; word < fits.length; word++) {
          fits[word] = ColumnTable.firstRows(candidates.found(), word);
        }
        candidates.emptyTheRest();
        prefetch();
        return task;
      }
    }
    candidates.emptyTheRest();
    return TaskQueue.NONE;
  }

  /**
   * Reads what the observation will, for all candidates in one tight loop, so that their cache
   * misses overlap. Java has no prefetch instruction.
   */
  private void prefetch() {
    long sum = 0;
    for (int slot = 0; slot < candidates.found(); slot++) {
      int machine = candidates.machines()[slot];
      sum += cluster.capacity(machine, 0);
      sum += residents.sinceMicros(Math.max(0, residents.entry(machine, 0)));
    }
    prefetched = sum;
  }

  @Override
  public boolean find(int task, boolean anywhere) {
    return candidates.find(task, tier, anywhere, simulator.nowMicros());
  }

  @Override
  public int endOfAlike(int task) {
    return candidates.endOfKind(task);
  }

  /** Each machine as it is now. */
  List<CellPlan.MachineState> machines() {
    return states;
  }

  @Override
  public void place(int task, int row) {
    placeOn(task, candidates.machines()[row]);
  }

  /** Preempts what the task needs there. */
  void placeOn(int task, int machine) {
    victims.evict(task, machine, ledger);
    simulator.launchForItsDuration(task, machine);
  }

  @Override
  public Optional<int[]> candidates() {
    return Optional.of(candidates.machines());
  }

  @Override
  public ColumnWriter declare(Columns layout) {
    return victims.declare(layout, candidates.machines());
  }

  private long runningMicros(int task) {
    return simulator.tasks().runningMicros(task, simulator.nowMicros());
  }

  private long planned(int task, int column) {
    return plan.of(workload, task, column);
  }
}
