package org.clustergym.internal.scenario.batch;

/** What some waiting jobs ask of the nodes, and what a pass has found out for all of them. */
final class Request {
  final Shape shape;
  final PoolLayout.Lane lane;

  /** Their estimate, or the least time if that is 0. */
  final long micros;

  /** How many queues have this request. */
  int queues;

  /** The last pass in which it could not start. Room only shrinks within a pass. */
  long refusedIn;

  /** No reservation for it begins before this, as long as its plan has this version. */
  long earliestMicros;

  long earliestVersion = -1;

  Request(Shape shape, PoolLayout.Lane lane, long estimateMicros) {
    this.shape = shape;
    this.lane = lane;
    micros = Math.max(1, estimateMicros);
  }
}
