package org.clustergym.internal.scenario.dag;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.internal.trace.dag.DagCatalog;
import org.clustergym.scenario.StateCopy;

/** A kind of job, made ready to run: its graph, and the durations that its tasks draw from. */
final class Plan implements StateCopy.Fixed {
  // How an executor comes to a task.
  static final int FRESH = 0;
  static final int FROM_OTHER_STAGE = 1;
  static final int FROM_SAME_STAGE = 2;

  /** The numbers of executors at which durations were measured. */
  static final List<Integer> LEVELS = List.of(5, 10, 20, 40, 50, 60, 80, 100);

  private static final int WARM_UP_MS = 1000;

  final DagCatalog.Query query;
  final int[][] parents;
  final int[][] children;

  /** Pairs of a parent and a child, in order of child. */
  final int[] edges;

  /** By stage, then by level times three plus the way of coming. */
  final int[][][] durations;

  /** By stage: the estimated work of the heaviest path from it on. */
  final double[] pathMs;

  final double totalMs;

  Plan(DagCatalog.Query query, boolean median) {
    this.query = query;
    List<DagCatalog.Stage> stages = query.stages();
    parents =
        stages.stream()
            .map(stage -> stage.parents().stream().mapToInt(Integer::intValue).toArray())
            .toArray(int[][]::new);
    children = new int[stages.size()][0];
    for (int stage = 0; stage < stages.size(); stage++) {
      for (int parent : parents[stage]) {
        children[parent] = ArrayUtils.add(children[parent], stage);
      }
    }
    edges =
        IntStream.range(0, parents.length)
            .flatMap(
                child ->
                    IntStream.of(parents[child]).flatMap(parent -> IntStream.of(parent, child)))
            .toArray();
    durations = stages.stream().map(stage -> pools(stage, median)).toArray(int[][][]::new);
    double[] workMs =
        stages.stream().mapToDouble(stage -> stage.tasks() * stage.meanTaskMs()).toArray();
    totalMs = Arrays.stream(workMs).sum();
    pathMs = new double[stages.size()];
    int[] order = query.parentsFirst();
    for (int i = order.length - 1; i >= 0; i--) {
      pathMs[order[i]] =
          workMs[order[i]]
              + Arrays.stream(children[order[i]])
                  .mapToDouble(child -> pathMs[child])
                  .max()
                  .orElse(0);
    }
  }

  private static int[][] pools(DagCatalog.Stage stage, boolean median) {
    int[] mean = {(int) Math.round(stage.meanTaskMs())};
    return LEVELS.stream()
        .map(
            level ->
                stage.levels().isEmpty()
                    ? new DagCatalog.Durations(new int[0], mean, mean)
                    : stage
                        .levels()
                        .getOrDefault(
                            level, requireNonNull(stage.levels().get(stage.levels().lastKey()))))
        .flatMap(
            known -> {
              int[] first = firstFilled(known.first(), known.fresh(), known.rest(), mean);
              return Stream.of(
                  firstFilled(
                      known.fresh(), Arrays.stream(first).map(ms -> ms + WARM_UP_MS).toArray()),
                  first,
                  firstFilled(known.rest(), first));
            })
        .map(pool -> median ? new int[] {pool[pool.length / 2]} : pool)
        .toArray(int[][]::new);
  }

  private static int[] firstFilled(int[]... pools) {
    return Stream.of(pools).filter(pool -> pool.length > 0).findFirst().orElseThrow();
  }
}
