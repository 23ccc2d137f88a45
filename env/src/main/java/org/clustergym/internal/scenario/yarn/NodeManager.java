package org.clustergym.internal.scenario.yarn;

import org.clustergym.internal.util.IntList;

/** A node's own side: what really runs there, and its half of the exchange of heartbeats. */
final class NodeManager {
  /** What a reply tells it to do. */
  enum Action {
    NORMAL,
    /** Drop its containers, and register again. */
    RESYNC,
    SHUTDOWN
  }

  /** No reply ever had this id. */
  private static final int FORGOTTEN = Integer.MIN_VALUE;

  long silentUntilMicros;
  long unhealthyUntilMicros;
  boolean losesNextReply;
  boolean registered;
  boolean shutDown;

  // Its latest heartbeat: the id of the last reply that it got, its health, and what has finished.
  int responseId;
  boolean healthy;
  final IntList finished;

  private final Containers containers;
  private final IntList running;
  private long firstEndMicros = Long.MAX_VALUE;
  private long nextBeatMicros;
  private boolean unanswered;

  NodeManager(Containers containers, int expected) {
    this.containers = containers;
    running = new IntList(expected);
    finished = new IntList(expected);
  }

  boolean isDue(long now) {
    return !shutDown && now >= silentUntilMicros && now >= nextBeatMicros;
  }

  void launch(int container) {
    running.add(container);
    firstEndMicros = Math.min(firstEndMicros, containers.endMicros(container));
  }

  /** Writes the next heartbeat. One that got no reply is sent again as it was. */
  void beat(long now) {
    if (!unanswered) {
      unanswered = true;
      healthy = now >= unhealthyUntilMicros;
      finished.clear();
      if (now >= firstEndMicros) {
        takeFinished(now);
      }
    }
  }

  private void takeFinished(long now) {
    firstEndMicros = Long.MAX_VALUE;
    int kept = 0;
    for (int i = 0; i < running.size(); i++) {
      int container = running.get(i);
      if (containers.endMicros(container) <= now) {
        finished.add(container);
      } else {
        running.set(kept++, container);
        firstEndMicros = Math.min(firstEndMicros, containers.endMicros(container));
      }
    }
    running.truncate(kept);
  }

  /** Takes a reply in, unless it is lost. */
  void receive(Action action, int replyId, IntList toClean, long nextMicros) {
    if (losesNextReply) {
      losesNextReply = false;
      return;
    }
    unanswered = false;
    nextBeatMicros = nextMicros;
    if (action != Action.NORMAL) {
      responseId = 0;
      running.clear();
      registered = false;
      shutDown = action == Action.SHUTDOWN;
      return;
    }
    responseId = replyId;
    for (int i = 0; i < toClean.size(); i++) {
      int position = running.indexOf(toClean.get(i));
      if (position >= 0) {
        running.remove(position);
      }
    }
  }

  void reboot() {
    running.clear();
    unanswered = false;
    responseId = FORGOTTEN;
  }

  void register() {
    reboot();
    responseId = 0;
    registered = true;
  }

  /** Those that have already ended are not harmed. */
  void crash(long now) {
    for (int i = 0; i < running.size(); i++) {
      if (containers.endMicros(running.get(i)) > now) {
        containers.fail(running.get(i), now);
      }
    }
    firstEndMicros = Math.min(firstEndMicros, now);
  }

  /** Whether its next heartbeat follows this reply, and the answer will reach it. */
  boolean isInStep(int replyId) {
    return registered && !unanswered && !losesNextReply && responseId == replyId;
  }

  /** No container ends before this. */
  long firstEndMicros() {
    return firstEndMicros;
  }

  int running() {
    return running.size();
  }
}
