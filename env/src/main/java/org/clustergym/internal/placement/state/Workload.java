package org.clustergym.internal.placement.state;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.clustergym.InputException;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.RadixSort;
import org.clustergym.internal.util.Shapes;
import org.clustergym.scenario.StateCopy;

/**
 * The machines and tasks of one episode, in arrays that are reused from one episode to the next.
 * Times are microseconds from the episode's start. A source calls {@link #clear}, adds, then {@link
 * #seal}s, which renumbers the tasks in queue order.
 *
 * <p>A task's fields lie side by side, and so do neighbours in the queue: with many environments to
 * a core, cache misses are most of a step's cost.
 */
public final class Workload implements StateCopy.Fixed {
  /** The {@link #startsOn} of a task that waits for the policy. */
  public static final int QUEUED = -1;

  /** The arrival time of a task that was running before the start. */
  public static final long CARRIED_OVER = -1;

  /** The limit on {@code cluster.machines}. */
  public static final int MAX_MACHINES = 100_000;

  /** The limit on the tasks of one episode. */
  public static final int MAX_TASKS = 20_000_000;

  /** The time that an episode which ends after its work shows as a half. */
  public static final long TIME_SCALE_MICROS = 600 * Table.MICROS_PER_SECOND;

  /** Beyond this a sum of two times could overflow. It is over 70,000 years. */
  private static final double MAX_HORIZON_MICROS = Long.MAX_VALUE / 4.0;

  private static final int ARRIVAL = 0;
  private static final int DURATION = 1;
  private static final int PRIORITY = 2;

  /** The weight in the upper half, and the machine that it starts on in the lower. */
  private static final int WEIGHT_AND_MACHINE = 3;

  private static final int REQUESTS = 4;

  private final long[][] capacity;
  private final int width;
  private final List<String> resourceNames;
  private final RadixSort sort = new RadixSort();
  private long horizonMicros;
  private long sampledMicros;
  private long scaleMicros;
  private long patienceMicros;
  private boolean endsWithWork;
  private int leftOut;
  private int tasks;
  private int queuedTasks;
  private long[] rows = {};
  private long[] spareRows = {};
  private long[] sortKeys = {};
  private long[] jobs = {};
  private int[] userOfJob = {};
  private int[] byArrival = {};
  private int[] byQueueOrder = {};

  public Workload(List<String> resourceNames, int machines) {
    this.resourceNames = resourceNames;
    int resources = resourceNames.size();
    capacity = new long[resources][machines];
    width = REQUESTS + resources;
  }

  public void clear(long horizonMicros) {
    this.horizonMicros = horizonMicros;
    sampledMicros = horizonMicros;
    scaleMicros = 0;
    patienceMicros = 0;
    endsWithWork = false;
    leftOut = 0;
    tasks = 0;
    queuedTasks = 0;
  }

  /**
   * For an episode that runs until its work is done. Its horizon is then far off and depends on
   * that work, so neither load samples nor the observation may go by it.
   *
   * @param sampledMicros the period over which load is sampled
   * @param scaleMicros the time that an observation shows as a half
   */
  public void setOpenEnded(long sampledMicros, long scaleMicros) {
    this.sampledMicros = sampledMicros;
    this.scaleMicros = scaleMicros;
  }

  /** Says that the horizon is only somewhere beyond the work, and is no time that anyone chose. */
  public void setEndsWithWork(boolean endsWithWork) {
    this.endsWithWork = endsWithWork;
  }

  public boolean endsWithWork() {
    return endsWithWork;
  }

  /**
   * Ends a sealed episode at {@code fixedMicros}, or if that is 0 long after its work could be
   * done.
   *
   * @param slackMicros for whatever else takes time than the tasks' own runs
   */
  public void endAfterWork(long lastArrivalMicros, long fixedMicros, double slackMicros) {
    double[] totals = totalCapacities();
    double workMicros = 0;
    long longest = 0;
    for (int task = 0; task < tasks; task++) {
      double share = 0;
      for (int resource = 0; resource < totals.length; resource++) {
        share = Math.max(share, (double) request(task, resource) / totals[resource]);
      }
      workMicros += share * (double) durationMicros(task);
      longest = Math.max(longest, durationMicros(task));
    }
    horizonMicros =
        fixedMicros > 0
            ? fixedMicros
            : farHorizon(
                (double) lastArrivalMicros + 8 * (workMicros + (double) longest) + slackMicros);
    patienceMicros = fixedMicros > 0 ? 0 : farHorizon(8 * (double) longest + slackMicros);
    endsWithWork = fixedMicros <= 0;
    setOpenEnded(Math.min(horizonMicros, lastArrivalMicros + longest + 1), TIME_SCALE_MICROS);
  }

  /**
   * After {@link #endAfterWork}: allows for tasks that run this many times as long, and for a
   * further pause.
   */
  public void bePatient(double slowdown, double pauseMicros) {
    patienceMicros =
        patienceMicros == 0
            ? 0
            : farHorizon((double) patienceMicros * Math.max(1, slowdown / 4) + pauseMicros);
  }

  /** A horizon that only has to lie beyond the work. */
  public static long farHorizon(double micros) {
    if (micros > MAX_HORIZON_MICROS) {
      throw new InputException(
          "an episode's work would take over 70,000 years. Check the units of its durations, sizes and rates");
    }
    return (long) micros;
  }

  /** Refuses an episode that is too large, before any memory is spent on it. */
  public static void requireWithinLimit(double tasks, String fix) {
    if (tasks > MAX_TASKS) {
      throw new InputException(
          "an episode would have %,.0f tasks, and the limit is %,d. %s"
              .formatted(tasks, MAX_TASKS, fix));
    }
  }

  /** Counts a task or job that no machine could ever run, and that is not added. */
  public void leaveOut() {
    leftOut++;
  }

  /** Adds to a sealed workload a task that arrives after all the others, and comes last. */
  public int append(long arrivalMicros, long durationMicros) {
    int task = add(arrivalMicros, durationMicros, 0, tasks, tasks, QUEUED);
    byArrival[task] = task;
    byQueueOrder[task] = task;
    return task;
  }

  public void setCapacity(int machine, int resource, long amount) {
    capacity[resource][machine] = amount;
  }

  /** From each machine's amounts. */
  public void setCapacities(long[][] machines) {
    for (int resource = 0; resource < capacity.length; resource++) {
      for (int machine = 0; machine < machines.length; machine++) {
        capacity[resource][machine] = machines[machine][resource];
      }
    }
  }

  /**
   * Adds a task and returns its number, for {@link #setRequest}.
   *
   * @param serial breaks ties in the queue, lowest first
   * @param startsOn the machine that already runs the task, or {@link #QUEUED}
   */
  public int add(
      long arrivalMicros, long durationMicros, long priority, long job, long serial, int startsOn) {
    if (tasks == byArrival.length) {
      grow();
    }
    int at = tasks * width;
    rows[at + ARRIVAL] = arrivalMicros;
    rows[at + DURATION] = durationMicros;
    rows[at + PRIORITY] = priority;
    rows[at + WEIGHT_AND_MACHINE] = 1L << Integer.SIZE | Integer.toUnsignedLong(startsOn);
    jobs[tasks] = job;
    queuedTasks += startsOn == QUEUED ? 1 : 0;
    sortKeys[tasks] = serial;
    return tasks++;
  }

  /** What a second of the task's wait costs, if not 1. */
  public void setWeight(int task, int weight) {
    rows[task * width + WEIGHT_AND_MACHINE] =
        (long) weight << Integer.SIZE | Integer.toUnsignedLong(startsOn(task));
  }

  public void setRequest(int task, int resource, long amount) {
    rows[task * width + REQUESTS + resource] = amount;
  }

  public void setRequests(int task, long[] amounts) {
    System.arraycopy(amounts, 0, rows, task * width + REQUESTS, amounts.length);
  }

  private void grow() {
    requireWithinLimit(tasks + 1.0, "Lower cluster.machines or episode.horizon_s");
    int size = Math.min(MAX_TASKS, Math.max(256, 2 * tasks));
    rows = Arrays.copyOf(rows, size * width);
    spareRows = new long[rows.length];
    sortKeys = Arrays.copyOf(sortKeys, size);
    jobs = Arrays.copyOf(jobs, size);
    byArrival = Arrays.copyOf(byArrival, size);
    byQueueOrder = Arrays.copyOf(byQueueOrder, size);
  }

  /**
   * Before {@link #seal}: keeps each task so many times, given its job and its largest request. A
   * repeat of a running task waits.
   */
  public void repeatTasks(LongBinaryOperator copiesOf) {
    int known = tasks;
    long[] oldRows = Arrays.copyOf(rows, known * width);
    long[] oldJobs = Arrays.copyOf(jobs, known);
    long[] serials = Arrays.copyOf(sortKeys, known);
    tasks = 0;
    queuedTasks = 0;
    for (int old = 0, at = 0; old < known; old++, at += width) {
      long largest = 0;
      for (int resource = 0; resource < resources(); resource++) {
        largest = Math.max(largest, oldRows[at + REQUESTS + resource]);
      }
      long copies = copiesOf.applyAsLong(oldJobs[old], largest);
      for (int copy = 0; copy < copies; copy++) {
        int task =
            add(
                oldRows[at + ARRIVAL],
                oldRows[at + DURATION],
                oldRows[at + PRIORITY],
                oldJobs[old] + ((long) copy << 48),
                serials[old],
                copy == 0 ? (int) oldRows[at + WEIGHT_AND_MACHINE] : QUEUED);
        System.arraycopy(oldRows, at + REQUESTS, rows, task * width + REQUESTS, resources());
      }
    }
  }

  /** Renumbers the tasks in queue order: priority, then arrival, then serial. */
  public void seal() {
    for (int task = 0; task < tasks; task++) {
      byArrival[task] = task;
    }
    sort.sort(byArrival, tasks, sortKeys);
    for (int task = 0; task < tasks; task++) {
      sortKeys[task] = queuedAtMicros(task);
    }
    sort.sort(byArrival, tasks, sortKeys);
    for (int task = 0; task < tasks; task++) {
      sortKeys[task] = -priority(task);
    }
    System.arraycopy(byArrival, 0, byQueueOrder, 0, tasks);
    sort.sort(byQueueOrder, tasks, sortKeys);

    long[] unsorted = rows;
    rows = spareRows;
    spareRows = unsorted;
    for (int rank = 0; rank < tasks; rank++) {
      System.arraycopy(unsorted, byQueueOrder[rank] * width, rows, rank * width, width);
      sortKeys[byQueueOrder[rank]] = rank;
    }
    for (int position = 0; position < tasks; position++) {
      byArrival[position] = (int) sortKeys[byArrival[position]];
    }
  }

  public int resources() {
    return capacity.length;
  }

  public int machines() {
    return capacity[0].length;
  }

  public int tasks() {
    return tasks;
  }

  public long horizonMicros() {
    return horizonMicros;
  }

  /** Usable capacity: overcommit is included. */
  public long capacity(int machine, int resource) {
    return capacity[resource][machine];
  }

  public long request(int task, int resource) {
    return rows[task * width + REQUESTS + resource];
  }

  public boolean carriedOver(int task) {
    return rows[task * width + ARRIVAL] == CARRIED_OVER;
  }

  /** When the task joins the queue, and its wait begins. */
  public long queuedAtMicros(int task) {
    return Math.max(0, rows[task * width + ARRIVAL]);
  }

  /** {@link Table#NEVER} for a task that runs for ever. */
  public long durationMicros(int task) {
    return rows[task * width + DURATION];
  }

  public long priority(int task) {
    return rows[task * width + PRIORITY];
  }

  /** What a second of the task's wait costs. */
  public int weight(int task) {
    return (int) (rows[task * width + WEIGHT_AND_MACHINE] >>> Integer.SIZE);
  }

  /** For jobs that are numbered from 0. Without this call they all have the user 0. */
  public void setUser(int job, int user) {
    userOfJob = job < userOfJob.length ? userOfJob : Arrays.copyOf(userOfJob, 2 * job + 1);
    userOfJob[job] = user;
  }

  public int user(int task) {
    return job(task) >= 0 && job(task) < userOfJob.length ? userOfJob[(int) job(task)] : 0;
  }

  public long job(int task) {
    return jobs[origin(task)];
  }

  public int startsOn(int task) {
    return (int) rows[task * width + WEIGHT_AND_MACHINE];
  }

  /** The task at this position in order of arrival. */
  public int byArrival(int position) {
    return byArrival[position];
  }

  /** The number that {@link #add} gave a task. */
  public int origin(int task) {
    return byQueueOrder[task];
  }

  public long sampledMicros() {
    return sampledMicros;
  }

  /** 0 unless {@link #setOpenEnded}. */
  public long scaleMicros() {
    return scaleMicros;
  }

  /**
   * Where the horizon is only an estimate, the episode goes on past it until no task has started or
   * ended for this long. 0 where the horizon is fixed.
   */
  public long patienceMicros() {
    return patienceMicros;
  }

  /** By resource, and at least 1, so that they can be divided by. */
  public double[] totalCapacities() {
    return Arrays.stream(capacity)
        .mapToDouble(each -> Math.max(1, Arrays.stream(each).asDoubleStream().sum()))
        .toArray();
  }

  /** The sum of a task's shares of the {@link #totalCapacities}. */
  public double size(int task, double[] totals) {
    double size = 0;
    for (int resource = 0; resource < totals.length; resource++) {
      size += (double) request(task, resource) / totals[resource];
    }
    return size;
  }

  /** Whether a machine has room for a task. {@code room} is by resource and machine. */
  public boolean fits(int task, long[][] room, int machine) {
    return Shapes.fits(rows, task * width + REQUESTS, room, machine);
  }

  /** How many of the tasks that begin in the queue are larger than every machine. */
  public int tooLarge() {
    int count = 0;
    int machine = 0;
    for (int task = 0; task < tasks; task++) {
      int tried = 0;
      // Goes on from the last machine that would do, which most likely does again.
      for (; tried < machines() && !fits(task, capacity, machine); tried++) {
        machine = (machine + 1) % machines();
      }
      count += tried == machines() && startsOn(task) == QUEUED ? 1 : 0;
    }
    return count;
  }

  /** How many tasks begin in the queue, as against on a machine. */
  public int queuedTasks() {
    return queuedTasks;
  }

  public List<String> resourceNames() {
    return resourceNames;
  }

  public int leftOut() {
    return leftOut;
  }
}
