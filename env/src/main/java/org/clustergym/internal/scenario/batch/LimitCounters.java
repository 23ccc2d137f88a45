package org.clustergym.internal.scenario.batch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the running jobs hold under each of a site's limits. A job that is larger than a limit ran
 * before that was set, so it is counted but not held.
 */
final class LimitCounters {
  /** The nodes of one pool that a counter's jobs are on. Slurm counts a shared node once. */
  private static final class NodesInUse {
    final int[] jobs;
    final long[] nodes;

    NodesInUse(int size) {
      jobs = new int[size];
      nodes = new long[NodeSets.words(size)];
    }
  }

  private final PoolLayout layout;
  private final long[] used;
  private final Map<Long, NodesInUse> inUse = new HashMap<>();

  LimitCounters(Site site) {
    layout = site.layout();
    used = new long[site.rules().counters()];
  }

  private boolean isReached(Standing.Limit limit, long charge) {
    return charge <= limit.most() && used[limit.counter()] + charge > limit.most();
  }

  /** Whether a limit on anything but nodes keeps a queue's jobs from starting. */
  boolean holds(JobQueue queue) {
    for (int i = 0; i < queue.charges.length; i++) {
      Standing.Limit limit = queue.standing.limits().get(i);
      if (limit.resource() != Standing.NODES && isReached(limit, queue.charges[i])) {
        return true;
      }
    }
    return false;
  }

  /** At a limit on nodes, those that are counted already. Null if any node will do. */
  long @Nullable [] confinement(JobQueue queue) {
    long[] allowed = null;
    for (int i = 0; i < queue.charges.length; i++) {
      Standing.Limit limit = queue.standing.limits().get(i);
      if (limit.resource() == Standing.NODES && isReached(limit, queue.charges[i])) {
        long[] counted = nodesInUse(limit, queue).nodes;
        allowed = allowed == null ? counted : allowed.clone();
        NodeSets.retainAll(allowed, counted);
      }
    }
    return allowed;
  }

  /** Whether a job may take so many nodes, which for a flexible one are more than it asked for. */
  boolean allowsNodes(JobQueue queue, int nodes) {
    for (int i = 0; nodes > queue.request.shape.nodes() && i < queue.charges.length; i++) {
      Standing.Limit limit = queue.standing.limits().get(i);
      if (limit.resource() == Standing.NODES
          && used[limit.counter()] > 0
          && used[limit.counter()] + nodes > limit.most()) {
        return false;
      }
    }
    return true;
  }

  private NodesInUse nodesInUse(Standing.Limit limit, JobQueue queue) {
    int pool = queue.request.lane.pool();
    return inUse.computeIfAbsent(
        (long) limit.counter() * layout.pools.size() + pool,
        unused -> new NodesInUse(layout.pools.get(pool).capacity().length));
  }

  /** Counts a job that starts on these nodes, or with a sign of -1 one that ends. */
  void count(JobQueue queue, int[] nodes, int sign) {
    List<Standing.Limit> limits = queue.standing.limits();
    for (int i = 0; i < queue.charges.length; i++) {
      Standing.Limit limit = limits.get(i);
      if (limit.resource() != Standing.NODES) {
        used[limit.counter()] += sign * queue.charges[i];
        continue;
      }
      NodesInUse counted = nodesInUse(limit, queue);
      for (int node : nodes) {
        counted.jobs[node] += sign;
        if (counted.jobs[node] > 0 != NodeSets.has(counted.nodes, node)) {
          counted.nodes[node >> 6] ^= 1L << node;
          used[limit.counter()] += sign;
        }
      }
    }
  }
}
