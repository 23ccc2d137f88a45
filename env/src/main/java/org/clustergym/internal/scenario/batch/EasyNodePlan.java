package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.List;
import org.clustergym.internal.util.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * EASY backfilling on nodes. A later job must end before a reservation begins, or fit in what the
 * reserved job leaves of each node.
 */
final class EasyNodePlan implements NodePlan, NodeSearch.Candidates {
  /** One node of a reservation, and what it has to spare from then on. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Promise(int node, long fromMicros, long[] spare) {}

  private final BatchState state;
  private final NodeSearch search;
  private final List<Promise> promises = new ArrayList<>();
  private final long[] scratch;

  /** Of the search in hand: when it begins, or {@link NodeSearch#NOW}. */
  private long fromMicros;

  private long toMicros;

  EasyNodePlan(BatchState state, NodeSearch search) {
    this.state = state;
    this.search = search;
    scratch = new long[NodeSets.words(search.pool.size)];
  }

  @Override
  public void clear() {
    promises.clear();
  }

  @Override
  public boolean admits(Request request, long @Nullable [] confined) {
    fromMicros = NodeSearch.NOW;
    toMicros = state.nowMicros + request.micros;
    return search.find(request, state.nowMicros, fromMicros, confined, this);
  }

  @Override
  public void narrow(Shape.Run run, long[] nodes, int enough) {
    if (fromMicros != NodeSearch.NOW) {
      search.pool.room(run).readyBy(fromMicros, scratch);
      NodeSets.retainAll(nodes, scratch);
      return;
    }
    NodeSets.retainAll(nodes, search.pool.room(run).now());
    for (Promise promise : promises) {
      if (toMicros > promise.fromMicros && !Shapes.holds(promise.spare, run.share())) {
        NodeSets.remove(nodes, promise.node);
      }
    }
  }

  @Override
  public void start(Request request) {
    int at = 0;
    for (Shape.Run run : request.shape.runs()) {
      for (int end = at + run.nodes(); at < end; at++) {
        for (Promise promise : promises) {
          if (promise.node == search.chosen[at] && toMicros > promise.fromMicros) {
            NodePool.add(promise.spare, run.share(), -1);
          }
        }
      }
    }
  }

  @Override
  public long reserve(Request request) {
    search.outages.up(request.lane, scratch);
    fromMicros = state.nowMicros;
    for (Shape.Run run : request.shape.runs()) {
      fromMicros = Math.max(fromMicros, search.pool.room(run).whenReady(run.nodes(), scratch));
    }
    // That moment does, unless the shares differ or the site has reserved some of the nodes.
    while (fromMicros != NO_PLACE && !search.find(request, fromMicros, fromMicros, null, this)) {
      fromMicros =
          Math.min(search.pool.firstDueAfter(fromMicros), search.outages.nextReopening(fromMicros));
    }
    int at = 0;
    for (Shape.Run run : request.shape.runs()) {
      for (int end = at + run.nodes(); fromMicros != NO_PLACE && at < end; at++) {
        long[] spare = search.pool.freeBy(search.chosen[at], fromMicros).clone();
        NodePool.add(spare, run.share(), -1);
        promises.add(new Promise(search.chosen[at], fromMicros, spare));
      }
    }
    return fromMicros;
  }
}
