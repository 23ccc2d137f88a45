package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.clustergym.internal.util.RadixSort;

/**
 * Which nodes of a pool have room for one share, now and as running jobs reach their estimates. It
 * looks only at the nodes that have changed since it was last asked.
 */
final class Room {
  private final NodePool pool;
  private final long[] share;
  private final long[] now;
  private final long[] scratch;
  private int nowCount;
  private long nowChanges = -1;

  // Only reservations need these, so they are made and kept up separately.
  private long[] readyMicros = {};

  /** The nodes by when they are ready, and then by number. */
  private int[] order = {};

  private long orderChanges = -1;

  /** The nodes that are ready at each of the first {@link #stepsKnown} steps of a plan. */
  private long[][] atSteps = {};

  private int stepsKnown;
  private int swept;
  private long stepsVersion = -1;

  Room(NodePool pool, long[] share) {
    this.pool = pool;
    this.share = share;
    now = new long[NodeSets.words(pool.size)];
    scratch = new long[now.length];
  }

  /** The nodes that have room now. */
  long[] now() {
    if (nowChanges < 0 || pool.changes - nowChanges > pool.size) {
      for (int node = 0; node < pool.size; node++) {
        look(node);
      }
      nowChanges = pool.changes;
    }
    while (nowChanges < pool.changes) {
      look(pool.changedNode(nowChanges++));
    }
    return now;
  }

  int nowCount() {
    var unused = now();
    return nowCount;
  }

  private void look(int node) {
    boolean holds = pool.holds(node, share);
    if (holds != NodeSets.has(now, node)) {
      now[node >> 6] ^= 1L << node;
      nowCount += holds ? 1 : -1;
    }
  }

  private void sort() {
    if (orderChanges < 0 || pool.changes - orderChanges > pool.size) {
      order = IntStream.range(0, pool.size).toArray();
      readyMicros = IntStream.of(order).mapToLong(node -> pool.readyMicros(node, share)).toArray();
      new RadixSort().sort(order, order.length, readyMicros);
      orderChanges = pool.changes;
    }
    while (orderChanges < pool.changes) {
      int node = pool.changedNode(orderChanges++);
      long micros = pool.readyMicros(node, share);
      if (micros != readyMicros[node]) {
        int from = position(readyMicros[node], node);
        int to = position(micros, node);
        if (to > from) {
          System.arraycopy(order, from + 1, order, from, --to - from);
        } else {
          System.arraycopy(order, to, order, to + 1, from - to);
        }
        order[to] = node;
        readyMicros[node] = micros;
      }
    }
  }

  private int position(long micros, int node) {
    int low = 0;
    for (int high = order.length; low < high; ) {
      int middle = (low + high) >>> 1;
      long other = readyMicros[order[middle]];
      if (other < micros || (other == micros && order[middle] < node)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** When so many of these nodes are ready: 0 if they are now, and Long.MAX_VALUE if never. */
  long whenReady(int count, long[] among) {
    sort();
    int left = count;
    for (int node : order) {
      if (NodeSets.has(among, node) && --left == 0) {
        return readyMicros[node];
      }
    }
    return Long.MAX_VALUE;
  }

  /** Takes out of a set the nodes that are not ready by a moment. */
  void retainReadyBy(long micros, long[] nodes) {
    sort();
    Arrays.fill(scratch, 0);
    sweep(0, micros, scratch);
    NodeSets.retainAll(nodes, scratch);
  }

  private int sweep(int from, long micros, long[] into) {
    int at = from;
    for (; at < order.length && readyMicros[order[at]] <= micros; at++) {
      NodeSets.add(into, order[at]);
    }
    return at;
  }

  /** The nodes that are ready once so many steps have passed. */
  long[] after(int passed, EndSteps steps) {
    if (passed == 0) {
      return now();
    }
    if (stepsVersion != steps.version) {
      sort();
      stepsVersion = steps.version;
      stepsKnown = 0;
      swept = 0;
    }
    for (; stepsKnown < passed; stepsKnown++) {
      if (stepsKnown == atSteps.length) {
        atSteps = Arrays.copyOf(atSteps, stepsKnown + 1);
        atSteps[stepsKnown] = new long[now.length];
      }
      NodeSets.copy(stepsKnown == 0 ? now() : atSteps[stepsKnown - 1], atSteps[stepsKnown]);
      swept = sweep(swept, steps.micros(stepsKnown), atSteps[stepsKnown]);
    }
    return atSteps[passed - 1];
  }
}
