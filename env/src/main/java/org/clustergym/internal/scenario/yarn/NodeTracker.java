package org.clustergym.internal.scenario.yarn;

import org.clustergym.internal.scenario.yarn.NodeManager.Action;
import org.clustergym.internal.util.IntList;

/** The resource manager's half of the exchange of heartbeats, and the states of the nodes. */
final class NodeTracker {
  /** What the scheduler must hear of. */
  interface Listener {
    /** The node's state or size has changed. If it is not running, its containers are gone. */
    void changed(Node node);

    /** The node is healthy and in step, and can take work now. */
    void reported(Node node, IntList finished);
  }

  private final long intervalMicros;
  private final long expiryMicros;
  private final Listener listener;

  NodeTracker(long intervalMicros, long expiryMicros, Listener listener) {
    this.intervalMicros = intervalMicros;
    this.expiryMicros = expiryMicros;
    this.listener = listener;
  }

  /**
   * A node's turn: it registers if it must, and beats. One that has been silent too long is lost.
   */
  void poll(Node node, long now) {
    NodeManager manager = node.manager;
    // Its operator starts it again once it is let back in.
    manager.shutDown &= now < node.excludedUntilMicros;
    if (manager.isDue(now)) {
      if (!manager.registered && now >= node.excludedUntilMicros) {
        register(node, now);
      }
      manager.beat(now);
      Action action = heartbeat(node, now);
      manager.receive(action, node.replyId, node.repliedToClean, now + intervalMicros);
    } else if (isActive(node) && now - node.lastHeardMicros > expiryMicros) {
      enter(node, Node.State.LOST);
    }
  }

  /** Whether the node was heard on its last turn, and will say the same on its next. */
  static boolean beatsSteadily(Node node, long lastTurnMicros, long nextTurnMicros) {
    NodeManager manager = node.manager;
    boolean healthy = nextTurnMicros >= manager.unhealthyUntilMicros;
    return node.lastHeardMicros == lastTurnMicros
        && manager.isDue(nextTurnMicros)
        && manager.isInStep(node.replyId)
        && (healthy
            ? node.state == Node.State.RUNNING && node.reportedMicros == lastTurnMicros
            : node.state == Node.State.UNHEALTHY);
  }

  /**
   * Until when polling the node would change nothing but the time that it was last heard, if no
   * fault comes.
   */
  long quietUntilMicros(Node node, long nextTurnMicros) {
    NodeManager manager = node.manager;
    if (node.beatsUnseen) {
      return Math.min(
          manager.firstEndMicros(),
          node.state == Node.State.RUNNING ? node.shedAtMicros : manager.unhealthyUntilMicros);
    }
    long backMicros =
        manager.shutDown
            ? node.excludedUntilMicros
            : Math.max(nextTurnMicros, manager.silentUntilMicros);
    return isActive(node)
        ? Math.min(backMicros, node.lastHeardMicros + expiryMicros + 1)
        : backMicros;
  }

  void register(Node node, long now) {
    node.manager.register();
    node.replyId = 0;
    node.repliedToClean.clear();
    node.lastHeardMicros = now;
    enter(node, Node.State.RUNNING);
  }

  /**
   * Answers the node's latest heartbeat. The checks come in the order of Hadoop's
   * ResourceTrackerService.
   */
  Action heartbeat(Node node, long now) {
    NodeManager beat = node.manager;
    if (now < node.excludedUntilMicros) {
      return Action.SHUTDOWN;
    }
    if (!isActive(node)) {
      return Action.RESYNC;
    }
    node.lastHeardMicros = now;
    if (next(beat.responseId) == node.replyId && beat.responseId >= 0) {
      return Action.NORMAL; // The last reply again.
    }
    if (beat.responseId != node.replyId) {
      enter(node, Node.State.REBOOTED);
      return Action.RESYNC;
    }
    enter(node, beat.healthy ? Node.State.RUNNING : Node.State.UNHEALTHY);
    if (beat.healthy) {
      node.reportedMicros = now;
      listener.reported(node, beat.finished);
    }
    node.replyId = next(node.replyId);
    node.repliedToClean.clear();
    for (int i = 0; i < node.containersToClean.size(); i++) {
      node.repliedToClean.add(node.containersToClean.get(i));
    }
    node.containersToClean.clear();
    return Action.NORMAL;
  }

  void decommission(Node node, long untilMicros) {
    node.excludedUntilMicros = Math.max(node.excludedUntilMicros, untilMicros);
    enter(node, Node.State.DECOMMISSIONED);
  }

  private void enter(Node node, Node.State state) {
    if (node.state != state) {
      node.state = state;
      listener.changed(node);
    }
  }

  private static boolean isActive(Node node) {
    return node.state == Node.State.RUNNING || node.state == Node.State.UNHEALTHY;
  }

  private static int next(int responseId) {
    return (responseId + 1) & Integer.MAX_VALUE;
  }
}
