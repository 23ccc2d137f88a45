package org.clustergym.internal.placement.plugin;

import java.util.function.IntToLongFunction;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.core.WaitTally;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;

/** The measures of the tasks' waits. Means are over the tasks that begin in the queue. */
public final class Waits {
  private Waits() {}

  /** The score is each task's wait and lost work, times its weight. */
  public static Outcome of(
      Workload workload,
      long endMicros,
      int placed,
      IntToLongFunction waitMicros,
      IntToLongFunction lostMicros) {
    double[] capacity = workload.totalCapacities();
    WaitTally waits = new WaitTally(workload.tasks());
    double costMicros = 0;

    for (int task = 0; task < workload.tasks(); task++) {
      costMicros +=
          (double) workload.weight(task)
              * (double) (waitMicros.applyAsLong(task) + lostMicros.applyAsLong(task));
      // An episode that was cut short has tasks that never came.
      if (workload.startsOn(task) == Workload.QUEUED
          && workload.queuedAtMicros(task) <= endMicros) {
        waits.add(Table.seconds(waitMicros.applyAsLong(task)), workload.size(task, capacity));
      }
    }
    return waits.outcome(
        costMicros / Math.max(1, workload.queuedTasks()) / Table.MICROS_PER_SECOND,
        workload.queuedTasks(),
        placed);
  }
}
