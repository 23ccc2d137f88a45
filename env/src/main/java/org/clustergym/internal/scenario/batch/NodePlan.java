package org.clustergym.internal.scenario.batch;

import org.jspecify.annotations.Nullable;

/** What one pass has promised of a pool's nodes, and what may start without breaking that. */
interface NodePlan {
  /** For a request that gets no place in the plan, and so holds back nothing. */
  long NO_PLACE = Long.MAX_VALUE;

  /** Forgets all promises. */
  void clear();

  /**
   * Whether a request may start now. If so, {@link NodeSearch#chosen} has nodes for it.
   *
   * @param confined the only nodes that it may take; null for any of its lane
   */
  boolean admits(Request request, long @Nullable [] confined);

  /** Is told of a request that it has just admitted, and settles its nodes. */
  void start(Request request);

  /** Keeps room for a request that it does not admit. Returns from when, or {@link #NO_PLACE}. */
  long reserve(Request request);
}
