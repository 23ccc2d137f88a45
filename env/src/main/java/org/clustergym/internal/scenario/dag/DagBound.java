package org.clustergym.internal.scenario.dag;

import java.util.Arrays;
import org.clustergym.scenario.CompletionRelaxation;

/**
 * Spark with executors that travel only to a job's first task. Which duration a task draws depends
 * on the policy, so each task takes the shortest that it could.
 */
final class DagBound {
  private DagBound() {}

  static double of(DagJob[] jobs, int executors) {
    CompletionRelaxation relaxed = new CompletionRelaxation(Double.POSITIVE_INFINITY, executors);
    for (DagJob job : jobs) {
      Plan plan = job.plan;
      double[] endsMs = new double[plan.parents.length];
      double workMs = 0;
      for (int stage : plan.query.parentsFirst()) {
        int tasks = plan.query.stages().get(stage).tasks();
        double taskMs =
            Arrays.stream(plan.durations[stage]).flatMapToInt(Arrays::stream).min().orElseThrow();
        workMs += tasks * taskMs;
        endsMs[stage] =
            Arrays.stream(plan.parents[stage]).mapToDouble(parent -> endsMs[parent]).max().orElse(0)
                + Math.ceil((double) tasks / executors) * taskMs;
      }
      double aloneMs = Executors.TRAVEL_MS + Arrays.stream(endsMs).max().orElseThrow();
      relaxed.job((double) job.arrivalMs / 1000, aloneMs / 1000, workMs / 1000);
    }
    return relaxed.bound();
  }
}
