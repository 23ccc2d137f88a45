package org.clustergym.internal.scenario.yarn;

import java.util.Arrays;
import org.clustergym.internal.placement.loop.Bounding;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.hadoop.YarnJob;
import org.clustergym.scenario.CompletionRelaxation;

/**
 * YARN with no queues, heartbeats or faults, and every input local. An application takes at least
 * each stage's longest container, and its master holds its room for that long.
 *
 * @param growth the most times its own size that a fault makes a node
 */
record YarnBound(Workload workload, YarnPlan plan, double growth) implements Bounding {
  static YarnBound of(Workload workload, YarnPlan plan, Fault.Schedule faults) {
    return new YarnBound(
        workload, plan, faults.listed().stream().mapToDouble(Fault::size).reduce(1, Math::max));
  }

  @Override
  public double bound() {
    CompletionRelaxation relaxed =
        new CompletionRelaxation(
            Table.seconds(workload.horizonMicros()),
            Arrays.stream(workload.totalCapacities()).map(total -> growth * total).toArray());
    for (YarnPlan.Application application : plan.applications()) {
      double[] longest = new double[YarnJob.REDUCE + 1];
      double[] work = new double[workload.resources()];
      for (YarnPlan.Group group : application.groups().subList(1, application.groups().size())) {
        for (int task = group.firstTask(); task < group.firstTask() + group.tasks(); task++) {
          double seconds = Table.seconds(workload.durationMicros(task));
          longest[group.stage()] = Math.max(longest[group.stage()], seconds);
          hold(task, seconds, work);
        }
      }
      double aloneSeconds = Arrays.stream(longest).sum();
      hold(application.groups().get(0).firstTask(), aloneSeconds, work);
      relaxed.job(Table.seconds(application.submitMicros()), aloneSeconds, work);
    }
    return relaxed.bound();
  }

  private void hold(int task, double seconds, double[] work) {
    Arrays.setAll(
        work, resource -> work[resource] + seconds * (double) workload.request(task, resource));
  }
}
