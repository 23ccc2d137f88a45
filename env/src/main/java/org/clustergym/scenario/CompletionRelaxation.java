package org.clustergym.scenario;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.clustergym.InputException;

/**
 * An episode as jobs that may be split, paused and moved at will. Its {@link #bound} on the mean
 * completion time holds for every policy. Give that to {@link Ledger#bound}.
 *
 * <p>Take one resource as a single server. Serving the least remaining work first has finished the
 * most jobs at every moment (Schrage, 1968). So no schedule's k-th completion is earlier than that
 * server's. Nor is it earlier than it would be if each job had the cluster to itself.
 */
public final class CompletionRelaxation {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Job(double arrivalSeconds, double aloneSeconds, double[] work) {}

  private final double horizonSeconds;
  private final double[] capacity;
  private final List<Job> jobs = new ArrayList<>();

  /**
   * Begins with no jobs.
   *
   * @param horizonSeconds a job that is not done by then counts until then. It may be infinite
   * @param capacity by resource, the most work that the whole cluster does in a second
   */
  public CompletionRelaxation(double horizonSeconds, double... capacity) {
    if (!Arrays.stream(capacity).allMatch(amount -> amount > 0)) {
      throw new InputException("a relaxation's capacities must be above 0");
    }
    this.horizonSeconds = horizonSeconds;
    this.capacity = capacity.clone();
  }

  /**
   * Adds a job. They may come in any order.
   *
   * @param aloneSeconds the least time from its arrival to its end, even on an empty cluster
   * @param work by resource, the least that it needs: an amount times the seconds that it is held
   */
  public void job(double arrivalSeconds, double aloneSeconds, double... work) {
    if (work.length != capacity.length
        || !(arrivalSeconds >= 0 && aloneSeconds >= 0)
        || !Arrays.stream(work).allMatch(amount -> amount >= 0)) {
      throw new InputException(
          "a job in a relaxation needs work for each resource, and no time or work below 0");
    }
    jobs.add(new Job(arrivalSeconds, aloneSeconds, work.clone()));
  }

  /** A mean time from arrival to end, in seconds, that no schedule of these jobs can go below. */
  public double bound() {
    jobs.sort(Comparator.comparingDouble(Job::arrivalSeconds));
    double[] ends =
        jobs.stream().mapToDouble(job -> job.arrivalSeconds + job.aloneSeconds).sorted().toArray();
    for (int resource = 0; resource < capacity.length; resource++) {
      double[] served = endsOnOneServer(resource);
      Arrays.setAll(ends, k -> Math.max(ends[k], served[k]));
    }
    double seconds = 0;
    for (int k = 0; k < ends.length; k++) {
      seconds +=
          Math.min(horizonSeconds, ends[k]) - Math.min(horizonSeconds, jobs.get(k).arrivalSeconds);
    }
    return seconds / Math.max(1, ends.length);
  }

  private double[] endsOnOneServer(int resource) {
    double[] ends = new double[jobs.size()];
    PriorityQueue<Double> remaining = new PriorityQueue<>();
    double now = 0;
    for (int next = 0, ended = 0; ended < ends.length; ) {
      double arrival =
          next < ends.length ? jobs.get(next).arrivalSeconds : Double.POSITIVE_INFINITY;
      if (!remaining.isEmpty() && now + remaining.element() <= arrival) {
        now += remaining.remove();
        ends[ended++] = now;
      } else {
        if (!remaining.isEmpty()) {
          remaining.add(remaining.remove() - (arrival - now));
        }
        now = arrival;
        remaining.add(jobs.get(next++).work[resource] / capacity[resource]);
      }
    }
    return ends;
  }
}
