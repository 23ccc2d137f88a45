package org.clustergym.internal.scenario.cell;

import java.util.Arrays;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;

/** Whom a placement evicts, and the columns that show it for each candidate. */
final class Victims {
  private final Simulator simulator;
  private final Workload workload;
  private final Residents residents;
  private final long[] missing;
  private int[] chosen = new int[32];

  Victims(Simulator simulator, Residents residents) {
    this.simulator = simulator;
    this.residents = residents;
    workload = simulator.workload();
    missing = new long[workload.resources()];
  }

  /**
   * Chooses whom a task would evict from a machine, and returns how many: tasks from the back of
   * the queue's order until there is room, less any that the later ones make needless.
   */
  int choose(int task, int machine) {
    for (int resource = 0; resource < missing.length; resource++) {
      missing[resource] =
          workload.request(task, resource) - simulator.cluster().free(machine, resource);
    }
    int taken = 0;
    while (anyMissing()) {
      addMissing(residents.get(machine, taken++), -1);
    }
    chosen = chosen.length < taken ? new int[2 * taken] : chosen;
    int count = 0;
    while (taken > 0) {
      int resident = residents.get(machine, --taken);
      addMissing(resident, 1);
      if (anyMissing()) {
        addMissing(resident, -1);
        chosen[count++] = resident;
      }
    }
    return count;
  }

  /** One of the tasks that {@link #choose} last chose. */
  int get(int position) {
    return chosen[position];
  }

  private void addMissing(int task, int sign) {
    for (int resource = 0; resource < missing.length; resource++) {
      missing[resource] += sign * workload.request(task, resource);
    }
  }

  private boolean anyMissing() {
    for (long amount : missing) {
      if (amount > 0) {
        return true;
      }
    }
    return false;
  }

  ColumnWriter declare(Columns layout, int[] candidates) {
    ColumnTable machines = layout.choices();
    int evicted =
        machines.amounts(
            "evicted", Resource.SHOWN_IN, "What the tasks that this choice would evict hold.");
    int tasks =
        machines.column("evicted_tasks", "", "How many tasks this choice would evict.").place();
    int weight =
        machines.column("evicted_weight", "", "The sum of their weights in the score.").place();
    int lostWork =
        machines
            .column(
                "lost_work",
                "",
                "Their weights times the time that they have run, as a share of the horizon.")
            .place();
    return (values, everything) -> {
      for (int row = 0; row < candidates.length && candidates[row] != Scheduler.EMPTY; row++) {
        int at = machines.start(row);
        Arrays.fill(values, at + evicted, at + lostWork + 1, 0);
        for (int i = choose(simulator.offered(), candidates[row]) - 1; i >= 0; i--) {
          for (int resource = 0; resource < missing.length; resource++) {
            values[at + evicted + resource] +=
                (float) ((double) workload.request(chosen[i], resource) * (1.0 / Table.UNIT));
          }
          values[at + tasks] += 1;
          values[at + weight] += (float) workload.weight(chosen[i]);
          double ranMicros =
              (double) simulator.tasks().runningMicros(chosen[i], simulator.nowMicros());
          values[at + lostWork] +=
              (float)
                  ((double) workload.weight(chosen[i])
                      * ranMicros
                      / (double) workload.horizonMicros());
        }
      }
    };
  }
}
