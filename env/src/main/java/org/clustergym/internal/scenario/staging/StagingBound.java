package org.clustergym.internal.scenario.staging;

import java.util.Arrays;
import org.clustergym.internal.placement.loop.Bounding;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.clustergym.scenario.CompletionRelaxation;

/**
 * Staging in which no transfer fails or waits for another, and each goes to the fastest node. A
 * file is on every node as soon as it could have reached the first job that needs it.
 */
record StagingBound(Workload workload, StagingPlan plan) implements Bounding {
  @Override
  public double bound() {
    StagingTrace trace = plan.trace();
    long fastest =
        trace.nodes().stream().mapToLong(StagingTrace.Node::bytesPerSecond).max().orElseThrow();
    CompletionRelaxation relaxed =
        new CompletionRelaxation(
            Table.seconds(workload.horizonMicros()), workload.totalCapacities());
    double[] readySeconds = new double[trace.files().size()];
    Arrays.fill(readySeconds, Double.POSITIVE_INFINITY);
    // The jobs are in order of arrival, so the first to need a file sets its time.
    for (StagingTrace.Job job : trace.jobs()) {
      double arrival = Table.seconds(job.submitMicros() - plan.originMicros());
      double start = arrival;
      for (int input : job.inputs()) {
        StagingTrace.DataFile file = trace.files().get(input);
        double fetched = arrival + moveSeconds(file.bytes(), file.source(), fastest);
        readySeconds[input] = Math.min(readySeconds[input], fetched);
        start = Math.max(start, readySeconds[input]);
      }
      double run = Table.seconds(job.durationMicros());
      relaxed.job(
          arrival,
          start - arrival + run + moveSeconds(job.outputBytes(), job.outputTo(), fastest),
          run * (double) job.cpuMilli(),
          run * (double) job.memoryBytes());
    }
    return relaxed.bound();
  }

  private double moveSeconds(long bytes, int source, long nodeBytesPerSecond) {
    return bytes == 0
        ? 0
        : (double) bytes
            / (double)
                Math.min(nodeBytesPerSecond, plan.trace().sources().get(source).bytesPerSecond());
  }
}
