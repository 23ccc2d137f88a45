package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.EventHeap;

/** A Slurm cluster in one episode: jobs arrive, start on nodes and end, and outages come and go. */
final class NodeCluster {
  private static final int[] NO_NODES = {};

  final PoolPass[] pools;
  final WaitingJobs waiting;
  final LimitCounters limits;
  final PriorityClock priorities;

  private final BatchState state;

  /** Whether new priorities bring a pass, as they do in Slurm. */
  private final boolean asSlurm;

  private final EventHeap ends = new EventHeap();

  /** By job of the episode, its nodes while it runs. */
  private final int[][] placed;

  /** Made once the state is reset. */
  NodeCluster(BatchState state, Site site) {
    this.state = state;
    pools =
        IntStream.range(0, site.layout().pools.size())
            .mapToObj(pool -> new PoolPass(state, site, pool))
            .toArray(PoolPass[]::new);
    waiting = new WaitingJobs(state, site);
    limits = new LimitCounters(site);
    priorities = new PriorityClock(state, site);
    asSlurm = site.rules().backfill().isSites();
    placed = new int[state.end - state.first][];
    Arrays.fill(placed, NO_NODES);
    advanceTo(state.nowMicros);
    if (site.asRecordedUntilMicros() != Table.BLANK) {
      followRecord(site.asRecordedUntilMicros(), site.layout());
    }
  }

  PoolPass poolOf(JobQueue queue) {
    return pools[queue.request.lane.pool()];
  }

  /** When something next happens; Long.MAX_VALUE if nothing does. */
  long nextEventMicros() {
    long next = Math.min(ends.firstMicros(), state.nextArrivalMicros());
    for (PoolPass pool : pools) {
      next = Math.min(next, pool.outages.nextChangeMicros());
    }
    // New priorities alone start nothing on a cluster where nothing else will happen.
    return asSlurm && state.waiting.size() > 0 && next != Long.MAX_VALUE
        ? Math.min(next, priorities.nextMicros())
        : next;
  }

  /** Goes to a moment, which must not be after the next event. Jobs end, and then jobs arrive. */
  void advanceTo(long micros) {
    state.advanceTo(micros);
    boolean allChanged = priorities.advanceTo(micros) && asSlurm;
    while (ends.firstMicros() == micros) {
      allChanged |= end(ends.removeFirst());
    }
    while (state.nextArrivalMicros() == micros) {
      poolOf(waiting.add(state.arrivedEnd())).changed();
      state.arrive();
    }
    for (PoolPass pool : pools) {
      if (pool.outages.advanceTo(micros) || allChanged) {
        pool.changed();
      }
    }
  }

  /** For when only outages with no end keep the last jobs waiting. */
  void liftEndlessOutages() {
    for (PoolPass pool : pools) {
      if (!pool.outages.liftEndless()) {
        throw new IllegalStateException("jobs wait on an empty cluster");
      }
    }
    advanceTo(state.nowMicros);
  }

  /** Starts a job on the nodes that its pool's last search has chosen. */
  void start(int job) {
    begin(job);
    place(job);
  }

  private void begin(int job) {
    JobQueue queue = waiting.queueOf(job);
    state.start(job);
    if (waiting.remove(job)) {
      poolOf(queue).nodes.forget(queue.request.shape);
    }
    priorities.count(queue, state.nowMicros, 1);
    ends.add(state.nowMicros + state.jobs.run[job], job);
  }

  private void place(int job) {
    JobQueue queue = waiting.queueOf(job);
    NodeSearch search = poolOf(queue).search;
    int[] nodes = Arrays.copyOf(search.chosen, search.count);
    placed[job - state.first] = nodes;
    poolOf(queue).nodes.place(job, nodes, search.shares);
    limits.count(queue, nodes, 1);
  }

  /** Says whether it counted under a limit, which jobs of other pools may wait for. */
  private boolean end(int job) {
    JobQueue queue = waiting.queueOf(job);
    int[] nodes = placed[job - state.first];
    if (nodes.length > 0) {
      poolOf(queue).nodes.release(job, nodes);
      limits.count(queue, nodes, -1);
    }
    placed[job - state.first] = NO_NODES;
    poolOf(queue).changed();
    priorities.count(queue, state.nowMicros, -1);
    state.end(job);
    waiting.forget(job);
    return queue.charges.length > 0;
  }

  /**
   * Starts each job that ran when the log says. Those that still run at the end are then put on
   * their own nodes where the export names those, and else on any, the largest first.
   */
  private void followRecord(long untilMicros, PoolLayout layout) {
    long[] waits = state.jobs.recordedWait;
    if (IntStream.range(state.first, state.end).noneMatch(state.jobs.pending::get)) {
      return;
    }
    EventHeap starts = new EventHeap();
    IntStream.range(state.first, state.end)
        .filter(job -> !state.jobs.pending.get(job))
        .filter(job -> waits[job] != Table.BLANK || state.jobs.submit[job] <= untilMicros)
        .forEach(job -> starts.add(state.jobs.submit[job] + Math.max(0, waits[job]), job));
    while (state.nowMicros < untilMicros || starts.firstMicros() != Long.MAX_VALUE) {
      long next = Math.min(nextEventMicros(), starts.firstMicros());
      advanceTo(state.nowMicros < untilMicros ? Math.min(next, untilMicros) : next);
      while (starts.firstMicros() == state.nowMicros) {
        begin(starts.removeFirst());
      }
    }
    List<Integer> running = new ArrayList<>();
    IntStream.range(0, state.running.size()).forEach(i -> running.add(state.running.get(i)));
    running.sort(Comparator.comparingInt(job -> -state.jobs.processors[job]));
    running.removeIf(job -> placeAmong(job, recordedNodes(job, layout)));
    running.forEach(job -> placeAmong(job, waiting.queueOf(job).request.lane.nodes()));
  }

  private long[] recordedNodes(int job, PoolLayout layout) {
    return layout
        .pools
        .get(poolOf(waiting.queueOf(job)).number)
        .own(state.jobs.nodesAtExport.getOrDefault(job, new BitSet()));
  }

  /** Says whether these nodes had room for it. */
  private boolean placeAmong(int job, long[] nodes) {
    JobQueue queue = waiting.queueOf(job);
    boolean found = poolOf(queue).search.findAmong(queue.request, nodes);
    if (found) {
      place(job);
    }
    return found;
  }
}
