package org.clustergym.internal.scenario.batch;

import org.jspecify.annotations.Nullable;

/**
 * Conservative backfilling on nodes, as Slurm does it. A reservation closes whole nodes for its
 * time, however little of them the job takes.
 */
final class ConservativeNodePlan implements NodePlan, NodeSearch.Candidates {
  private final BatchState state;
  private final NodeSearch search;
  private final Backfill settings;
  private final Timeline timeline;
  private final EndSteps steps;

  /** Rises whenever a request's earliest place may have moved forwards. */
  private long version;

  // Of the search in hand.
  private long fromMicros;
  private long toMicros;
  private int passed;

  ConservativeNodePlan(BatchState state, NodeSearch search, Backfill settings) {
    this.state = state;
    this.search = search;
    this.settings = settings;
    timeline = new Timeline(search.pool.size);
    steps = new EndSteps(search.pool, settings.isSites());
  }

  @Override
  public void clear() {
    timeline.clear();
    version++;
  }

  @Override
  public boolean admits(Request request, long @Nullable [] confined) {
    return find(request, state.nowMicros, 0, confined);
  }

  /** Whether the request has nodes from a moment on, among those that so many steps have freed. */
  private boolean find(Request request, long micros, int stepsPassed, long @Nullable [] confined) {
    fromMicros = micros;
    // Slurm also keeps a job off a node that is reserved from the very second of its end.
    toMicros = micros + request.micros + (settings.isSites() ? 1 : 0);
    passed = stepsPassed;
    return search.find(request, micros, confined, this);
  }

  @Override
  public void narrow(Shape.Run run, long[] nodes, int enough) {
    NodeSets.retainAll(nodes, search.pool.room(run).after(passed, steps));
    timeline.strike(fromMicros, toMicros, nodes, enough);
  }

  @Override
  public long dueByMicros() {
    return passed == 0 ? NodeSearch.NOW : steps.micros(passed - 1);
  }

  @Override
  public void start(Request request) {
    search.settle(request, this);
    version++;
  }

  /** Tries the moments at which jobs are expected to end, or reservations do. */
  @Override
  public long reserve(Request request) {
    steps.update(state.nowMicros);
    long micros =
        request.earliestVersion == version ? request.earliestMicros : next(state.nowMicros);
    while (isInWindow(micros) && !find(request, micros, steps.passedBy(micros), null)) {
      micros = next(micros);
    }
    request.earliestVersion = version;
    request.earliestMicros = micros;
    if (!isInWindow(micros)) {
      return NO_PLACE;
    }
    // Slurm picks among the nodes of the first step that would do.
    for (int first = 0; search.packs && !find(request, micros, first, null); ) {
      first++;
    }
    search.settle(request, this);
    long from = rounded(micros);
    long to = Math.max(from + 1, rounded(micros + request.micros));
    timeline.close(from, to, search.chosen, search.count);
    return micros;
  }

  private boolean isInWindow(long micros) {
    return micros != NO_PLACE && micros - state.nowMicros <= settings.windowMicros();
  }

  private long next(long micros) {
    return steps.next(
        steps.passedBy(micros),
        Math.min(timeline.nextReopening(micros), search.outages.nextReopening(micros)));
  }

  private long rounded(long micros) {
    return settings.resolutionMicros() == 1
        ? micros
        : micros - micros % settings.resolutionMicros();
  }
}
