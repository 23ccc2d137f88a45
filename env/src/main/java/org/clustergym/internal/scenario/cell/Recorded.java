package org.clustergym.internal.scenario.cell;

import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.plugin.LoadSamples;
import org.clustergym.internal.placement.plugin.Waits;
import org.clustergym.internal.placement.state.Workload;

/** A reference line: what the trace's own scheduler made of the episode. */
record Recorded(Workload workload, CellPlan plan) implements SimulatorPlugin.Reference {
  @Override
  public String name() {
    return "recorded";
  }

  @Override
  public Outcome outcome() {
    long placed =
        IntStream.range(0, workload.tasks())
            .filter(task -> workload.startsOn(task) == Workload.QUEUED)
            .mapToLong(column(CellPlan.RECORDED_PLACED))
            .sum();
    long evictions =
        IntStream.range(0, workload.tasks()).mapToLong(column(CellPlan.RECORDED_EVICTIONS)).sum();
    IntToLongFunction waitMicros = column(CellPlan.RECORDED_WAIT);
    IntToLongFunction lostMicros = column(CellPlan.RECORDED_LOST);
    Outcome outcome =
        Waits.of(workload, workload.horizonMicros(), (int) placed, waitMicros, lostMicros);
    CellLedger.report(workload, plan, waitMicros, lostMicros, evictions, outcome.details());
    IntStream.range(0, workload.resources())
        .forEach(
            resource ->
                outcome
                    .details()
                    .put(
                        LoadSamples.utilisation(workload.resourceNames().get(resource)),
                        utilisation(resource)));
    return outcome;
  }

  private double utilisation(int resource) {
    double held =
        IntStream.range(0, workload.tasks())
            .mapToDouble(
                task ->
                    (double) plan.of(workload, task, CellPlan.RECORDED_RUN)
                        * (double) workload.request(task, resource))
            .sum();
    return held / (double) workload.horizonMicros() / workload.totalCapacities()[resource];
  }

  private IntToLongFunction column(int column) {
    return task -> plan.of(workload, task, column);
  }
}
