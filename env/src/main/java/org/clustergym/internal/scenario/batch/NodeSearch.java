package org.clustergym.internal.scenario.batch;

import org.jspecify.annotations.Nullable;

/** Chooses a job's nodes in one pool, among those that a plan leaves. */
final class NodeSearch {
  /** In place of a moment: with the jobs that run now, even those that are overdue. */
  static final long NOW = -1;

  /** A plan's part in a search. */
  interface Candidates {
    /**
     * Takes out of a set the nodes that cannot give this share. It may keep only {@code enough}.
     */
    void narrow(Shape.Run run, long[] nodes, int enough);
  }

  final NodePool pool;
  final Outages outages;

  /** The nodes of the last search that succeeded, in the order of the shape's runs. */
  final int[] chosen;

  /**
   * Whether nodes are chosen as Slurm's cons_tres does. If not, the first that will do are taken.
   */
  final boolean packs;

  private final int cpu;
  private final long[] open;
  private final long[] candidates;

  NodeSearch(NodePool pool, Outages outages, int cpu, boolean packs) {
    this.pool = pool;
    this.outages = outages;
    this.cpu = cpu;
    this.packs = packs;
    chosen = new int[pool.size];
    open = new long[NodeSets.words(pool.size)];
    candidates = new long[open.length];
  }

  /**
   * Says whether a request has nodes from a moment on, and writes them into {@link #chosen}.
   *
   * @param dueByMicros the running jobs that are due by then count as ended; or {@link #NOW}
   * @param confined the only nodes that it may take; null for any of its lane
   */
  boolean find(
      Request request,
      long fromMicros,
      long dueByMicros,
      long @Nullable [] confined,
      Candidates plan) {
    outages.open(request.lane, fromMicros, fromMicros + request.micros, open);
    if (confined != null) {
      NodeSets.retainAll(open, confined);
    }
    return choose(request, dueByMicros, plan);
  }

  /** The same for any nodes of its lane that have room now, even closed ones. */
  boolean findAnywhere(Request request) {
    NodeSets.copy(request.lane.nodes(), open);
    return choose(
        request, NOW, (run, nodes, enough) -> NodeSets.retainAll(nodes, pool.room(run).now()));
  }

  private boolean choose(Request request, long dueByMicros, Candidates plan) {
    int found = 0;
    for (Shape.Run run : request.shape.runs()) {
      NodeSets.copy(open, candidates);
      plan.narrow(run, candidates, packs ? Integer.MAX_VALUE : run.nodes());
      // Packing could take the node that only a later share fits.
      boolean packed = packs && request.shape.runs().length == 1;
      for (int end = found + run.nodes(), node = -1; found < end; ) {
        boolean inBlock = node >= 0 && node + 1 < pool.size && NodeSets.has(candidates, node + 1);
        node =
            packed && !inBlock
                ? pack(run.share()[cpu], end - found, dueByMicros)
                : NodeSets.next(candidates, node + 1);
        if (node < 0) {
          return false;
        }
        NodeSets.remove(candidates, node);
        NodeSets.remove(open, node);
        chosen[found++] = node;
      }
    }
    return true;
  }

  /**
   * Where to go on, or -1. Of the blocks of consecutive candidates, Slurm takes the one with the
   * fewest free CPUs that has enough nodes, or else the one with the most. For a single node it
   * takes the block's fullest.
   */
  private int pack(long cpus, int nodes, long dueByMicros) {
    int best = -1;
    long bestRoom = 0;
    boolean bestSuffices = false;
    for (int first = NodeSets.next(candidates, 0); first >= 0; ) {
      long room = 0;
      long least = Long.MAX_VALUE;
      int fullest = first;
      int end = first;
      for (; end < pool.size && NodeSets.has(candidates, end); end++) {
        long copies = pool.freeBy(end, dueByMicros)[cpu] / Math.max(1, cpus);
        room += copies;
        fullest = copies < least ? end : fullest;
        least = Math.min(least, copies);
      }
      boolean suffices = end - first >= nodes;
      if (suffices ? !bestSuffices || room < bestRoom : !bestSuffices && room > bestRoom) {
        best = nodes == 1 ? fullest : first;
        bestRoom = room;
        bestSuffices = suffices;
      }
      first = NodeSets.next(candidates, end);
    }
    return best;
  }
}
