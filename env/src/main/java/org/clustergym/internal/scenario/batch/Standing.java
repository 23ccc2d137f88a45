package org.clustergym.internal.scenario.batch;

import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.scenario.StateCopy;

/**
 * What a site's settings mean for the jobs of one user, account, QOS and partition.
 *
 * @param association the number of theirs in the {@link ShareTree}
 * @param priority what their partition, QOS and association add to their priority
 * @param priorityPerAmount by resource, what each unit of it adds
 * @param billingPerAmount by resource, what each unit of it is billed as
 * @param billsLargest whether only the dearest resource is billed
 * @param limits on what their running jobs hold together
 * @param caps on a single job
 */
record Standing(
    int association,
    long tier,
    double priority,
    List<Double> priorityPerAmount,
    List<Double> billingPerAmount,
    boolean billsLargest,
    double usageFactor,
    List<Limit> limits,
    List<Cap> caps,
    long longestMicros)
    implements StateCopy.Fixed {
  // What a limit may count besides the cluster's resources.
  static final int JOBS = -1;
  static final int NODES = -2;
  static final int BILLING = -3;

  static final long UNLIMITED = Long.MAX_VALUE;

  /**
   * A bound on a counter that several standings may share. A job that a limit of higher precedence
   * exempts still counts, with a {@code most} of {@link #UNLIMITED}.
   */
  record Limit(int counter, int resource, long most) implements StateCopy.Fixed {}

  record Cap(int resource, boolean perNode, long most) {}

  double billing(Shape shape) {
    double billed = 0;
    for (int resource = 0; resource < billingPerAmount.size(); resource++) {
      double part = billingPerAmount.get(resource) * (double) shape.total()[resource];
      billed = billsLargest ? Math.max(billed, part) : billed + part;
    }
    return billed;
  }

  /** What a job's resources add to its priority. */
  double priorityOf(Shape shape) {
    return IntStream.range(0, priorityPerAmount.size())
        .mapToDouble(resource -> priorityPerAmount.get(resource) * (double) shape.total()[resource])
        .sum();
  }

  private long amount(int resource, Shape shape) {
    return switch (resource) {
      case JOBS -> 1;
      case NODES -> shape.nodes();
      // Slurm drops the fraction. The margin keeps a rounding error from dropping a whole unit.
      case BILLING -> (long) (billing(shape) + 1e-6);
      default -> shape.total()[resource];
    };
  }

  long[] charges(Shape shape) {
    long[] charges = new long[limits.size()];
    for (int i = 0; i < charges.length; i++) {
      charges[i] = amount(limits.get(i).resource, shape);
    }
    return charges;
  }

  /**
   * Whether a job could never start, even alone. {@code limitMicros} is what its user asked for.
   */
  boolean forbids(Shape shape, long limitMicros) {
    for (Limit limit : limits) {
      if (amount(limit.resource, shape) > limit.most) {
        return true;
      }
    }
    for (Cap cap : caps) {
      if ((cap.perNode ? shape.largest(cap.resource) : amount(cap.resource, shape)) > cap.most) {
        return true;
      }
    }
    return limitMicros != UNLIMITED && limitMicros > longestMicros;
  }
}
