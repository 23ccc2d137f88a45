package org.clustergym.internal.scenario.yarn;

import org.clustergym.internal.util.IntList;
import org.jspecify.annotations.Nullable;

/** A node as the resource manager knows it. Its used and available amounts are in the cluster. */
final class Node {
  /** Only a running node takes work. An observation shows the code. */
  enum State {
    NEW(0),
    RUNNING(1),
    UNHEALTHY(2),
    DECOMMISSIONED(3),
    LOST(4),
    REBOOTED(5);

    final int code;

    State(int code) {
      this.code = code;
    }
  }

  final int index;
  final int rack;
  final long[] ownSize;
  final long[] total;
  final long[] heldByMasters;
  final NodeManager manager;

  /** The oldest first. */
  final IntList containers;

  /** Those that were released while it may still run them, for the next reply. */
  final IntList containersToClean;

  // The last reply: its id, and the containers that it has the node clean up.
  int replyId;
  final IntList repliedToClean;

  State state = State.NEW;
  long lastHeardMicros;

  /** When it last could take work. */
  long reportedMicros = -1;

  /** Before this, its heartbeats have no news and get none. */
  long quietUntilMicros;

  long shedAtMicros = Long.MAX_VALUE;
  long excludedUntilMicros;
  long resizedUntilMicros = Long.MAX_VALUE;

  /**
   * While turns are skipped: the tick at which it must be polled, and whether it would beat until
   * then.
   */
  long wakeTick;

  boolean beatsUnseen;

  /** While it is set, the node takes nothing else. */
  @Nullable Request reserved;

  /** Its lists have room for so many containers before they grow. */
  Node(int index, int rack, long[] ownSize, Containers all, int expected) {
    this.index = index;
    this.rack = rack;
    this.ownSize = ownSize;
    total = ownSize.clone();
    heldByMasters = new long[total.length];
    manager = new NodeManager(all, expected);
    containers = new IntList(expected);
    containersToClean = new IntList(expected);
    repliedToClean = new IntList(expected);
  }
}
