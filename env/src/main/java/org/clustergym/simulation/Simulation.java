package org.clustergym.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.internal.store.History;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.Machines;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.store.Usage;
import org.clustergym.internal.trace.Band;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskEvent;
import org.clustergym.internal.trace.TaskUsage;
import org.jspecify.annotations.Nullable;

/**
 * A trace from a start time on, apart from any gym. Either the recorded scheduler places work, or
 * the caller does. Times are microseconds of the trace. For one thread.
 *
 * <pre>{@code
 * Simulation cell = Simulation.open("google-2011", start, end, Placer.CALLER);
 * while (cell.advanceToNextEvent()) {
 *   for (Instance waiting : cell.queue()) {
 *     cell.schedule(waiting.id(), choose(waiting));
 *   }
 * }
 * }</pre>
 */
public final class Simulation {
  /** Who starts instances. */
  public enum Placer {
    RECORDED,
    CALLER
  }

  private final TraceStore store;
  private final Machines machines;
  private final SimulationSnapshot.Header opened;
  private final Playback playback;
  private @Nullable Usage usage;
  private @Nullable List<Event> events;

  private Simulation(TraceStore store, SimulationSnapshot.Header header) {
    if (header.startMicros() < 0
        || header.nowMicros() < header.startMicros()
        || header.endMicros() <= header.nowMicros()
        || header.nowMicros() > Table.MAX_SECONDS * Table.MICROS_PER_SECOND) {
      throw new InputException(
          "a simulation needs 0 <= start < end, in microseconds of the trace, not [%d, %d)"
              .formatted(header.startMicros(), header.endMicros()));
    }
    this.store = store;
    opened = header;
    machines = store.machines();
    playback =
        new Playback(
            store, header.startMicros(), header.nowMicros(), header.placer() == Placer.CALLER);
  }

  /**
   * Opens a trace store for [start, end), in the recorded state after every event up to the start.
   */
  public static Simulation open(String trace, long startMicros, long endMicros, Placer placer) {
    TraceStore store = TraceStore.open(Home.standard(), trace).requiring(Table.TASK_EVENTS);
    Simulation simulation =
        new Simulation(
            store,
            new SimulationSnapshot.Header(
                trace,
                store.manifest().fingerprint(),
                placer,
                startMicros,
                endMicros,
                startMicros));
    simulation.playback.loadRecordedState();
    return simulation;
  }

  /** A new simulation that goes on exactly as the saved one would. */
  public static Simulation restore(SimulationSnapshot snapshot) {
    SimulationSnapshot.Header header = snapshot.content.header();
    TraceStore store = TraceStore.open(Home.standard(), header.trace());
    if (!store.manifest().fingerprint().equals(header.traceFingerprint())) {
      throw new InputException(
          "the trace store '"
              + header.trace()
              + "' holds other data than when this was saved. Import the same files again");
    }
    Simulation simulation = new Simulation(store, header);
    snapshot.content.instances().forEach(simulation.playback::load);
    return simulation;
  }

  /** An independent simulation at this moment. */
  public Simulation copy() {
    Simulation copy = new Simulation(store, opened.at(nowMicros()));
    playback.roster.all().map(Timeline::save).forEach(copy.playback::load);
    return copy;
  }

  /**
   * This moment, for {@link #restore}. It holds neither the trace nor the events that are being
   * kept.
   */
  public SimulationSnapshot snapshot() {
    return new SimulationSnapshot(
        new SimulationSnapshot.Content(
            opened.at(nowMicros()), playback.roster.all().map(Timeline::save).toList()));
  }

  /** The clock, in the trace's time. Every event up to and including it has been applied. */
  public long nowMicros() {
    return playback.nowMicros;
  }

  /** Applies every event up to and including this time, which must lie before the end. */
  public void advanceTo(long micros) {
    if (micros < nowMicros()
        || micros >= opened.endMicros()
        || micros > Table.MAX_SECONDS * Table.MICROS_PER_SECOND) {
      throw new SimulationException.WrongState(
          "cannot advance to %d: the clock is at %d, and stops before %d"
              .formatted(micros, nowMicros(), opened.endMicros()));
    }
    playback.advanceTo(micros);
  }

  /** Applies the events of the next time that has any. False, and no change, if none is left. */
  public boolean advanceToNextEvent() {
    long micros = playback.nextMicros(opened.endMicros() - 1);
    if (micros < opened.endMicros()) {
      playback.advanceTo(micros);
    }
    return micros < opened.endMicros();
  }

  /** Starts to keep events for {@link #takeEvents}. */
  public void recordEvents() {
    if (events == null) {
      events = new ArrayList<>();
      playback.listener = events::add;
    }
  }

  /** The events since the last call, the caller's placements among them. */
  public List<Event> takeEvents() {
    if (events == null) {
      throw new SimulationException.WrongState(
          "no events are being kept. Ask to record them first");
    }
    List<Event> taken = List.copyOf(events);
    events.clear();
    return taken;
  }

  /**
   * Starts a pending instance. Capacity and constraints are the caller's to respect, as Borg
   * overcommits.
   */
  public void schedule(InstanceId id, long machine) {
    if (opened.placer() != Placer.CALLER) {
      throw new SimulationException.WrongState(
          "the recorded scheduler places work here. Open the simulation with the caller as its placer");
    }
    Timeline timeline = alive(id);
    boolean up = machines.at(indexOf(machine), nowMicros()).up();
    if (timeline.state == History.RUNNING) {
      throw new SimulationException.Duplicate(
          "instance " + id + " already runs on machine " + timeline.machine);
    }
    if (timeline.state == History.HELD) {
      throw new SimulationException.WrongState(
          "instance " + id + " is held until its ENABLE event");
    }
    if (!up) {
      throw new SimulationException.WrongState("machine " + machine + " is down");
    }
    if (timeline.allocSet != Table.BLANK && !playback.runsAlloc(machine, timeline.allocSet)) {
      throw new SimulationException.WrongState(
          "instance "
              + id
              + " runs in alloc set "
              + timeline.allocSet
              + ", which has no instance on machine "
              + machine);
    }
    playback.schedule(timeline, machine);
  }

  /** Whether the machine meets the instance's constraints and different-machines rule now. */
  public boolean allows(InstanceId id, long machine) {
    long[] row = playback.row(alive(id));
    int profile = store.attributes().profile(indexOf(machine), nowMicros());
    return (!store.has(Table.MACHINE_ATTRIBUTES)
            || store.attributes().meeting(row[TaskEvent.CONSTRAINTS]).get(profile))
        && (row[TaskEvent.DIFFERENT_MACHINES] != 1
            || playback.roster.on(machine).stream()
                .noneMatch(
                    other -> other.id.collection() == id.collection() && !other.id.equals(id)));
  }

  /** Every instance that waits, in order of queueing time, then id. */
  public List<Instance> queue() {
    return queue(Integer.MAX_VALUE);
  }

  /** The head of the {@link #queue()}. */
  public List<Instance> queue(int limit) {
    return playback.roster.queue().limit(Math.max(0, limit)).map(this::view).toList();
  }

  /**
   * An instance as it is now. The result does not follow later events.
   *
   * @throws SimulationException.UnknownInstance unless it waits or runs
   */
  public Instance instance(InstanceId id) {
    return view(alive(id));
  }

  /** Every machine that the trace ever has, in order. */
  public List<Long> machineIds() {
    return IntStream.range(0, machines.count()).mapToObj(machines::id).toList();
  }

  /**
   * A machine as it is now, up or down. The result does not follow later events.
   *
   * @throws SimulationException.UnknownMachine if the id is not among {@link #machineIds}
   */
  public Machine machine(long id) {
    Machines.State state = machines.at(indexOf(id), nowMicros());
    List<Timeline> residents = playback.roster.on(id);
    Amounts requested = Amounts.ZERO;
    Amounts used = Amounts.ZERO;
    usage = usage == null ? store.newUsageReader() : usage;
    for (Timeline resident : residents) {
      requested =
          resident.allocSet == Table.BLANK
              ? requested.plus(resident.cpu, resident.memory)
              : requested;
      // An alloc's samples include the tasks inside it.
      long[] sample =
          resident.allocSet == Table.BLANK
              ? usage.at(
                  resident.id.collection(), resident.id.index(), nowMicros() - resident.shiftMicros)
              : null;
      used = sample == null ? used : used.plus(sample[TaskUsage.CPU], sample[TaskUsage.MEMORY]);
    }
    return new Machine(
        id,
        state.up(),
        new Amounts(state.cpu(), state.memory()),
        requested,
        used,
        residents.stream().map(resident -> resident.id).toList(),
        store.attributes().named(store.attributes().profile(state.machine(), nowMicros())));
  }

  /** The cell's counts and requests now. Each call visits every machine. */
  public Totals totals() {
    return playback.roster.totals(
        (int)
            IntStream.range(0, machines.count())
                .filter(machine -> machines.at(machine, nowMicros()).up())
                .count());
  }

  private Instance view(Timeline timeline) {
    long[] row = playback.row(timeline);
    int priority = (int) row[TaskEvent.PRIORITY];
    List<Band> bands = store.bands();
    return new Instance(
        timeline.id,
        Instance.State.valueOf(Timeline.PHASES.get(timeline.state).name()),
        timeline.machine,
        timeline.queuedAtMicros,
        new Amounts(timeline.cpu, timeline.memory),
        row[TaskEvent.DISK],
        priority,
        bands.get(Band.indexOf(bands, priority)).name(),
        (int) row[TaskEvent.SCHEDULING_CLASS],
        store.symbols().name(row[TaskEvent.USER]),
        row[TaskEvent.DIFFERENT_MACHINES] == 1,
        (int) row[TaskEvent.MISSING_INFO],
        timeline.isAlloc,
        timeline.allocSet);
  }

  private Timeline alive(InstanceId id) {
    Timeline timeline = playback.roster.find(id);
    if (timeline == null || timeline.state == History.GONE) {
      throw new SimulationException.UnknownInstance(
          "no instance " + id + " waits or runs at " + nowMicros());
    }
    return timeline;
  }

  private int indexOf(long machine) {
    int index = machines.indexOf(machine);
    if (index < 0) {
      throw new SimulationException.UnknownMachine("the trace has no machine " + machine);
    }
    return index;
  }
}
