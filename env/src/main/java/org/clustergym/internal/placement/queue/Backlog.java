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

  /** A bit for each kind whose summary is out of date. */
  private int changedKinds;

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
      shape = share > largest ? Math.min(1, resource) : shape;
      largest = Math.max(largest, share);
    }
    if (largest >= SIZES[SIZES.length - 1]) {
      int kind = shape;
      for (double size : SIZES) {
        kind += largest < size ? 2 : 0;
      }
      counts[kind] += sign;
      changedKinds |= 1 << kind;
      for (int resource = 0; resource < units.length; resource++) {
        requests.add(kind * units.length + resource, workload.request(task, resource), sign);
      }
    }
  }

  /** As {@link Machines#backlog} gives it. */
  public float[] summary() {
    for (; changedKinds != 0; changedKinds &= changedKinds - 1) {
      int kind = Integer.numberOfTrailingZeros(changedKinds);
      int at = kind * (1 + units.length);
      summary[at] = counts[kind];
      for (int resource = 0; resource < units.length; resource++) {
        double mean = requests.get(kind * units.length + resource) / Math.max(1, counts[kind]);
        summary[at + 1 + resource] = (float) (mean / (double) units[resource]);
      }
    }
    return summary;
  }
}
