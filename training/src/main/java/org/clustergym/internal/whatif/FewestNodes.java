package org.clustergym.internal.whatif;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.scenario.LogCluster;
import org.clustergym.internal.util.Search;
import org.clustergym.scenario.Ledger;

/**
 * Finds the fewest nodes of each pool that keep waits within a limit. It doubles every pool until
 * the limit is met, and then bisects one pool at a time until none can spare a node.
 */
final class FewestNodes {
  private static final int MAX_POOLS = 100;

  private final Replayer replayer;
  private final LoggedJobs jobs;
  private final Study.Limit limit;
  private final Runnable replayed;

  /** The dearest first, so that it is cut while the others still have room to spare. */
  private final Map<String, Integer> pools;

  FewestNodes(Replayer replayer, LoggedJobs jobs, Study.Limit limit, Runnable replayed) {
    this.replayer = replayer;
    this.jobs = jobs;
    this.limit = limit;
    this.replayed = replayed;
    pools = poolsOf(replayer);
  }

  static Map<String, Integer> poolsOf(Replayer replayer) {
    Map<String, Integer> pools = replayer.source.cluster().separatePools();
    if (replayer.source.pooledProcessors().isPresent() || pools.isEmpty()) {
      throw new InputException(
          "--fewest-nodes needs a log whose nodes have names, and are not pooled. Try several values of --capacity");
    }
    for (String name : pools.keySet()) {
      if (StringUtils.containsAny(name, ",; ")) {
        throw new InputException(
            "--fewest-nodes cannot size '%s', whose name has a space, comma or semicolon. Rename it in the log"
                .formatted(name));
      }
    }
    if (pools.size() > MAX_POOLS) {
      throw new InputException(
          "--fewest-nodes sizes up to %d pools or kinds of node, and this cluster has %,d. Put its nodes in pools, or try several values of --capacity"
              .formatted(MAX_POOLS, pools.size()));
    }
    return pools;
  }

  record Found(Question question, Answer.Fewest fewest) {}

  /** {@code never} counts the jobs that are left out or do not start. */
  private record Misses(long never, long late, double meanWaitSeconds) {}

  Found search(Question question) {
    long allowed = (long) ((100 - limit.percentile()) * (double) jobs.rows().count() / 100);
    Map<String, Integer> sizes = new LinkedHashMap<>(pools);
    Misses least = misses(question, sizes);
    while ((least.never > 0 || least.late > allowed) && canDouble(sizes)) {
      Map<String, Integer> doubled = new LinkedHashMap<>(sizes);
      doubled.replaceAll((pool, size) -> 2 * size);
      Misses then = misses(question, doubled);
      if (then.never >= least.never
          && then.late >= least.late
          && then.meanWaitSeconds >= least.meanWaitSeconds) {
        break;
      }
      sizes = doubled;
      least = then;
    }
    shrink(question, sizes, least.never, Math.max(allowed, least.late));
    return new Found(
        question.withNodes(written(sizes)),
        new Answer.Fewest(
            limit.seconds(),
            limit.percentile(),
            new TreeMap<>(sizes),
            (int) (least.never + (least.late > allowed ? least.late : 0))));
  }

  private boolean canDouble(Map<String, Integer> sizes) {
    return 2 * total(sizes) + replayer.source.cluster().machines() <= LogCluster.MAX_MACHINES;
  }

  private static int total(Map<String, Integer> sizes) {
    return sizes.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** Waits need not fall with every added node, so a cut of one pool can free a node of another. */
  private void shrink(Question question, Map<String, Integer> sizes, long never, long late) {
    List<String> order = new ArrayList<>(sizes.keySet());
    for (int settled = 0; settled < order.size(); Collections.rotate(order, -1)) {
      String pool = order.get(0);
      int size = sizes.getOrDefault(pool, 0);
      IntPredicate enough =
          tried -> {
            Map<String, Integer> other = new LinkedHashMap<>(sizes);
            other.put(pool, tried);
            if (total(other) == 0) {
              return false;
            }
            Misses misses = misses(question, other);
            return misses.never <= never && misses.late <= late;
          };
      if (size > 0 && enough.test(size - 1)) {
        sizes.put(pool, Search.first(size - 1, enough));
        settled = 1;
      } else {
        settled++;
      }
    }
  }

  private Misses misses(Question question, Map<String, Integer> sizes) {
    Played played = replayer.play(question.withNodes(written(sizes)), Map.of(), 1);
    replayed.run();
    return new Misses(
        jobs.rows()
            .filter(row -> Double.isNaN(played.waitSeconds(row)) || played.unstarted().get(row))
            .count(),
        jobs.rows()
            .filter(
                row -> played.waitSeconds(row) > limit.seconds() && !played.unstarted().get(row))
            .count(),
        played.measure(Ledger.MEAN_WAIT.name()));
  }

  /** Empty pools come last, so that the cluster is never empty on the way. */
  private static String written(Map<String, Integer> sizes) {
    return sizes.entrySet().stream()
        .sorted(Map.Entry.comparingByValue((a, b) -> Boolean.compare(a == 0, b == 0)))
        .map(pool -> pool.getKey() + "==" + pool.getValue())
        .collect(Collectors.joining(" "));
  }
}
