package org.clustergym.internal.scenario.batch;

import java.util.Arrays;

/**
 * Queues by the turn of their next job: the highest tier, then the least value, then the oldest. A
 * PriorityQueue could not be filled in linear time without a copy, nor be put back by a snapshot.
 */
final class QueueHeap {
  private JobQueue[] queues = new JobQueue[16];
  private int size;

  void clear() {
    size = 0;
  }

  /** {@link #order} must follow the last addition. */
  void add(JobQueue queue) {
    queues = size < queues.length ? queues : Arrays.copyOf(queues, 2 * size);
    queues[size++] = queue;
  }

  void order() {
    for (int at = size / 2 - 1; at >= 0; at--) {
      sink(at);
    }
  }

  JobQueue first() {
    return queues[0];
  }

  void removeFirst() {
    queues[0] = queues[--size];
    sink(0);
  }

  /** Is told that the first queue's turn has moved to a later job. */
  void firstChanged() {
    sink(0);
  }

  private void sink(int from) {
    JobQueue queue = queues[from];
    int at = from;
    for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
      child += child + 1 < size && precedes(queues[child + 1], queues[child]) ? 1 : 0;
      if (!precedes(queues[child], queue)) {
        break;
      }
      queues[at] = queues[child];
      at = child;
    }
    queues[at] = queue;
  }

  private static boolean precedes(JobQueue one, JobQueue other) {
    if (one.tier != other.tier) {
      return one.tier > other.tier;
    }
    return one.value != other.value ? one.value < other.value : one.turn < other.turn;
  }
}
