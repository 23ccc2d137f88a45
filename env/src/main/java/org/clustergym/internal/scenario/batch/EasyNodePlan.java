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

  /** Whether it may take more of a node than its share, and so keeps off the promised ones. */
  private boolean flexible;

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
    flexible = request.shape.tasks() > 0;
    toMicros = state.nowMicros + request.micros;
    return search.find(request, state.nowMicros, confined, this);
  }

  @Override
  public void narrow(Shape.Run run, long[] nodes, int enough) {
    if (fromMicros != NodeSearch.NOW) {
      search.pool.room(run).retainReadyBy(fromMicros, nodes);
      return;
    }
    NodeSets.retainAll(nodes, search.pool.room(run).now());
    for (Promise promise : promises) {
      if (toMicros > promise.fromMicros
          && (flexible || !Shapes.holds(promise.spare, run.share()))) {
        NodeSets.remove(nodes, promise.node);
      }
    }
  }

  @Override
  public long dueByMicros() {
    return fromMicros;
  }

  @Override
  public void start(Request request) {
    for (Promise promise : promises) {
      for (int i = 0; toMicros > promise.fromMicros && i < search.count; i++) {
        if (promise.node == search.chosen[i]) {
          NodePool.add(promise.spare, search.shares[i], -1);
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
    // That moment does, unless the shares vary or the site has reserved some of the nodes.
    while (fromMicros != NO_PLACE && !search.find(request, fromMicros, null, this)) {
      fromMicros =
          Math.min(search.pool.firstDueAfter(fromMicros), search.outages.nextReopening(fromMicros));
    }
    for (int i = 0; fromMicros != NO_PLACE && i < search.count; i++) {
      long[] spare = search.pool.freeBy(search.chosen[i], fromMicros).clone();
      NodePool.add(spare, search.shares[i], -1);
      promises.add(new Promise(search.chosen[i], fromMicros, spare));
    }
    return fromMicros;
  }
}
