package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.clustergym.internal.trace.Table;

/**
 * The nodes of a pool that the site has drained or reserved. Running jobs go on. A drain comes
 * unannounced and seems endless, while no job starts that could run into a reservation.
 */
final class Outages {
  private final PoolLayout.Pool pool;
  private final long[] drained;

  /** The reservations that have not ended, in order of their start. */
  private final List<PoolLayout.Closure> planned = new ArrayList<>();

  private long nextChangeMicros = Long.MIN_VALUE;
  private boolean endlessLifted;

  Outages(PoolLayout.Pool pool) {
    this.pool = pool;
    drained = new long[NodeSets.words(pool.capacity().length)];
  }

  /** When an outage next begins or ends; Long.MAX_VALUE if none does. */
  long nextChangeMicros() {
    return nextChangeMicros;
  }

  /** Says whether any outage has begun or ended. */
  boolean advanceTo(long nowMicros) {
    if (nowMicros < nextChangeMicros) {
      return false;
    }
    Arrays.fill(drained, 0);
    planned.clear();
    nextChangeMicros = Long.MAX_VALUE;
    for (PoolLayout.Closure closure : pool.closures()) {
      if (closure.toMicros() > nowMicros && !(endlessLifted && closure.toMicros() == Table.NEVER)) {
        boolean begun = closure.fromMicros() <= nowMicros;
        nextChangeMicros =
            Math.min(nextChangeMicros, begun ? closure.toMicros() : closure.fromMicros());
        if (closure.planned()) {
          planned.add(closure);
        } else if (begun) {
          NodeSets.addAll(drained, closure.nodes());
        }
      }
    }
    return true;
  }

  /** Ends the outages that have no end, at the next advance. False if that was done before. */
  boolean liftEndless() {
    boolean first = !endlessLifted;
    endlessLifted = true;
    nextChangeMicros = Long.MIN_VALUE;
    return first;
  }

  /** Writes the nodes of a lane that are not drained. */
  void up(PoolLayout.Lane lane, long[] into) {
    NodeSets.copy(lane.nodes(), into);
    NodeSets.removeAll(into, drained);
  }

  /** Writes the nodes of a lane that a job could have for a span. */
  void open(PoolLayout.Lane lane, long fromMicros, long toMicros, long[] into) {
    up(lane, into);
    for (int i = 0;
        !lane.reserved() && i < planned.size() && planned.get(i).fromMicros() < toMicros;
        i++) {
      if (planned.get(i).toMicros() > fromMicros) {
        NodeSets.removeAll(into, planned.get(i).nodes());
      }
    }
  }

  /** The first end of a reservation after a moment; Long.MAX_VALUE if there is none. */
  long nextReopening(long micros) {
    long first = Long.MAX_VALUE;
    for (int i = 0; i < planned.size() && planned.get(i).fromMicros() < first; i++) {
      if (planned.get(i).toMicros() > micros) {
        first = Math.min(first, planned.get(i).toMicros());
      }
    }
    return first;
  }
}
