package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import java.util.stream.Stream;
import org.clustergym.internal.util.IntList;
import org.clustergym.internal.util.Search;
import org.clustergym.internal.util.Shapes;
import org.jspecify.annotations.Nullable;

/** The nodes of one pool: what runs on each, and when each is expected to have room. */
final class NodePool {
  /** Beyond so many, a room is kept only while a job waits for it. */
  private static final int SPARE_ROOMS = 256;

  /** What a running job holds of one node. */
  private static final class Tenant {
    final int job;
    final long dueMicros;
    final long[] share;
    @Nullable Tenant next;

    Tenant(int job, long dueMicros, long[] share) {
      this.job = job;
      this.dueMicros = dueMicros;
      this.share = share;
    }
  }

  final int size;

  /** How many times a node has changed. */
  long changes;

  private final BatchState state;
  private final long[][] free;

  /** For each node, its jobs in order of their expected end. */
  private final @Nullable Tenant[] tenants;

  /** In order of their expected end. */
  private final IntList running = new IntList(64);

  /** The nodes of the latest changes, in a ring. */
  private final int[] changed;

  /** By the number of a share. */
  private final @Nullable Room[] rooms;

  private final long[] scratch;
  private int roomCount;

  NodePool(BatchState state, long[][] capacity, int shares) {
    this.state = state;
    size = capacity.length;
    free = Stream.of(capacity).map(long[]::clone).toArray(long[][]::new);
    tenants = new Tenant[size];
    changed = new int[Integer.highestOneBit(2 * size + 1)];
    rooms = new Room[shares];
    scratch = new long[size == 0 ? 0 : capacity[0].length];
  }

  /** Puts a job that has started on its nodes, each with its share. */
  void place(int job, int[] nodes, long[][] shares) {
    long due = state.dueMicros(job);
    for (int i = 0; i < nodes.length; i++) {
      Tenant added = new Tenant(job, due, shares[i]);
      Tenant before = null;
      for (added.next = tenants[nodes[i]];
          added.next != null && added.next.dueMicros < due;
          added.next = added.next.next) {
        before = added.next;
      }
      link(nodes[i], before, added);
      change(nodes[i], shares[i], -1);
    }
    state.insertByDue(running, job);
  }

  void release(int job, int[] nodes) {
    for (int node : nodes) {
      Tenant before = null;
      for (Tenant each = tenants[node]; each != null; before = each, each = each.next) {
        if (each.job == job) {
          link(node, before, each.next);
          change(node, each.share, 1);
          break;
        }
      }
    }
    state.removeByDue(running, job);
  }

  private void link(int node, @Nullable Tenant before, @Nullable Tenant next) {
    if (before == null) {
      tenants[node] = next;
    } else {
      before.next = next;
    }
  }

  private void change(int node, long[] share, int sign) {
    add(free[node], share, sign);
    changed[(int) (changes++ & (changed.length - 1))] = node;
  }

  static void add(long[] room, long[] share, int sign) {
    for (int resource = 0; resource < room.length; resource++) {
      room[resource] += sign * share[resource];
    }
  }

  /** The node of a change, which must be one of the last {@link #size}. */
  int changedNode(long change) {
    return changed[(int) (change & (changed.length - 1))];
  }

  boolean holds(int node, long[] share) {
    return Shapes.holds(free[node], share);
  }

  /** When a node is expected to have room for a share: 0 if it has now, or else maybe never. */
  long readyMicros(int node, long[] share) {
    System.arraycopy(free[node], 0, scratch, 0, scratch.length);
    long micros = 0;
    for (Tenant each = tenants[node]; !Shapes.holds(scratch, share); each = each.next) {
      if (each == null) {
        return Long.MAX_VALUE;
      }
      add(scratch, each.share, 1);
      micros = each.dueMicros;
    }
    return micros;
  }

  /** What a node has free once the jobs that are due by then have ended, in a reused array. */
  long[] freeBy(int node, long micros) {
    System.arraycopy(free[node], 0, scratch, 0, scratch.length);
    for (Tenant each = tenants[node]; each != null && each.dueMicros <= micros; each = each.next) {
      add(scratch, each.share, 1);
    }
    return scratch;
  }

  /** The first expected end after a moment; Long.MAX_VALUE if there is none. */
  long firstDueAfter(long micros) {
    int position = dueBy(micros);
    return position == running.size() ? Long.MAX_VALUE : state.dueMicros(running.get(position));
  }

  /** The last expected end up to a moment, by which at least one job must be due. */
  long lastDueBy(long micros) {
    return state.dueMicros(running.get(dueBy(micros) - 1));
  }

  private int dueBy(long micros) {
    return Search.first(running.size(), i -> state.dueMicros(running.get(i)) > micros);
  }

  Room room(Shape.Run run) {
    Room room = rooms[run.shareNumber()];
    if (room == null) {
      room = new Room(this, run.share());
      rooms[run.shareNumber()] = room;
      roomCount++;
    }
    return room;
  }

  /** Says that jobs of this shape may not come again. */
  void forget(Shape shape) {
    if (roomCount > SPARE_ROOMS) {
      Arrays.stream(shape.runs())
          .filter(run -> rooms[run.shareNumber()] != null)
          .forEach(
              run -> {
                rooms[run.shareNumber()] = null;
                roomCount--;
              });
    }
  }
}
