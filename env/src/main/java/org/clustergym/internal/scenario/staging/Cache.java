package org.clustergym.internal.scenario.staging;

import static org.clustergym.internal.scenario.staging.Copies.BYTES;
import static org.clustergym.internal.scenario.staging.Copies.NEWER;
import static org.clustergym.internal.scenario.staging.Copies.OLDER;
import static org.clustergym.internal.scenario.staging.Copies.PINS;

import org.clustergym.internal.util.LongRows;

/**
 * A node's files. Those that a job needs are pinned, and the least recently used of the rest make
 * room.
 */
final class Cache {
  private final int machine;
  private final long capacityBytes;
  private final Copies copies;
  private final LongRows rows;

  /** No file: the place in the ring between the newest idle copy and the oldest. */
  private final int idle;

  private long heldBytes;
  private long unpinnedBytes;

  Cache(int machine, long capacityBytes, Copies copies) {
    this.machine = machine;
    this.capacityBytes = capacityBytes;
    this.copies = copies;
    rows = copies.rows;
    idle = copies.addRing();
    unpinnedBytes = capacityBytes;
  }

  float unpinnedShare() {
    return (float) unpinnedBytes / (float) Math.max(1, capacityBytes);
  }

  /** Whether all of a job's inputs can be here beside those of the jobs that are. */
  boolean canHold(Job job) {
    long needed = job.inputBytes;
    for (int i = 0; needed > unpinnedBytes && i < job.inputs.length; i++) {
      int copy = copies.find(job.inputs[i], machine);
      needed -= copy != Network.NONE && rows.get(copy, PINS) > 0 ? rows.get(copy, BYTES) : 0;
    }
    return needed <= unpinnedBytes;
  }

  void pin(int copy) {
    if (rows.increase(copy, PINS, 1) == 1) {
      unlink(copy);
      unpinnedBytes -= rows.get(copy, BYTES);
    }
  }

  /** Makes room for a file, and returns its pinned copy. */
  int add(int file, long bytes) {
    heldBytes += bytes;
    while (heldBytes > capacityBytes) {
      drop(oldest());
    }
    int copy = copies.add(file, bytes, machine);
    pin(copy);
    return copy;
  }

  void unpin(int copy) {
    if (rows.increase(copy, PINS, -1) == 0) {
      unpinnedBytes += rows.get(copy, BYTES);
      link((int) rows.get(idle, OLDER), copy);
      link(copy, idle);
    }
  }

  /** Forgets a file that is not pinned. */
  void drop(int copy) {
    unlink(copy);
    copies.remove(copy);
    heldBytes -= rows.get(copy, BYTES);
  }

  void clear() {
    while (oldest() != idle) {
      drop(oldest());
    }
  }

  private int oldest() {
    return (int) rows.get(idle, NEWER);
  }

  private void unlink(int copy) {
    link((int) rows.get(copy, OLDER), (int) rows.get(copy, NEWER));
    link(copy, copy);
  }

  private void link(int older, int newer) {
    rows.set(older, NEWER, newer);
    rows.set(newer, OLDER, older);
  }
}
