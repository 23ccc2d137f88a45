package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Slurm's main scheduler: a blocked job holds back every node of its partition, and no others. */
final class StrictNodePlan implements NodePlan, NodeSearch.Candidates {
  private final BatchState state;
  private final NodeSearch search;
  private final long[] heldBack;

  StrictNodePlan(BatchState state, NodeSearch search) {
    this.state = state;
    this.search = search;
    heldBack = new long[NodeSets.words(search.pool.size)];
  }

  @Override
  public void clear() {
    Arrays.fill(heldBack, 0);
  }

  @Override
  public boolean admits(Request request, long @Nullable [] confined) {
    return search.find(request, state.nowMicros, confined, this);
  }

  @Override
  public void start(Request request) {
    search.settle(request, this);
  }

  @Override
  public void narrow(Shape.Run run, long[] nodes, int enough) {
    NodeSets.retainAll(nodes, search.pool.room(run).now());
    NodeSets.removeAll(nodes, heldBack);
  }

  /** A job that waits for an outage to end is passed over. */
  @Override
  public long reserve(Request request) {
    if (!search.isPossible(request, state.nowMicros)) {
      return NO_PLACE;
    }
    NodeSets.addAll(heldBack, request.lane.nodes());
    return state.nowMicros;
  }
}
