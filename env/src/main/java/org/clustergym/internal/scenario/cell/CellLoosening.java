package org.clustergym.internal.scenario.cell;

import org.clustergym.internal.placement.loop.TaskRelaxation;
import org.clustergym.internal.placement.state.Workload;

/** What the bound must allow for in a cell: evictions, withdrawals and machines that change. */
record CellLoosening(Workload workload, CellPlan plan) implements TaskRelaxation.Loosening {
  @Override
  public void loosen(TaskRelaxation episode) {
    episode.interrupt();
    plan.machines().forEach(state -> episode.mayGrow(state.machine(), state.usable()));
    for (int task = 0; task < workload.tasks(); task++) {
      episode.mayLeave(task, plan.of(workload, task, CellPlan.LEAVES_AT));
    }
  }
}
