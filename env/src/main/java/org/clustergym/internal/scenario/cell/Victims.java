package org.clustergym.internal.scenario.cell;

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
  // A cell's resources.
  private static final int CPU = 0;
  private static final int MEMORY = 1;

  private final Simulator simulator;
  private final Workload workload;
  private final Residents residents;

  /** Entries of {@link #residents}. */
  private int[] chosen = new int[32];

  Victims(Simulator simulator, Residents residents) {
    this.simulator = simulator;
    this.residents = residents;
    workload = simulator.workload();
  }

  /**
   * Chooses whom a task would evict from a machine, and returns how many: tasks from the back of
   * the queue's order until there is room, less any that the later ones make needless.
   */
  private int choose(int task, int machine) {
    long cpu = workload.request(task, CPU) - simulator.cluster().free(machine, CPU);
    long memory = workload.request(task, MEMORY) - simulator.cluster().free(machine, MEMORY);
    int taken = 0;
    while (isMissing(cpu, memory) == 1) {
      int entry = residents.entry(machine, taken++);
      cpu -= residents.request(entry, CPU);
      memory -= residents.request(entry, MEMORY);
    }
    if (chosen.length < taken) {
      chosen = new int[2 * taken];
    }
    int count = 0;
    while (taken > 0) {
      int entry = residents.entry(machine, --taken);
      long needed =
          isMissing(cpu + residents.request(entry, CPU), memory + residents.request(entry, MEMORY));
      cpu += residents.request(entry, CPU) & (needed - 1);
      memory += residents.request(entry, MEMORY) & (needed - 1);
      chosen[count] = entry;
      count += (int) needed;
    }
    return count;
  }

  /** 1 if either amount is above 0, else 0. */
  private static long isMissing(long cpu, long memory) {
    return (-cpu | -memory) >>> 63;
  }

  /** Evicts those that a task would from a machine. */
  void evict(int task, int machine, CellLedger ledger) {
    // From the last entry of the machine's block, so that the others stay where they are.
    for (int i = choose(task, machine) - 1; i >= 0; i--) {
      ledger.evict(residents.task(chosen[i]), CellLedger.Cause.PREEMPTION);
    }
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
        int count = choose(simulator.offered(), candidates[row]);
        float cpu = 0;
        float memory = 0;
        float weights = 0;
        float lost = 0;
        for (int i = count - 1; i >= 0; i--) {
          int entry = chosen[i];
          double ranMicros = (double) (simulator.nowMicros() - residents.sinceMicros(entry));
          cpu += (float) ((double) residents.request(entry, CPU) * (1.0 / Table.UNIT));
          memory += (float) ((double) residents.request(entry, MEMORY) * (1.0 / Table.UNIT));
          weights += (float) residents.weight(entry);
          lost += (float) (residents.weight(entry) * ranMicros / (double) workload.horizonMicros());
        }
        values[at + evicted + CPU] = cpu;
        values[at + evicted + MEMORY] = memory;
        values[at + tasks] = count;
        values[at + weight] = weights;
        values[at + lostWork] = lost;
      }
    };
  }
}
