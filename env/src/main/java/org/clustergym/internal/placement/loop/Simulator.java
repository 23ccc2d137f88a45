package org.clustergym.internal.placement.loop;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.placement.queue.TaskQueue;
import org.clustergym.internal.placement.state.Cluster;
import org.clustergym.internal.placement.state.TaskStates;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.EventHeap;
import org.clustergym.scenario.Ledger;

/**
 * The loop of every scenario that places tasks on machines. At each instant tasks end, then tasks
 * arrive, then the parts have their events, and then the scheduler offers tasks for as long as it
 * has one.
 */
public final class Simulator {
  private final Workload workload;
  private final Cluster cluster;
  private final TaskQueue queue;
  private final TaskStates tasks = new TaskStates();
  private final EventHeap completions = new EventHeap();
  private final TaskQueue.Fit fit = this::findFits;
  private final Roles roles;
  private final long[] fits;
  private final int[] machineOfRow;
  private long nowMicros;
  private long pauseMicros = Long.MAX_VALUE;

  /** The workload's horizon, or a later one while tasks keep starting and ending. */
  private long horizonMicros;

  /** When a task last started or ended; -1 if none has. */
  private long progressMicros;

  private int offered = TaskQueue.NONE;
  private int arrived;
  private int placed;

  /** The workload may be filled anew before each {@link #start}. */
  public Simulator(Workload workload, Function<Simulator, List<SimulatorPlugin>> parts) {
    this.workload = workload;
    cluster = new Cluster(workload.resources(), workload.machines());
    queue = new TaskQueue(workload);
    roles = new Roles(parts.apply(this));
    machineOfRow =
        roles
            .scheduler
            .candidates()
            .orElseGet(() -> IntStream.range(0, workload.machines()).toArray());
    fits = new long[(machineOfRow.length + 63) >> 6];
  }

  /** Goes to the first decision. */
  public void start() {
    nowMicros = 0;
    horizonMicros = workload.horizonMicros();
    progressMicros = -1;
    arrived = 0;
    placed = 0;
    cluster.load(workload);
    queue.load();
    tasks.load(workload, 0);
    completions.clear();
    roles.reset();
    for (int task = 0; task < workload.tasks(); task++) {
      if (workload.startsOn(task) != Workload.QUEUED) {
        queue.notePriority(task);
        run(task, workload.startsOn(task));
        endOnTime(task);
      }
    }
    beginInstant(() -> {});
  }

  /** Gives the task on offer a row that it {@link #fits}, and goes to the next decision. */
  public void place(int row) {
    roles.scheduler.place(offered, row);
    advance();
  }

  /** Leaves the task on offer waiting until the next event, and goes to the next decision. */
  public void defer() {
    queue.defer(offered);
    roles.scheduler.defer(offered);
    advance();
  }

  /** Makes the clock stop at this time, after its events. There is then no task on offer. */
  public void pauseAt(long micros) {
    pauseMicros = micros;
  }

  /** Makes a change in a pause, as an instant of its own. It may {@link Workload#append} tasks. */
  public void beginInstant(Runnable change) {
    int known = workload.tasks();
    queue.beginInstant();
    change.run();
    tasks.load(workload, known);
    for (int task = known; task < workload.tasks(); task++) {
      queue.admit(task);
    }
    applyEvents();
    advance();
  }

  /** Goes to the next decision, pause or end. */
  public void advance() {
    while ((offered = roles.scheduler.nextOffer(fits)) == TaskQueue.NONE) {
      // A task of no length makes this the same time again: it ends once nothing else fits.
      long nextMicros =
          Math.min(
              roles.nextEventMicros(), Math.min(completions.firstMicros(), nextArrivalMicros()));
      if (nextMicros >= horizonMicros
          && progressMicros >= 0
          && nextMicros - progressMicros < workload.patienceMicros()) {
        horizonMicros = progressMicros + workload.patienceMicros();
      }
      nextMicros = Math.min(nextMicros, horizonMicros);
      roles.pass(Math.min(nextMicros, pauseMicros) - nowMicros);
      nowMicros = Math.min(nextMicros, pauseMicros);
      if (nextMicros > pauseMicros || nowMicros == horizonMicros) {
        return;
      }
      queue.beginInstant();
      applyEvents();
    }
  }

  private void applyEvents() {
    while (completions.firstMicros() == nowMicros) {
      int task = completions.removeFirst();
      // An eviction leaves the task's entry behind.
      if (tasks.runs(task)
          && tasks.runningMicros(task, nowMicros) == workload.durationMicros(task)) {
        end(task);
      }
    }
    while (nextArrivalMicros() == nowMicros) {
      int task = workload.byArrival(arrived++);
      if (workload.startsOn(task) == Workload.QUEUED) {
        roles.scheduler.arrive(task);
      }
    }
    roles.applyEvents();
  }

  private long nextArrivalMicros() {
    return arrived < workload.tasks()
        ? workload.queuedAtMicros(workload.byArrival(arrived))
        : Long.MAX_VALUE;
  }

  /**
   * For a scheduler: the first task in queue order that has not had its turn in this instant, and
   * fits.
   */
  public int firstThatFits() {
    return queue.nextOffer(cluster.free(), workload.tasks(), fit);
  }

  private boolean findFits(int task, boolean anywhere) {
    return (anywhere
            ? cluster.findFits(workload, task, fits)
            : cluster.findFits(workload, task, queue.freed(), fits))
        && roles.narrow(task, fits);
  }

  /** Puts a task in the queue. One that runs is evicted, and will start over. */
  public void ask(int task) {
    int machine = tasks.machineOf(task);
    tasks.queue(task, nowMicros);
    release(task, machine);
    queue.add(task);
  }

  /** Puts the tasks of a machine in the queue again. They keep their progress. */
  public void drain(int machine) {
    for (int task = 0; cluster.running(machine) > 0; task++) {
      if (tasks.machineOf(task) == machine) {
        tasks.keepProgress(task, nowMicros);
        ask(task);
      }
    }
  }

  /** Has a task that a part held back tried on every machine, if it still waits. */
  public void tryAgain(int task) {
    if (tasks.waits(task)) {
      queue.defer(task);
    }
  }

  /** Gives a waiting task its resources, until a part calls {@link #end}. */
  public void launch(int task, int machine) {
    queue.remove(task);
    placed += tasks.wasEvicted(task) ? 0 : 1;
    run(task, machine);
  }

  public void launchForItsDuration(int task, int machine) {
    launch(task, machine);
    endOnTime(task);
  }

  private void endOnTime(int task) {
    long beginsMicros = nowMicros - tasks.runningMicros(task, nowMicros);
    if (workload.durationMicros(task) < horizonMicros - beginsMicros) {
      completions.add(beginsMicros + workload.durationMicros(task), task);
    }
  }

  /** Ends a task that has arrived, whether it waits or runs. */
  public void end(int task) {
    int machine = tasks.machineOf(task);
    if (tasks.waits(task)) {
      queue.remove(task);
    }
    tasks.end(task, nowMicros);
    release(task, machine);
  }

  public void resize(int machine, long[] capacity) {
    cluster.resize(machine, capacity);
    queue.freed(machine);
  }

  /** For a running task whose request changes. The caller gives the amounts back at its end. */
  public void allocate(int machine, long[] more) {
    cluster.allocate(machine, more);
    queue.freed(machine);
  }

  private void run(int task, int machine) {
    tasks.run(task, machine, nowMicros);
    hold(task, machine, 1);
  }

  /** Takes a task off its machine, if it had one. */
  private void release(int task, int machine) {
    if (machine >= 0) {
      hold(task, machine, -1);
      queue.freed(machine);
    }
  }

  private void hold(int task, int machine, int sign) {
    progressMicros = nowMicros;
    cluster.hold(machine, workload, task, sign);
    roles.hold(task, machine, sign);
  }

  /** Whether a task that takes a machine now was running there before the episode. */
  public boolean ranBefore(int task) {
    return workload.startsOn(task) != Workload.QUEUED && !tasks.wasEvicted(task);
  }

  public Workload workload() {
    return workload;
  }

  public Cluster cluster() {
    return cluster;
  }

  public TaskQueue queue() {
    return queue;
  }

  public TaskStates tasks() {
    return tasks;
  }

  public int[] machineOfRow() {
    return machineOfRow;
  }

  public Roles roles() {
    return roles;
  }

  /** Its parts that play a role, or are of a class. */
  public <T extends SimulatorPlugin> List<T> parts(Class<T> role) {
    return roles.playing(role);
  }

  /** The score, with the measures of every plugin that reports. */
  public Outcome outcome() {
    Outcome outcome = roles.only(Score.class).outcome();
    parts(SimulatorPlugin.Reporter.class).forEach(part -> part.report(outcome.details()));
    outcome.details().put(Ledger.UNPLACEABLE, (double) workload.leftOut() + workload.tooLarge());
    return outcome;
  }

  public boolean done() {
    return offered == TaskQueue.NONE;
  }

  public int offered() {
    return offered;
  }

  /** 64 rows to a word: the bit of each that the task on offer fits. */
  public long fits(int word) {
    return fits[word];
  }

  public long nowMicros() {
    return nowMicros;
  }

  /**
   * How many tasks have started for the first time, not counting those that ran before the episode.
   */
  public int placed() {
    return placed;
  }
}
