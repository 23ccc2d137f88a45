package org.clustergym.internal.util;

import java.util.Arrays;

/** A binary min-heap of numbered events by time. Events of one time come out in no set order. */
public final class EventHeap {
  private long[] micros = new long[64];
  private int[] tasks = new int[64];
  private int size;

  public void clear() {
    size = 0;
  }

  /** The earliest time, or {@link Long#MAX_VALUE} when empty. */
  public long firstMicros() {
    return size == 0 ? Long.MAX_VALUE : micros[0];
  }

  public void add(long atMicros, int task) {
    if (size == micros.length) {
      micros = Arrays.copyOf(micros, 2 * size);
      tasks = Arrays.copyOf(tasks, 2 * size);
    }
    rise(size++, atMicros, task);
  }

  public int removeFirst() {
    int first = tasks[0];
    size--;
    // Sinks the hole to a leaf with no test against the last entry, which nearly always belongs
    // there.
    int hole = 0;
    for (int child = 1; child < size; child = 2 * hole + 1) {
      child += (int) ((micros[child + 1] - micros[child]) >>> 63);
      micros[hole] = micros[child];
      tasks[hole] = tasks[child];
      hole = child;
    }
    if (hole < size) {
      rise(hole, micros[size], tasks[size]);
    }
    return first;
  }

  private void rise(int hole, long atMicros, int task) {
    while (hole > 0 && micros[(hole - 1) >> 1] > atMicros) {
      int parent = (hole - 1) >> 1;
      micros[hole] = micros[parent];
      tasks[hole] = tasks[parent];
      hole = parent;
    }
    micros[hole] = atMicros;
    tasks[hole] = task;
  }
}
