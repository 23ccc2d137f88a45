package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import java.util.stream.LongStream;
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

    /** The running jobs that are due by then count as ended. */
    default long dueByMicros() {
      return NOW;
    }
  }

  final NodePool pool;
  final Outages outages;

  /**
   * Whether nodes are chosen as Slurm's cons_tres does. If not, the first that will do are taken.
   */
  final boolean packs;

  // What the last search that succeeded has found: so many nodes, and what each gives.
  int count;
  final int[] chosen;
  final long[][] shares;

  private final int cpu;
  private final long[] open;
  private final long[] candidates;

  private final Candidates onceEmpty =
      new Candidates() {
        @Override
        public void narrow(Shape.Run run, long[] nodes, int enough) {
          pool.room(run).retainReadyBy(dueByMicros(), nodes);
        }

        @Override
        public long dueByMicros() {
          return Long.MAX_VALUE - 1;
        }
      };

  NodeSearch(NodePool pool, Outages outages, int cpu, boolean packs) {
    this.pool = pool;
    this.outages = outages;
    this.cpu = cpu;
    this.packs = packs;
    chosen = new int[pool.size];
    shares = new long[pool.size][];
    open = new long[NodeSets.words(pool.size)];
    candidates = new long[open.length];
  }

  /**
   * Says whether a request has nodes from a moment on.
   *
   * @param confined the only nodes that it may take; null for any of its lane
   */
  boolean find(Request request, long fromMicros, long @Nullable [] confined, Candidates plan) {
    outages.open(request.lane, fromMicros, fromMicros + request.micros, open);
    if (confined != null) {
      NodeSets.retainAll(open, confined);
    }
    return choose(request.shape, plan, false);
  }

  /** The same for any of some nodes that have room now, even closed ones. */
  boolean findAmong(Request request, long[] among) {
    NodeSets.copy(among, open);
    return choose(
        request.shape,
        (run, nodes, enough) -> NodeSets.retainAll(nodes, pool.room(run).now()),
        false);
  }

  /**
   * Whether the outages leave a request enough nodes from a moment on, once all jobs have ended.
   */
  boolean isPossible(Request request, long fromMicros) {
    outages.open(request.lane, fromMicros, fromMicros + request.micros, open);
    return Arrays.equals(open, request.lane.nodes()) || choose(request.shape, onceEmpty, false);
  }

  /**
   * Repeats a search that has succeeded, and chooses as Slurm would if this one {@link #packs}.
   * That is slow, so it is left until the nodes are wanted.
   */
  void settle(Request request, Candidates plan) {
    // Packing could take the node that only a later share fits.
    if (packs && request.shape.runs().length == 1 && request.shape.tasks() == 0) {
      var unused = choose(request.shape, plan, true);
    }
  }

  private boolean choose(Shape shape, Candidates plan, boolean packed) {
    count = 0;
    boolean flexible = shape.tasks() > 0;
    for (Shape.Run run : shape.runs()) {
      NodeSets.copy(open, candidates);
      for (int i = 0; i < count; i++) {
        NodeSets.remove(candidates, chosen[i]);
      }
      plan.narrow(run, candidates, packed || flexible ? Integer.MAX_VALUE : run.nodes());
      int node = -1;
      for (long left = flexible ? shape.tasks() : run.nodes(); left > 0; ) {
        boolean inBlock = node >= 0 && node + 1 < pool.size && NodeSets.has(candidates, node + 1);
        node =
            (packed || (flexible && packs)) && !inBlock
                ? pack(run.share(), left, flexible, plan.dueByMicros())
                : NodeSets.next(candidates, node + 1);
        if (node < 0) {
          return false;
        }
        long taken =
            flexible
                ? Math.min(left, copies(run.share(), pool.freeBy(node, plan.dueByMicros())))
                : 1;
        NodeSets.remove(candidates, node);
        chosen[count] = node;
        shares[count++] =
            taken == 1
                ? run.share()
                : LongStream.of(run.share()).map(each -> each * taken).toArray();
        left -= taken;
      }
    }
    return true;
  }

  /** How many times some room holds a share. */
  static long copies(long[] share, long[] room) {
    long copies = Integer.MAX_VALUE;
    for (int resource = 0; resource < share.length; resource++) {
      copies = share[resource] == 0 ? copies : Math.min(copies, room[resource] / share[resource]);
    }
    return copies;
  }

  /**
   * Where to go on, or -1. Of the blocks of consecutive candidates, Slurm takes the one with the
   * fewest free CPUs that is enough, or else the one with the most. If one node of that block is
   * enough, it takes the fullest such.
   *
   * @param left how many more shares the job needs
   * @param flexible whether a node may give several
   */
  private int pack(long[] share, long left, boolean flexible, long dueByMicros) {
    int best = -1;
    long bestRoom = 0;
    boolean bestSuffices = false;
    for (int first = NodeSets.next(candidates, 0); first >= 0; ) {
      long room = 0;
      long least = Long.MAX_VALUE;
      int fullest = first;
      int end = first;
      for (; end < pool.size && NodeSets.has(candidates, end); end++) {
        long[] free = pool.freeBy(end, dueByMicros);
        long copies = flexible ? copies(share, free) : free[cpu] / Math.max(1, share[cpu]);
        room += copies;
        if (copies < least && (flexible ? copies : 1) >= left) {
          fullest = end;
          least = copies;
        }
      }
      boolean suffices = (flexible ? room : end - first) >= left;
      if (suffices ? !bestSuffices || room < bestRoom : !bestSuffices && room > bestRoom) {
        best = fullest;
        bestRoom = room;
        bestSuffices = suffices;
      }
      first = NodeSets.next(candidates, end);
    }
    return best;
  }
}
