package org.clustergym.internal.placement.queue;

import org.clustergym.internal.placement.state.MachineList;
import org.clustergym.internal.placement.state.Totals;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.scenario.ColumnTable;
import org.jspecify.annotations.Nullable;

/**
 * The waiting tasks, and the search for the first one that fits somewhere. A task's number is its
 * rank in the queue.
 *
 * <p>An instant ends with no task that fits. So at the next one, only a new arrival can fit any
 * machine, and an older task only a machine that was just freed. Within an instant the room for a
 * task that has had its turn only falls, so one that fails once needs no second look.
 */
public final class TaskQueue {
  public static final int NONE = -1;

  /** A search through the tree costs about as much as this many steps of a scan. */
  private static final int SCAN_STEPS_PER_SEARCH = 200;

  /** Building the tree costs about this many for each task. */
  private static final int SCAN_STEPS_TO_BUILD = 20;

  /** Finds a task's machines, and says whether it has any. */
  public interface Fit {
    /** Unless {@code anywhere}, only the freed machines can fit. */
    boolean find(int task, boolean anywhere);

    /** Where the run of tasks ends that are like this one, and so fail if it has. */
    default int endOfAlike(int task) {
      return task + 1;
    }
  }

  private final Workload workload;
  private final RankSet waiting = new RankSet();

  /** Not yet tried on every machine: new arrivals, and deferred tasks. */
  private final RankSet untried = new RankSet();

  /** The waiting tasks that are not resting. It is null, for speed, until one has rested. */
  private @Nullable RankSet awake;

  private final RankSet forAwake = new RankSet();

  private final SizeIndex sizes;
  private final MachineList freed;
  private final Totals totalRequest;
  private final Totals totalPriority = new Totals(1);

  /** Takes over from the scan once that has proved the dearer, as it is in a very long queue. */
  private @Nullable SizeTree tree;

  /** Kept only once someone has asked for it. */
  private @Nullable Backlog backlog;

  /** By how many steps scanning has lately cost more than the tree would have. */
  private long scanDebt;

  private long lowestPriority;
  private long highestPriority;
  private int size;
  private int totalRecent;

  /** Tasks ahead of this one have had their turn in this instant. */
  private int cursor;

  /** The {@code end} for which the size index was aimed in this instant, or NONE. */
  private int aimedFor;

  private long totalWeight;
  private double totalQueuedAtMicros;

  public TaskQueue(Workload workload) {
    this.workload = workload;
    sizes = new SizeIndex(workload.resources());
    freed = new MachineList(workload.machines());
    totalRequest = new Totals(workload.resources());
  }

  public void load() {
    waiting.reset(workload.tasks());
    untried.reset(workload.tasks());
    awake = null;
    sizes.load(workload);
    freed.clear();
    totalRequest.clear();
    if (backlog != null) {
      backlog.clear();
    }
    dropTree();
    lowestPriority = Long.MAX_VALUE;
    highestPriority = Long.MIN_VALUE;
    size = 0;
    totalRecent = 0;
    totalPriority.clear();
    totalWeight = 0;
    totalQueuedAtMicros = 0;
  }

  /** Makes room for a task that was appended since {@link #load}. */
  public void admit(int task) {
    waiting.grow(workload.tasks());
    untried.grow(workload.tasks());
    if (awake != null) {
      awake.grow(workload.tasks());
    }
    sizes.admit(workload, task);
    dropTree();
  }

  private void dropTree() {
    tree = null;
    scanDebt = 0;
  }

  public void add(int task) {
    waiting.add(task);
    untried.add(task);
    count(task, 1);
    notePriority(task);
  }

  /** Widens the range of the priorities that have been seen. */
  public void notePriority(int task) {
    lowestPriority = Math.min(lowestPriority, workload.priority(task));
    highestPriority = Math.max(highestPriority, workload.priority(task));
  }

  public void remove(int task) {
    waiting.remove(task);
    untried.remove(task);
    count(task, -1);
  }

  private RankSet offerable() {
    return awake == null ? waiting : awake;
  }

  /** Keeps a waiting task out of every search, until {@link #defer} lets it in again. */
  public void rest(int task) {
    if (awake == null) {
      awake = forAwake;
      awake.reset(workload.tasks());
      for (int each = first(); each != RankSet.NONE; each = waiting.next(each + 1)) {
        awake.add(each);
      }
      dropTree();
    }
    untried.remove(task);
    setAwake(task, false);
  }

  private void setAwake(int task, boolean isAwake) {
    if (awake != null && isAwake) {
      awake.add(task);
    } else if (awake != null) {
      awake.remove(task);
    }
    if (tree != null) {
      tree.update(task);
    }
  }

  private void count(int task, int sign) {
    setAwake(task, sign > 0);
    if (backlog != null) {
      backlog.count(task, sign);
    }
    size += sign;
    totalRecent += workload.carriedOver(task) ? 0 : sign;
    totalPriority.add(0, workload.priority(task), sign);
    totalWeight += (long) sign * workload.weight(task);
    totalQueuedAtMicros += (double) (sign * workload.queuedAtMicros(task));
    for (int resource = 0; resource < workload.resources(); resource++) {
      totalRequest.add(resource, workload.request(task, resource), sign);
    }
  }

  public Backlog backlog(long[] units) {
    if (backlog == null) {
      backlog = new Backlog(workload, units);
      for (int task = first(); task != RankSet.NONE; task = waiting.next(task + 1)) {
        backlog.count(task, 1);
      }
    }
    return backlog;
  }

  public int first() {
    return waiting.next(0);
  }

  /** Leaves an offered task waiting until the next instant. */
  public void defer(int task) {
    untried.add(task);
    if (awake != null) {
      setAwake(task, true);
    }
  }

  public void beginInstant() {
    freed.clear();
    cursor = 0;
    aimedFor = NONE;
  }

  /** Call after a machine gains room. */
  public void freed(int machine) {
    if (size > 0) {
      freed.add(machine);
    }
  }

  public MachineList freed() {
    return freed;
  }

  /**
   * The first task of this instant, numbered below {@code end}, that fits; or NONE.
   *
   * @param room by resource and machine, what those tasks may take
   */
  public int nextOffer(long[][] room, int end, Fit fit) {
    if (freed.size() == 0) {
      return firstUntried(end, fit);
    }
    if (tree == null && scanDebt > (long) SCAN_STEPS_TO_BUILD * workload.tasks()) {
      useTree();
    }
    scanDebt = Math.max(0, scanDebt - SCAN_STEPS_PER_SEARCH);
    return tree == null ? scan(room, end, fit) : search(tree, room, end, fit);
  }

  /** While no machine has gained room, no task that has been tried can fit. */
  private int firstUntried(int end, Fit fit) {
    for (int task; cursor < end && (task = untried.next(cursor)) != RankSet.NONE && task < end; ) {
      cursor = task + 1;
      if (fit.find(task, untried.remove(task))) {
        return task;
      }
    }
    cursor = Math.max(cursor, end);
    return NONE;
  }

  /** Also for tests, which compare the two ways on queues too short to need the tree. */
  void useTree() {
    tree = new SizeTree(workload, offerable(), freed);
  }

  private int search(SizeTree tree, long[][] room, int end, Fit fit) {
    while (cursor < end) {
      int fresh = untried.next(cursor);
      int task =
          tree.firstThatFits(room, cursor, fresh == RankSet.NONE ? end : Math.min(fresh, end));
      cursor = Math.min(task + 1, end);
      if (task < end && fit.find(task, untried.remove(task))) {
        return task;
      }
    }
    return NONE;
  }

  private int scan(long[][] room, int end, Fit fit) {
    // Those before this are like one that has failed, unless they have yet to be tried.
    int hopeful = cursor;
    for (int group = cursor >> 12; cursor < end && group <= end >> 12; group++) {
      long words = offerable().group(group) & between(group, cursor >> 6, (end + 63) >> 6);
      if (words == 0) {
        continue;
      }
      // Machines only fill up within an instant, so an earlier aim lets through too many tasks and
      // never too few. With many freed machines that is cheaper than aiming again.
      if (aimedFor != end) {
        sizes.aimAt(room, freed);
        aimedFor = end;
      }
      for (words &= untried.group(group) | sizes.mayFitGroup(group);
          words != 0;
          words &= words - 1) {
        int word = (group << 6) + Long.numberOfTrailingZeros(words);
        scanDebt++;
        long fresh = untried.word(word);
        long older = hopeful >> 6 > word ? 0 : offerable().word(word) & sizes.mayFit(word);
        long tasks = (fresh | (older & from(word, hopeful))) & between(word, cursor, end);
        for (; tasks != 0; tasks &= (tasks - 1) & (fresh | from(word, hopeful))) {
          int task = (word << 6) + Long.numberOfTrailingZeros(tasks);
          scanDebt += 4 * (~fresh >>> task & 1);
          if (fit.find(task, ((fresh >>> task) & 1) != 0 && untried.remove(task))) {
            cursor = task + 1;
            aimedFor = freed.size() > SizeIndex.MAX_AIMS ? end : NONE;
            return task;
          }
          hopeful = fit.endOfAlike(task);
        }
      }
    }
    cursor = Math.max(cursor, end);
    return NONE;
  }

  /** The bits of any word that stand for numbers from this one on. */
  private static long from(int word, int first) {
    return ~ColumnTable.firstRows(first, word);
  }

  /**
   * The bits that stand for numbers in [from, to), in any word from the first's to the second's.
   */
  public static long between(int word, int from, int to) {
    return (word == from >> 6 ? -1L << from : -1) & (word == to >> 6 ? ~(-1L << to) : -1);
  }

  /**
   * Lists the waiting tasks behind this one in queue order, then those ahead of it from the head.
   * Returns how many were listed.
   */
  public int following(int task, int[] into) {
    int listed = Math.min(into.length, size - 1);
    for (int i = 0; i < listed; i++) {
      task = waiting.next(task + 1);
      if (task == RankSet.NONE) {
        task = waiting.next(0);
      }
      into[i] = task;
    }
    return listed;
  }

  /** This and the totals include the task on offer. */
  public int size() {
    return size;
  }

  public double totalRequest(int resource) {
    return totalRequest.get(resource);
  }

  /** How many of the waiting tasks were not carried over from before the start. */
  public int totalRecent() {
    return totalRecent;
  }

  public double totalPriority() {
    return totalPriority.get(0);
  }

  /** Of the tasks that have arrived so far. */
  public long lowestPriority() {
    return lowestPriority;
  }

  public long highestPriority() {
    return highestPriority;
  }

  public long totalWeight() {
    return totalWeight;
  }

  public double totalQueuedAtMicros() {
    return totalQueuedAtMicros;
  }
}
