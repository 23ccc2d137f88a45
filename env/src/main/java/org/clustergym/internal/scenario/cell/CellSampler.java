package org.clustergym.internal.scenario.cell;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.clustergym.env.Futures;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.future.Twin;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.SliceRules;
import org.clustergym.internal.scenario.StartRange;
import org.clustergym.internal.store.Machines;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.store.Usage;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskEvent;
import org.clustergym.internal.util.LongRows;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/** Cuts a cell's episode from a {@link CellWindow}. */
final class CellSampler implements WorkloadSampler, CellPlan.Trace {
  private static final int LEFT_OUT = -1;

  private final TraceStore store;
  private final Machines machines;
  private final SliceRules size;
  private final CellPlan.Rules rules;
  private final StartRange range;
  private final LongFunction<CellWindow> windows;
  private final @Nullable Usage usage;
  private final CellPlan plan;

  /** Where each machine of the trace is in the episode. */
  private final int[] positionOf;

  private final List<Long> constraints = new ArrayList<>(List.of(TaskEvent.UNCONSTRAINED));
  private final Map<Long, Integer> numberOfConstraints = new HashMap<>();
  private long startMicros;
  private long endMicros;

  CellSampler(
      TraceStore store,
      SliceRules size,
      CellPlan.Rules rules,
      StartRange range,
      LongFunction<CellWindow> windows) {
    this.store = store;
    this.size = size;
    this.rules = rules;
    this.range = range;
    this.windows = windows;
    plan = new CellPlan(rules, this);
    machines = store.machines();
    usage = rules.evictOnOverload() ? store.newUsageReader() : null;
    positionOf = new int[machines.count()];
  }

  @Override
  public int machines() {
    return size.machines();
  }

  @Override
  public List<SimulatorPlugin> parts(Simulator simulator) {
    CellLedger ledger = new CellLedger(simulator, plan);
    return List.of(
        new Cell(simulator, plan, ledger),
        ledger,
        ledger.score(),
        new Recorded(simulator.workload(), plan),
        new CellLoosening(simulator.workload(), plan));
  }

  /** Twice the symbol of its constraints, which all samplers share, plus 1 if it keeps apart. */
  @Override
  public long traits(int origin) {
    return 2 * constraints.get((int) plan.tasks().get(origin, CellPlan.CONSTRAINTS))
        + plan.tasks().get(origin, CellPlan.APART);
  }

  /** Gives those to a task of another plan that has this sampler as its trace. */
  void setTraits(LongRows tasks, int task, long traits) {
    tasks.set(task, CellPlan.CONSTRAINTS, numberOf(traits >> 1));
    tasks.set(task, CellPlan.APART, keepsApart(traits) ? 1 : 0);
  }

  static boolean keepsApart(long traits) {
    return (traits & 1) == 1;
  }

  @Override
  public Futures futures(PlacementSource source, Settings config, Simulator real) {
    Cell cell = real.roles().only(Cell.class);
    return new Twin(source, config, this, real, twin -> new TwinCell(twin, cell, this));
  }

  @Override
  public BitSet meeting(int number) {
    return store.attributes().meeting(constraints.get(number));
  }

  @Override
  public long @Nullable [] usage(long job, long index, long recordedMicros) {
    return usage == null ? null : usage.at(job, index, recordedMicros);
  }

  @Override
  public void draw(long seed, Workload into) {
    Rng rng = new Rng(seed);
    startMicros = range.drawMicros(rng);
    endMicros = startMicros + size.horizonMicros();

    into.clear(size.horizonMicros());
    plan.clear(seed);
    addMachines(rng, into, plan.machines());
    CellWindow window = windows.apply(startMicros);
    for (int task = 0, spell = 0; task < window.tasks.size(); task++) {
      int end = (int) window.tasks.get(task, CellWindow.END_SPELL);
      while (spell < end && window.spells.get(spell, CellWindow.ENDED_AT) <= startMicros) {
        spell++;
      }
      if (spell < end && window.spells.get(spell, CellWindow.QUEUED_AT) < endMicros) {
        addTask(window, task, spell, end, into);
      }
      spell = end;
    }
    into.seal();
  }

  private void addMachines(Rng rng, Workload into, List<CellPlan.MachineState> states) {
    for (int machine = 0; machine < positionOf.length; machine++) {
      boolean chosen = rng.nextInt(positionOf.length - machine) < size.machines() - states.size();
      positionOf[machine] = chosen ? states.size() : LEFT_OUT;
      if (chosen) {
        CellPlan.MachineState state = stateAt(machine, startMicros);
        states.add(state);
        into.setCapacity(state.machine(), 0, state.usable().get(0));
        into.setCapacity(state.machine(), 1, state.usable().get(1));
      }
    }
    // A machine's own events come first, so one that is removed and added at once is still emptied.
    Stream<CellPlan.MachineState> events =
        machines.changesAfter(startMicros).stream()
            .takeWhile(change -> change.micros() < endMicros)
            .filter(change -> positionOf[change.machine()] != LEFT_OUT)
            .map(change -> state(change, change.micros()));
    Stream<CellPlan.MachineState> attributes =
        store.attributes().changesAfter(startMicros).stream()
            .takeWhile(change -> change.micros() < endMicros)
            .filter(change -> positionOf[change.machine()] != LEFT_OUT)
            .map(change -> stateAt(change.machine(), change.micros()));
    Stream.concat(events, attributes)
        .sorted(Comparator.comparingLong(CellPlan.MachineState::micros))
        .forEachOrdered(states::add);
  }

  private CellPlan.MachineState stateAt(int machine, long micros) {
    return state(machines.at(machine, micros), micros);
  }

  private CellPlan.MachineState state(Machines.State recorded, long micros) {
    long cpu = recorded.usable() ? recorded.cpu() : 0;
    long memory = recorded.usable() ? recorded.memory() : 0;
    return new CellPlan.MachineState(
        micros - startMicros,
        positionOf[recorded.machine()],
        recorded.usable(),
        List.of(size.usableCpu(cpu), size.usableMemory(memory)),
        List.of(cpu, memory),
        store.attributes().profile(recorded.machine(), micros));
  }

  /** Takes the task's spells that end after the start. */
  private void addTask(CellWindow window, int task, int first, int end, Workload into) {
    LongRows tasks = window.tasks;
    LongRows spells = window.spells;
    long job = tasks.get(task, CellWindow.JOB);
    long startedAt = spells.get(first, CellWindow.STARTED_AT);
    // A task that Borg never placed belongs to a machine by lot, so a share of the cell has its
    // share.
    int home =
        positionOf[
            startedAt != Table.NEVER
                ? (int) spells.get(first, CellWindow.MACHINE)
                : Math.floorMod(
                    Rng.derive(job, tasks.get(task, CellWindow.INDEX)), positionOf.length)];
    if (home == LEFT_OUT || (startedAt == Table.NEVER && !rules.neverStarted())) {
      return;
    }
    boolean running = startedAt <= startMicros;
    boolean leavesWaiting = spells.get(end - 1, CellWindow.STARTED_AT) == Table.NEVER;
    long endedAt = spells.get(end - 1, CellWindow.ENDED_AT);
    long duration =
        leavesWaiting || endedAt == Table.NEVER
            ? Table.NEVER
            : overlap(spells, first, end, Table.NEVER);
    int added =
        into.add(
            running
                ? Workload.CARRIED_OVER
                : Math.max(0, spells.get(first, CellWindow.QUEUED_AT) - startMicros),
            duration,
            tasks.get(task, CellWindow.PRIORITY),
            job,
            task,
            running && plan.machines().get(home).up() ? home : Workload.QUEUED);
    into.setWeight(added, rules.weight((int) tasks.get(task, CellWindow.PRIORITY)));
    into.setRequest(added, 0, tasks.get(task, CellWindow.CPU));
    into.setRequest(added, 1, tasks.get(task, CellWindow.MEMORY));

    LongRows extra = plan.tasks();
    extra.add();
    extra.set(
        added,
        CellPlan.LEAVES_AT,
        leavesWaiting && endedAt != Table.NEVER ? endedAt - startMicros : Table.NEVER);
    extra.set(added, CellPlan.CONSTRAINTS, numberOf(tasks.get(task, CellWindow.CONSTRAINTS)));
    extra.set(added, CellPlan.APART, tasks.get(task, CellWindow.APART));
    extra.set(added, CellPlan.SCHEDULING_CLASS, tasks.get(task, CellWindow.SCHEDULING_CLASS));
    extra.set(added, CellPlan.INDEX, tasks.get(task, CellWindow.INDEX));
    extra.set(
        added,
        CellPlan.RECORDED_START,
        startedAt == Table.NEVER ? Table.BLANK : Math.max(startMicros, startedAt));
    addRecordedFate(spells, first, end, extra, added);
  }

  private void addRecordedFate(LongRows spells, int first, int end, LongRows extra, int task) {
    long waited = 0;
    long lost = 0;
    long evictions = 0;
    for (int spell = first; spell < end; spell++) {
      long startedAt = spells.get(spell, CellWindow.STARTED_AT);
      long endedAt = spells.get(spell, CellWindow.ENDED_AT);
      waited +=
          Math.max(
              0,
              Math.min(endMicros, Math.min(startedAt, endedAt))
                  - Math.max(startMicros, spells.get(spell, CellWindow.QUEUED_AT)));
      if (spells.get(spell, CellWindow.EVICTED) == 1 && endedAt < endMicros) {
        lost += endedAt - Math.max(startMicros, startedAt);
        evictions++;
      }
    }
    extra.set(task, CellPlan.RECORDED_WAIT, waited);
    extra.set(task, CellPlan.RECORDED_LOST, lost);
    extra.set(task, CellPlan.RECORDED_RUN, overlap(spells, first, end, endMicros));
    extra.set(task, CellPlan.RECORDED_EVICTIONS, evictions);
    extra.set(
        task,
        CellPlan.RECORDED_PLACED,
        spells.get(first, CellWindow.STARTED_AT) < endMicros ? 1 : 0);
  }

  /** How long the spells ran between the start and a later time. */
  private long overlap(LongRows spells, int first, int end, long toMicros) {
    long sum = 0;
    for (int spell = first; spell < end; spell++) {
      sum +=
          Math.max(
              0,
              Math.min(toMicros, spells.get(spell, CellWindow.ENDED_AT))
                  - Math.max(startMicros, spells.get(spell, CellWindow.STARTED_AT)));
    }
    return sum;
  }

  /** Without the attribute table every machine would lack every attribute, so none is tested. */
  private int numberOf(long symbol) {
    if (!TaskEvent.isConstrained(symbol) || !store.has(Table.MACHINE_ATTRIBUTES)) {
      return 0;
    }
    return numberOfConstraints.computeIfAbsent(
        symbol,
        added -> {
          constraints.add(added);
          return constraints.size() - 1;
        });
  }
}
