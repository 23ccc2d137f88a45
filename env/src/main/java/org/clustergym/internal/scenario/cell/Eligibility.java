package org.clustergym.internal.scenario.cell;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.clustergym.internal.placement.state.Workload;
import org.jspecify.annotations.Nullable;

/**
 * The machines that a task may use whatever their load: its constraints, and different machines.
 */
final class Eligibility {
  private final Workload workload;
  private final CellPlan plan;
  private final Residents residents;
  private final int[] profiles;

  /** By constraints, a bit for each machine that meets them. Made on first use. */
  private final List<long @Nullable []> meeting = new ArrayList<>();

  /** For each task, twice the number of its constraints, plus 1 if it keeps apart. */
  private int[] rules = {};

  Eligibility(Workload workload, CellPlan plan, Residents residents) {
    this.workload = workload;
    this.plan = plan;
    this.residents = residents;
    profiles = new int[workload.machines()];
  }

  void load() {
    meeting.clear();
    rules = rules.length < workload.tasks() ? new int[workload.tasks() * 3 / 2] : rules;
    for (int task = 0; task < workload.tasks(); task++) {
      int row = workload.origin(task);
      rules[task] =
          (int)
              (2 * plan.tasks().get(row, CellPlan.CONSTRAINTS)
                  + plan.tasks().get(row, CellPlan.APART));
    }
  }

  void setProfile(int machine, int profile) {
    profiles[machine] = profile;
    for (int constraints = 0; constraints < meeting.size(); constraints++) {
      long[] bits = meeting.get(constraints);
      if (bits != null) {
        bits[machine >> 6] &= ~(1L << machine);
        bits[machine >> 6] |= plan.trace().meeting(constraints).get(profile) ? 1L << machine : 0;
      }
    }
  }

  /** A bit for each machine that meets the task's constraints; null if it has none. */
  long @Nullable [] machinesFor(int task) {
    int constraints = rules[task] >> 1;
    if (constraints == 0) {
      return null;
    }
    while (meeting.size() <= constraints) {
      meeting.add(null);
    }
    long[] bits = meeting.get(constraints);
    if (bits == null) {
      bits = new long[(profiles.length + 63) >> 6];
      BitSet passing = plan.trace().meeting(constraints);
      for (int machine = 0; machine < profiles.length; machine++) {
        bits[machine >> 6] |= passing.get(profiles[machine]) ? 1L << machine : 0;
      }
      meeting.set(constraints, bits);
    }
    return bits;
  }

  boolean allows(int task, int machine) {
    long[] allowed = machinesFor(task);
    return (allowed == null || (allowed[machine >> 6] >>> machine & 1) == 1)
        && isApart(task, machine);
  }

  /** False if the task must keep apart from one that the machine runs. */
  boolean isApart(int task, int machine) {
    return (rules[task] & 1) == 0 || !residents.holdsJob(machine, workload.job(task));
  }

  /** Whether two tasks are always allowed on the same machines. */
  boolean alike(int task, int other) {
    return rules[task] == rules[other]
        && ((rules[task] & 1) == 0 || workload.job(task) == workload.job(other));
  }
}
