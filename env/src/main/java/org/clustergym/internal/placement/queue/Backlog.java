package org.clustergym.internal.placement.queue;

import java.util.Arrays;
import org.clustergym.internal.core.Machines;
import org.clustergym.internal.placement.state.Totals;
import org.clustergym.internal.placement.state.Workload;

/** The larger waiting tasks, wherever they stand in the queue, summed by size and shape. */
public final class Backlog {
  /** The least of a task's largest request in each class, as a share of the unit. */
  private static final double[] SIZES = {0.2, 0.1, 0.05, 0.025};

  private final Workload workload;
  private final long[] units;
  private final int[] counts = new int[Machines.BACKLOG_KINDS];
  private final Totals requests;
  private final float[] summary;

  Backlog(Workload workload, long[] units) {
    this.workload = workload;
    this.units = units;
    requests = new Totals(counts.length * units.length);
    summary = new float[counts.length * (1 + units.length)];
  }

  void clear() {
    Arrays.fill(counts, 0);
    requests.clear();
    Arrays.fill(summary, 0);
  }

  /** Adds a task, or with a sign of -1 takes it away. */
  void count(int task, int sign) {
    double largest = 0;
    int shape = 0;
    for (int resource = 0; resource < units.length; resource++) {
      double share = (double) workload.request(task, resource) / (double) units[resource];
      if (share > largest) {
        largest = share;
        shape = Math.min(1, resource);
      }
    }
    for (int size = 0; size < SIZES.length; size++) {
      if (largest >= SIZES[size]) {
        int kind = 2 * size + shape;
        counts[kind] += sign;
        int at = kind * (1 + units.length);
        summary[at] = counts[kind];
        for (int resource = 0; resource < units.length; resource++) {
          requests.add(kind * units.length + resource, workload.request(task, resource), sign);
          double mean = requests.get(kind * units.length + resource) / Math.max(1, counts[kind]);
          summary[at + 1 + resource] = (float) (mean / (double) units[resource]);
        }
        return;
      }
    }
  }

  /** As {@link Machines#backlog} gives it. */
  public float[] summary() {
    return summary;
  }
}
