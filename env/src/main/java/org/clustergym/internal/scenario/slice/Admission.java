package org.clustergym.internal.scenario.slice;

import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.EventHeap;

/**
 * A real slice holds only tasks that did run on its machines, so its work arrives as room comes
 * free. Independent draws overload a slice for hours, whatever the policy. This drops the arrivals
 * that would take the demand more than a headroom above where it began.
 */
final class Admission {
  private final double headroom;
  private final EventHeap ends = new EventHeap();
  private long cpu;
  private long memory;
  private double mostCpu;
  private double mostMemory;

  /** {@code headroom} is a share of the capacity. A negative one admits everything. */
  Admission(double headroom) {
    this.headroom = headroom;
  }

  void clear() {
    ends.clear();
    cpu = 0;
    memory = 0;
    mostCpu = Double.POSITIVE_INFINITY;
    mostMemory = Double.POSITIVE_INFINITY;
  }

  /** Call once the tasks of the start are in. */
  void setCeiling(long cpuCapacity, long memoryCapacity) {
    mostCpu = (double) cpu + headroom * (double) cpuCapacity;
    mostMemory = (double) memory + headroom * (double) memoryCapacity;
  }

  /** A task that it admits must be the workload's next. */
  boolean admits(
      long arrivalMicros, long durationMicros, long taskCpu, long taskMemory, Workload workload) {
    if (headroom < 0) {
      return true;
    }
    while (ends.firstMicros() <= arrivalMicros) {
      int task = ends.removeFirst();
      cpu -= workload.request(task, 0);
      memory -= workload.request(task, 1);
    }
    if ((double) (cpu + taskCpu) > mostCpu || (double) (memory + taskMemory) > mostMemory) {
      return false;
    }
    cpu += taskCpu;
    memory += taskMemory;
    ends.add(Math.max(0, arrivalMicros) + durationMicros, workload.tasks());
    return true;
  }
}
