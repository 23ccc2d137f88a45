package org.clustergym.internal.scenario.cell;

import java.util.Arrays;
import org.clustergym.internal.placement.state.Workload;

/**
 * The tasks on each machine, in the order in which they are evicted: the last in the queue first. A
 * task's entry repeats what a search needs of it, so that a machine costs few cache misses.
 */
final class Residents {
  // The parts of an entry.
  private static final int TASK_AND_WEIGHT = 0;
  private static final int SINCE_MICROS = 1;
  private static final int JOB = 2;
  private static final int REQUESTS = 3;

  private static final int FIRST_ENTRIES = 16;

  private final Workload workload;
  private final int width;

  /** For each machine: where its block of entries begins, where those in use end, and its end. */
  private final int[] blocks;

  /** The first to be evicted is the last in its block. */
  private long[] entries = new long[1024];

  private int used;

  Residents(Workload workload) {
    this.workload = workload;
    width = REQUESTS + workload.resources();
    blocks = new int[3 * workload.machines()];
  }

  void clear() {
    used = 0;
    Arrays.fill(blocks, 0);
  }

  int count(int machine) {
    return (blocks[3 * machine + 1] - blocks[3 * machine]) / width;
  }

  /** Where the entry at a position in the order is. */
  int entry(int machine, int position) {
    return blocks[3 * machine + 1] - (position + 1) * width;
  }

  int get(int machine, int position) {
    return task(entry(machine, position));
  }

  int task(int entry) {
    return (int) entries[entry + TASK_AND_WEIGHT];
  }

  int weight(int entry) {
    return (int) (entries[entry + TASK_AND_WEIGHT] >> 32);
  }

  long sinceMicros(int entry) {
    return entries[entry + SINCE_MICROS];
  }

  long request(int entry, int resource) {
    return entries[entry + REQUESTS + resource];
  }

  boolean holdsJob(int machine, long job) {
    for (int at = blocks[3 * machine]; at < blocks[3 * machine + 1]; at += width) {
      if (entries[at + JOB] == job) {
        return true;
      }
    }
    return false;
  }

  void add(int machine, int task, long sinceMicros) {
    if (blocks[3 * machine + 1] == blocks[3 * machine + 2]) {
      grow(3 * machine);
    }
    int at = after(machine, task);
    System.arraycopy(entries, at, entries, at + width, blocks[3 * machine + 1] - at);
    blocks[3 * machine + 1] += width;
    entries[at + TASK_AND_WEIGHT] = (long) workload.weight(task) << 32 | task;
    entries[at + JOB] = workload.job(task);
    entries[at + SINCE_MICROS] = sinceMicros;
    for (int resource = 0; resource < width - REQUESTS; resource++) {
      entries[at + REQUESTS + resource] = workload.request(task, resource);
    }
  }

  void remove(int machine, int task) {
    int at = after(machine, task);
    System.arraycopy(entries, at, entries, at - width, blocks[3 * machine + 1] - at);
    blocks[3 * machine + 1] -= width;
  }

  /** Where the entries of higher task numbers begin. */
  private int after(int machine, int task) {
    int at = blocks[3 * machine + 1];
    while (at > blocks[3 * machine] && task(at - width) > task) {
      at -= width;
    }
    return at;
  }

  /** Moves a full block to a place of twice its size. */
  private void grow(int block) {
    int size = blocks[block + 2] - blocks[block];
    int end = used + Math.max(FIRST_ENTRIES * width, 2 * size);
    entries = end <= entries.length ? entries : Arrays.copyOf(entries, end + end / 2);
    System.arraycopy(entries, blocks[block], entries, used, size);
    blocks[block] = used;
    blocks[block + 1] = used + size;
    blocks[block + 2] = end;
    used = end;
  }
}
