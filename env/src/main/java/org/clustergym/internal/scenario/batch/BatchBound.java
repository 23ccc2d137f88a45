package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.clustergym.InputException;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.WaitRelaxation;

/**
 * A batch episode with no rule but the size of the cluster, whose nodes are pooled.
 *
 * @param site empty where the processors are pooled anyway
 */
record BatchBound(BatchState state, Optional<Site> site) {
  void declareIn(Ledger ledger) {
    ledger.bound(() -> relaxed().bound());
    if (site.isEmpty()) {
      ledger.exactProblem(this::relaxed);
    }
  }

  /**
   * A job's slowdown is 1, until its wait and its run together pass the shortest run that counts.
   */
  private WaitRelaxation relaxed() {
    if (site.filter(own -> own.asRecordedUntilMicros() != Table.BLANK).isPresent()) {
      throw new InputException(
          "there is no bound under %s, whose jobs need not fit the cluster. Set it to false"
              .formatted(SiteReplay.AS_RECORDED));
    }
    Jobs jobs = state.jobs;
    WaitRelaxation relaxed =
        new WaitRelaxation(
            state.end - state.first,
            WaitRelaxation.NO_HORIZON,
            List.of(site.map(BatchBound::pooled).orElse(new long[] {state.processors})));
    relaxed.fixedCost(state.end - state.first);
    for (int job = state.first; job < state.end; job++) {
      long counted = Math.max((long) BatchState.BOUND_MICROS, jobs.run[job]);
      relaxed.rigid(
          state.sinceStart(jobs.submit[job]),
          jobs.run[job],
          counted - jobs.run[job],
          1 / Table.seconds(counted),
          site.isEmpty() ? new long[] {jobs.processors[job]} : held(jobs.shapeOf(job)));
    }
    return relaxed;
  }

  private static long[] pooled(Site site) {
    List<long[]> nodes =
        site.layout().pools.stream().flatMap(pool -> Arrays.stream(pool.capacity())).toList();
    long[] total = new long[nodes.get(0).length];
    nodes.forEach(node -> NodePool.add(total, node, 1));
    return total;
  }

  /** Where its CPUs may be on any nodes, each one's share is rounded down. */
  private static long[] held(Shape shape) {
    return shape.tasks() == 0
        ? shape.total()
        : Arrays.stream(shape.runs()[0].share()).map(each -> each * shape.tasks()).toArray();
  }
}
