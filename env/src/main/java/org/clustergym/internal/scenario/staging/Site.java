package org.clustergym.internal.scenario.staging;

import org.clustergym.internal.trace.staging.StagingTrace;

/** A node's link, cache and transfers. It moves its transfers one after another. */
final class Site {
  static final long IDLE = -1;

  final int index;
  final Link link;
  final Cache cache;

  // The ends of its line of transfers.
  int first = Network.NONE;
  int last = Network.NONE;

  /** What its link has been asked to carry in all, and how much of that is settled. */
  long askedBytes;

  long settledBytes;

  /** The transfer whose segment is booked, and that segment's size; 0 with no transfer. */
  int moving = Network.NONE;

  long segmentBytes;

  /** When the segment arrives; with no transfer, when a retry is due. */
  long nextMicros = IDLE;

  Site(int index, StagingTrace.Node node, Copies copies) {
    this.index = index;
    link = new Link(node.bytesPerSecond());
    cache = new Cache(index, node.cacheBytes(), copies);
  }
}
