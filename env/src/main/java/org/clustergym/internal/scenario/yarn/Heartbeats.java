package org.clustergym.internal.scenario.yarn;

import java.util.BitSet;
import org.clustergym.internal.util.EventHeap;

/**
 * Polls the nodes in turn, and applies their faults. Once rounds go by in which nothing can start,
 * it dozes: it goes straight to the next tick that has a fault or a node with news, and polls only
 * such nodes. The result is that of polling them all.
 */
final class Heartbeats {
  /** Falling asleep costs about as much as a few intervals of polling. */
  static final int CALM_INTERVALS = 4;

  /** In place of a number of intervals: every heartbeat is played in full. */
  static final int NEVER_SKIP = Integer.MAX_VALUE;

  private final YarnPlan plan;
  private final Node[] nodes;
  private final Fault.Series fault;
  private final ResourceManager manager;
  private final NodeTracker tracker;
  private final Turns turns;
  private final long calmTicksToDoze;

  /**
   * By tick, while it dozes. An alarm counts only if its tick is still its node's {@link
   * Node#wakeTick}.
   */
  private final EventHeap alarms;

  /** The nodes whose alarms ring at this tick. */
  private final BitSet ringing;

  /** A bit for each node that can take work at this tick. */
  private final long[] reported;

  private final boolean skips;
  private long tick;
  private int faults;
  private boolean dozing;
  private boolean ticked;
  private long calmTicks;
  private long changesSeen;

  Heartbeats(
      YarnPlan plan, Node[] nodes, ResourceManager manager, EventHeap alarms, int calmIntervals) {
    this.plan = plan;
    this.nodes = nodes;
    this.manager = manager;
    YarnRules rules = plan.rules();
    turns = new Turns(rules.heartbeatMicros(), rules.phases());
    tracker = new NodeTracker(rules.heartbeatMicros(), rules.expiryMicros(), manager);
    calmTicksToDoze = (long) calmIntervals * rules.phases();
    this.alarms = alarms;
    alarms.clear();
    ringing = new BitSet(nodes.length);
    reported = new long[(nodes.length + 63) >> 6];
    skips = calmIntervals != NEVER_SKIP;
    fault = plan.faults();
    for (Node node : nodes) {
      tracker.register(node, 0);
    }
  }

  long nextMicros() {
    return turns.micros(tick);
  }

  /** Call when an application arrives or a container is offered. */
  void stir(long now) {
    calmTicks = -1;
    if (dozing) {
      tick = turns.tickAt(now);
      wake();
    }
  }

  /** Plays the tick at {@link #nextMicros}, and opens the nodes that can take work. */
  void beat(long now) {
    if (dozing && manager.isAsked()) {
      wake();
    }
    for (; fault.micros <= now; fault.advance()) {
      Node node = nodes[fault.node];
      faults++;
      catchUp(node);
      applyFault(node, now);
      if (dozing) {
        node.beatsUnseen = false;
        setAlarm(node, turns.turn(node, tick));
      }
    }
    int first = (int) (tick % turns.phases());
    if (dozing) {
      beatDozing(first, now);
    } else {
      for (int index = first; index < nodes.length; index += turns.phases()) {
        poll(nodes[index], now);
      }
    }
    // Only now, since one node's report may end containers on another.
    for (int word = 0; word < reported.length; word++) {
      manager.round.open(word, dozing ? 0 : reported[word]);
      reported[word] = 0;
    }
    tick++;
    ticked = true;
  }

  private void beatDozing(int first, long now) {
    ringing.clear();
    while (alarms.firstMicros() <= tick) {
      int index = alarms.removeFirst();
      if (nodes[index].wakeTick == tick) {
        ringing.set(index);
      }
    }
    for (int index = ringing.nextSetBit(0); index >= 0; index = ringing.nextSetBit(index + 1)) {
      catchUp(nodes[index]);
      poll(nodes[index], now);
      sleep(nodes[index], tick + 1);
    }
    if (manager.isAsked()) {
      wake();
      // These have no news, so their order does not matter.
      for (int index = first; index < nodes.length; index += turns.phases()) {
        if (!ringing.get(index)) {
          poll(nodes[index], now);
        }
      }
    }
  }

  /** Call when an instant has nothing more to offer. */
  void rest() {
    if (!ticked) {
      return;
    }
    ticked = false;
    long changes = manager.changes() + faults;
    calmTicks = manager.isAsked() && changes != changesSeen ? 0 : calmTicks + 1;
    changesSeen = changes;
    if (!dozing && calmTicks >= calmTicksToDoze) {
      dozing = true;
      for (Node node : nodes) {
        sleep(node, tick);
      }
    }
    if (dozing) {
      tick = Math.min(turns.tickAt(fault.micros), alarms.firstMicros());
    }
  }

  private void sleep(Node node, long fromTick) {
    long turn = turns.turn(node, fromTick);
    long nextMicros = turns.micros(turn);
    node.beatsUnseen =
        NodeTracker.beatsSteadily(node, nextMicros - turns.intervalMicros(), nextMicros);
    long untilMicros =
        Math.min(tracker.quietUntilMicros(node, nextMicros), node.resizedUntilMicros);
    setAlarm(node, turns.turn(node, Math.max(turn, turns.tickAt(untilMicros))));
  }

  private void setAlarm(Node node, long at) {
    node.wakeTick = at;
    if (at != Turns.NEVER) {
      alarms.add(at, node.index);
    }
  }

  /** Counts the heartbeats that the node would have sent before this tick. */
  private void catchUp(Node node) {
    if (node.beatsUnseen) {
      node.lastHeardMicros =
          Math.max(
              node.lastHeardMicros, turns.micros(turns.turn(node, tick)) - turns.intervalMicros());
    }
  }

  private void wake() {
    for (Node node : nodes) {
      catchUp(node);
      node.beatsUnseen = false;
    }
    alarms.clear();
    dozing = false;
    calmTicks = -1;
  }

  private void poll(Node node, long now) {
    if (now < node.quietUntilMicros) {
      node.lastHeardMicros = now;
      node.reportedMicros = now;
    } else {
      exchange(node, now);
    }
    reported[node.index >> 6] |= (node.reportedMicros == now ? 1L : 0) << node.index;
  }

  private void exchange(Node node, long now) {
    if (now >= node.resizedUntilMicros) {
      resize(node, 1, Long.MAX_VALUE, now);
    }
    tracker.poll(node, now);
    node.quietUntilMicros =
        skips && node.reportedMicros == now && node.manager.isInStep(node.replyId)
            ? Math.min(
                node.manager.firstEndMicros(), Math.min(node.shedAtMicros, node.resizedUntilMicros))
            : 0;
  }

  private void applyFault(Node node, long now) {
    node.quietUntilMicros = 0;
    long until = fault.micros + fault.durationMicros;
    switch (fault.kind) {
      case SILENCE ->
          node.manager.silentUntilMicros = Math.max(until, node.manager.silentUntilMicros);
      case UNHEALTHY ->
          node.manager.unhealthyUntilMicros = Math.max(until, node.manager.unhealthyUntilMicros);
      case DECOMMISSION -> tracker.decommission(node, until);
      case RESIZE -> resize(node, fault.size, until, now);
      case REBOOT -> node.manager.reboot();
      case CRASH -> node.manager.crash(now);
      case LOST_REPLY -> node.manager.losesNextReply = true;
    }
  }

  private void resize(Node node, double share, long untilMicros, long now) {
    for (int resource = 0; resource < node.total.length; resource++) {
      node.total[resource] = (long) (share * (double) node.ownSize[resource]);
    }
    node.resizedUntilMicros = untilMicros;
    long timeoutMicros = plan.rules().overcommitTimeoutMicros();
    node.shedAtMicros = timeoutMicros < 0 ? Long.MAX_VALUE : now + timeoutMicros;
    manager.changed(node);
  }
}
