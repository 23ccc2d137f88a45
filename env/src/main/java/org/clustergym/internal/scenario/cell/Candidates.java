package org.clustergym.internal.scenario.cell;

import java.util.Arrays;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.queue.TaskQueue;
import org.clustergym.internal.placement.state.MachineList;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.Rng;

/**
 * The machines that a cell offers for a task: the first few that take it, going round the cell from
 * a random machine. They are machines with free room; only if there is none, those where the task
 * can preempt.
 */
final class Candidates {
  private static final int NO_KIND = -1;

  private final Workload workload;
  private final CellPlan plan;
  private final Tiers tiers;
  private final Eligibility eligibility;
  private final MachineList freed;
  private final int[] machines;
  private int found;

  /**
   * Neighbours in the queue with equal requests and rules are of one kind: where one fails, all do.
   * A kind is named by the number after its last task.
   */
  private int[] kinds = {};

  /** In this instant, only freed machines can have free room for this kind. */
  private int crowdedKind;

  /** Since the last placement, no machine takes this kind. */
  private int hopelessKind;

  Candidates(
      Workload workload, CellPlan plan, Tiers tiers, Eligibility eligibility, MachineList freed) {
    this.workload = workload;
    this.plan = plan;
    this.tiers = tiers;
    this.eligibility = eligibility;
    this.freed = freed;
    machines = new int[plan.rules().candidates()];
  }

  void load() {
    kinds = kinds.length < workload.tasks() ? new int[workload.tasks() * 3 / 2] : kinds;
    for (int task = workload.tasks() - 1; task >= 0; task--) {
      boolean same =
          task + 1 < workload.tasks()
              && workload.priority(task) == workload.priority(task + 1)
              && eligibility.alike(task, task + 1);
      for (int resource = 0; same && resource < workload.resources(); resource++) {
        same = workload.request(task, resource) == workload.request(task + 1, resource);
      }
      kinds[task] = same ? kinds[task + 1] : task + 1;
    }
  }

  int endOfKind(int task) {
    return kinds[task];
  }

  void beginInstant() {
    crowdedKind = NO_KIND;
  }

  void clear() {
    found = 0;
    hopelessKind = NO_KIND;
  }

  /** Unless {@code anywhere}, the task is known to fit no machine but freed ones. */
  boolean find(int task, int tier, boolean anywhere, long nowMicros) {
    int kind = kinds[task];
    if (kind == hopelessKind) {
      return false;
    }
    int first =
        (int) (((Rng.derive(plan.seed() + nowMicros, task) >>> 32) * workload.machines()) >>> 32);
    search(task, tiers.index(0), first, anywhere && kind != crowdedKind);
    if (found == 0 && tier > 0) {
      crowdedKind = kind;
      search(task, tiers.index(tier), first, anywhere);
    }
    hopelessKind = found == 0 ? kind : hopelessKind;
    return found > 0;
  }

  private void search(int task, RoomIndex index, int first, boolean anywhere) {
    if (anywhere || freed.size() > index.words()) {
      searchCell(task, index, first);
    } else {
      searchFreed(task, index, first);
    }
  }

  private void searchCell(int task, RoomIndex index, int first) {
    index.aimAt(workload, task);
    searchBetween(task, index, first, workload.machines());
    searchBetween(task, index, 0, first);
  }

  /** Adds the machines in [from, to) that take the task, while there are slots. */
  private void searchBetween(int task, RoomIndex index, int from, int to) {
    long[] allowed = eligibility.machinesFor(task);
    int end = (to + 63) >> 6;
    for (int word = index.nextWord(from >> 6, end);
        word < end && found < machines.length;
        word = index.nextWord(word + 1, end)) {
      long bits =
          index.mayFit(word)
              & (allowed == null ? -1 : allowed[word])
              & TaskQueue.between(word, from, to);
      for (; bits != 0 && found < machines.length; bits &= bits - 1) {
        int machine = (word << 6) + Long.numberOfTrailingZeros(bits);
        if (index.fits(machine, workload, task) && eligibility.isApart(task, machine)) {
          machines[found++] = machine;
        }
      }
    }
  }

  /** Gives what {@link #searchCell} would, by sorting the few that fit into its order. */
  private void searchFreed(int task, RoomIndex index, int first) {
    for (int i = 0; i < freed.size(); i++) {
      int machine = freed.get(i);
      if (index.fits(machine, workload, task) && eligibility.allows(task, machine)) {
        int at = found;
        found = Math.min(found + 1, machines.length);
        for (;
            at > 0 && Integer.compareUnsigned(machines[at - 1] - first, machine - first) > 0;
            at--) {
          if (at < found) {
            machines[at] = machines[at - 1];
          }
        }
        if (at < found) {
          machines[at] = machine;
        }
      }
    }
  }

  /** Marks the rows that the search left without a machine. */
  void emptyTheRest() {
    Arrays.fill(machines, found, machines.length, Scheduler.EMPTY);
  }

  int found() {
    return found;
  }

  int[] machines() {
    return machines;
  }
}
