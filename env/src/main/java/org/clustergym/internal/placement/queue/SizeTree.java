package org.clustergym.internal.placement.queue;

import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.internal.placement.state.MachineList;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Shapes;

/**
 * Finds the first waiting task that fits one of a few machines, without going through the queue. It
 * is a k-d tree over the requests of all the episode's tasks. Each node knows the first task that
 * waits below it, and the least of each resource that those waiting tasks ask for, so a search
 * skips the nodes whose tasks all come too late or are all too large.
 */
final class SizeTree {
  private static final int LEAF_TASKS = 16;
  private static final int NOBODY = Integer.MAX_VALUE;

  private final Workload workload;
  private final RankSet waiting;
  private final int resources;

  /** Node 1 is the root, the children of node n are 2n and 2n + 1, and the leaves start here. */
  private final int leaves;

  /** The tasks, leaf after leaf. */
  private final int[] tasks;

  private final int[] leafOf;
  private final int[] firstWaiting;

  /** By node and resource. */
  private final long[] least;

  // The search in hand.
  private long[][] room = {};
  private final MachineList machines;
  private int from;
  private int best;

  /** {@code machines} are those to search for. The tree reads both sets as they change. */
  SizeTree(Workload workload, RankSet waiting, MachineList machines) {
    this.workload = workload;
    this.waiting = waiting;
    this.machines = machines;
    resources = workload.resources();
    leaves = 2 * Integer.highestOneBit(Math.max(1, workload.tasks() / LEAF_TASKS));
    tasks = IntStream.range(0, workload.tasks()).toArray();
    leafOf = new int[tasks.length];
    firstWaiting = new int[2 * leaves];
    least = new long[2 * leaves * resources];
    split(0, leaves, 0, new long[tasks.length], new Rng(0));
    for (int node = 2 * leaves - 1; node > 0; node--) {
      summarise(node);
    }
  }

  private int startOf(int leaf) {
    return (int) ((long) leaf * tasks.length / leaves);
  }

  /** Halves some leaves' tasks by one resource, and each half by the next. */
  private void split(int firstLeaf, int endLeaf, int depth, long[] keys, Rng rng) {
    if (endLeaf - firstLeaf == 1) {
      for (int at = startOf(firstLeaf); at < startOf(endLeaf); at++) {
        leafOf[tasks[at]] = firstLeaf;
      }
      return;
    }
    int middleLeaf = (firstLeaf + endLeaf) >>> 1;
    for (int at = startOf(firstLeaf); at < startOf(endLeaf); at++) {
      keys[at] = workload.request(tasks[at], depth % resources);
    }
    select(startOf(firstLeaf), startOf(endLeaf) - 1, startOf(middleLeaf), keys, rng);
    split(firstLeaf, middleLeaf, depth + 1, keys, rng);
    split(middleLeaf, endLeaf, depth + 1, keys, rng);
  }

  /**
   * Quickselect by key and then by task number: the tasks before {@code middle} become the smaller.
   */
  private void select(int low, int high, int middle, long[] keys, Rng rng) {
    while (low < high) {
      int pivot = low + rng.nextInt(high - low + 1);
      long key = keys[pivot];
      int task = tasks[pivot];
      swap(pivot, high, keys);
      int smaller = low;
      for (int at = low; at < high; at++) {
        if (keys[at] < key || (keys[at] == key && tasks[at] < task)) {
          swap(at, smaller++, keys);
        }
      }
      swap(smaller, high, keys);
      low = smaller <= middle ? smaller + 1 : low;
      high = smaller >= middle ? smaller - 1 : high;
    }
  }

  private void swap(int a, int b, long[] keys) {
    ArrayUtils.swap(tasks, a, b);
    ArrayUtils.swap(keys, a, b);
  }

  /** Call after a task has begun or ceased to wait. */
  void update(int task) {
    int node = leaves + leafOf[task];
    while (node > 0 && summarise(node)) {
      node >>= 1;
    }
  }

  /** Returns whether the node's summary changed. */
  private boolean summarise(int node) {
    boolean leaf = node >= leaves;
    int start = leaf ? startOf(node - leaves) : 0;
    int end = leaf ? startOf(node - leaves + 1) : 0;
    int first = leaf ? NOBODY : Math.min(firstWaiting[2 * node], firstWaiting[2 * node + 1]);
    for (int at = start; at < end; at++) {
      first = waiting.contains(tasks[at]) ? Math.min(first, tasks[at]) : first;
    }
    boolean changed = first != firstWaiting[node];
    firstWaiting[node] = first;
    for (int resource = 0; resource < resources; resource++) {
      long amount =
          leaf
              ? Long.MAX_VALUE
              : Math.min(
                  least[2 * node * resources + resource],
                  least[(2 * node + 1) * resources + resource]);
      for (int at = start; at < end; at++) {
        amount =
            waiting.contains(tasks[at])
                ? Math.min(amount, workload.request(tasks[at], resource))
                : amount;
      }
      changed |= amount != least[node * resources + resource];
      least[node * resources + resource] = amount;
    }
    return changed;
  }

  /**
   * The first waiting task in [from, end) that has room on one of the machines; else {@code end}.
   */
  int firstThatFits(long[][] room, int from, int end) {
    this.room = room;
    this.from = from;
    best = end;
    search(1, 0);
    return best;
  }

  /** The machines before {@code position} are too full for every task below the node's parent. */
  private void search(int node, int position) {
    if (firstWaiting[node] >= best) {
      return;
    }
    while (position < machines.size()
        && !Shapes.fits(least, node * resources, room, machines.get(position))) {
      position++;
    }
    if (position == machines.size()) {
      return;
    }
    if (node < leaves) {
      int sooner = firstWaiting[2 * node] <= firstWaiting[2 * node + 1] ? 2 * node : 2 * node + 1;
      search(sooner, position);
      search(sooner ^ 1, position);
      return;
    }
    for (int at = startOf(node - leaves); at < startOf(node - leaves + 1); at++) {
      int task = tasks[at];
      for (int i = position;
          task >= from && task < best && waiting.contains(task) && i < machines.size();
          i++) {
        best = workload.fits(task, room, machines.get(i)) ? task : best;
      }
    }
  }
}
