package org.clustergym.internal.scenario.cell;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.placement.state.Workload;

/**
 * The room that each priority has on each machine, counting what it may preempt. Each priority
 * below production is a tier, and all from production up are one. Tier 0 is the lowest, so its room
 * is what is free.
 */
final class Tiers {
  private final Workload workload;
  private final int productionPriority;
  private final List<RoomIndex> indexes = new ArrayList<>();

  /** Tasks are numbered from the highest priority down, so a tier is the numbers before its end. */
  private final int[] ends;

  private int count;

  Tiers(Workload workload, int productionPriority) {
    this.workload = workload;
    this.productionPriority = productionPriority;
    ends = new int[productionPriority + 1];
  }

  void load() {
    count = 0;
    for (int task = workload.tasks() - 1, below = -1; task >= 0; task--) {
      int priority = (int) Math.min(productionPriority, workload.priority(task));
      if (priority > below) {
        ends[count++] = task + 1;
        below = priority;
      }
    }
    long[] largest = new long[workload.resources()];
    Arrays.setAll(
        largest,
        resource ->
            IntStream.range(0, workload.machines())
                .mapToLong(machine -> workload.capacity(machine, resource))
                .max()
                .orElseThrow());
    while (indexes.size() < count) {
      indexes.add(new RoomIndex(workload.resources(), workload.machines()));
    }
    indexes.forEach(index -> index.clear(largest));
  }

  int count() {
    return count;
  }

  int end(int tier) {
    return ends[tier];
  }

  int of(int task) {
    int tier = 0;
    while (tier + 1 < count && task < ends[tier + 1]) {
      tier++;
    }
    return tier;
  }

  RoomIndex index(int tier) {
    return indexes.get(tier);
  }

  void addCapacity(int machine, int resource, long amount) {
    for (int tier = 0; tier < count; tier++) {
      indexes.get(tier).add(machine, resource, amount);
    }
  }

  /** A task takes room from its own tier and those below. */
  void hold(int machine, int task, int sign) {
    for (int tier = of(task); tier >= 0; tier--) {
      for (int resource = 0; resource < workload.resources(); resource++) {
        indexes.get(tier).add(machine, resource, -sign * workload.request(task, resource));
      }
    }
  }
}
