package org.clustergym.internal.scenario.batch;

/** One pool's part in the passes of an episode. */
final class PoolPass {
  final int number;
  final NodePool nodes;
  final Outages outages;
  final NodeSearch search;

  /** The plan of a pass that an event brings. */
  final NodePlan onEvent;

  /** The plan of a pass of the site's backfill scheduler. */
  final NodePlan periodic;

  /** Whether something has happened in it since its last pass of each kind. */
  boolean dueOnEvent;

  boolean duePeriodic;

  // Of the pass in hand.
  NodePlan plan;

  /** Whether one of its jobs may yet start. If not, its plan no longer matters. */
  boolean live;

  /** No job can start of the queues before this position in its list. */
  int tried;

  PoolPass(BatchState state, Site site, int number) {
    this.number = number;
    PoolLayout layout = site.layout();
    Backfill backfill = site.rules().backfill();
    nodes = new NodePool(state, layout.pools.get(number).capacity(), layout.shares);
    outages = new Outages(layout.pools.get(number));
    search = new NodeSearch(nodes, outages, layout.cpu, backfill.isSites());
    periodic = new ConservativeNodePlan(state, search, backfill);
    onEvent =
        switch (backfill.mode()) {
          case EASY -> new EasyNodePlan(state, search);
          case CONSERVATIVE -> periodic;
          case NONE, SITE -> new StrictNodePlan(state, search);
        };
    plan = onEvent;
  }

  void changed() {
    dueOnEvent = true;
    duePeriodic = true;
  }
}
