package org.clustergym.internal.scenario.yarn;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.hadoop.QueueSpec;
import org.clustergym.internal.trace.hadoop.YarnJob;
import org.clustergym.scenario.Measured;

/** The measures of a YARN episode. */
final class Tally {
  private static final long UNFINISHED = -1;

  private final YarnPlan plan;
  private final Workload workload;
  private final long[] endMicros;
  private final int[] byDistance = new int[YarnRules.Locality.values().length];

  int evictions;
  int laterAttempts;
  int failed;

  /** Those that a full queue turned away. They count as failed too. */
  int rejected;

  Tally(YarnPlan plan, Workload workload) {
    this.plan = plan;
    this.workload = workload;
    endMicros = new long[plan.applications().size()];
    Arrays.fill(endMicros, UNFINISHED);
  }

  void launched(boolean hasInput, YarnRules.Locality locality) {
    byDistance[locality.distance] += hasInput ? 1 : 0;
  }

  void finished(Application application, long now) {
    endMicros[application.order] = now;
  }

  /** An application that has not finished counts until now. */
  void report(Map<Measured, Double> into, long nowMicros) {
    List<YarnPlan.Application> all = plan.applications();
    double[] seconds =
        IntStream.range(0, all.size())
            .mapToDouble(
                i ->
                    (double)
                            ((endMicros[i] == UNFINISHED
                                    ? Math.max(nowMicros, all.get(i).submitMicros())
                                    : endMicros[i])
                                - all.get(i).submitMicros())
                        / 1e6)
            .toArray();
    double[] speeds =
        IntStream.range(0, all.size())
            .mapToDouble(i -> Math.min(1, aloneSeconds(all.get(i)) / Math.max(1e-6, seconds[i])))
            .toArray();
    into.put(new Measure("applications", "", Measure.Better.NEITHER), (double) all.size());
    into.put(
        Measure.count("unfinished"),
        (double) Arrays.stream(endMicros).filter(end -> end == UNFINISHED).count());
    into.put(Measure.count("failed"), (double) failed);
    if (plan.rules().root().capacity().isPresent()) {
      into.put(Measure.count("rejected"), (double) rejected);
    }
    into.put(Measure.count("later_attempts"), (double) laterAttempts);
    into.put(Outcome.EVICTIONS, (double) evictions);
    into.put(Measure.share("fairness", Measure.Better.HIGHER), jain(speeds));
    into.put(
        Measure.share("fairness_by_user", Measure.Better.HIGHER),
        jain(
            IntStream.range(0, all.size())
                .boxed()
                .collect(
                    Collectors.groupingBy(
                        i -> all.get(i).user(),
                        TreeMap::new,
                        Collectors.averagingDouble(i -> speeds[i])))
                .values()
                .stream()
                .mapToDouble(Double::doubleValue)
                .toArray()));
    double withInput = Math.max(1, Arrays.stream(byDistance).sum());
    into.put(
        Measure.share("node_local", Measure.Better.HIGHER),
        byDistance[YarnRules.Locality.NODE.distance] / withInput);
    into.put(
        Measure.share("rack_local", Measure.Better.HIGHER),
        byDistance[YarnRules.Locality.RACK.distance] / withInput);
    Map<Integer, Double> byQueue =
        IntStream.range(0, all.size())
            .boxed()
            .collect(
                Collectors.groupingBy(
                    i -> all.get(i).queue(), Collectors.averagingDouble(i -> seconds[i])));
    List<QueueSpec> leaves = plan.rules().root().leaves();
    for (int leaf = 0; leaf < leaves.size(); leaf++) {
      into.put(
          Measure.seconds("completion_s_" + leaves.get(leaf).path()),
          byQueue.getOrDefault(leaf, 0.0));
    }
  }

  /** With a cluster of any size to itself: each stage's longest container, and a heartbeat. */
  private double aloneSeconds(YarnPlan.Application application) {
    long[] longest = new long[YarnJob.REDUCE + 1];
    for (YarnPlan.Group group : application.groups()) {
      for (int task = group.firstTask(); task < group.firstTask() + group.tasks(); task++) {
        longest[group.stage()] = Math.max(longest[group.stage()], workload.durationMicros(task));
      }
    }
    return (double) (Arrays.stream(longest).sum() + plan.rules().heartbeatMicros()) / 1e6;
  }

  /** 1 if all are equal, down to 1/n if one has everything. */
  private static double jain(double[] values) {
    double sum = Arrays.stream(values).sum();
    return sum == 0
        ? 1
        : sum * sum / values.length / Arrays.stream(values).map(value -> value * value).sum();
  }
}
