package org.clustergym.internal.trace.hadoop;

import java.util.Arrays;
import java.util.Map;

/**
 * What one user may hold in a leaf queue of the capacity scheduler.
 *
 * @param percent the part of the queue that a user may have however many others want it
 * @param factor the most that a user may have, as a multiple of the queue's guarantee; negative for
 *     no limit
 */
public record UserLimit(double percent, double factor, Map<String, Double> weights) {
  private static final Double USUAL_WEIGHT = 1.0;

  /** A view of a leaf queue's arrays, and the space for working with them. For one thread. */
  public static final class Room {
    public final long[] cluster;
    public final long[] guaranteed;
    public final long[] maximum;
    public final Calculator calculator;
    public final long[] step;
    private final double[] leftShares;
    private final double[] rightShares;
    private final long[] even;
    private final long[] least;
    private final long[] most;

    /** {@code step} is the minimum allocation. */
    public Room(
        Calculator calculator, long[] cluster, long[] step, long[] guaranteed, long[] maximum) {
      this.calculator = calculator;
      this.cluster = cluster;
      this.step = step;
      this.guaranteed = guaranteed;
      this.maximum = maximum;
      leftShares = new double[cluster.length];
      rightShares = new double[cluster.length];
      even = new long[cluster.length];
      least = new long[cluster.length];
      most = new long[cluster.length];
    }

    private int compare(long[] left, long[] right) {
      calculator.shares(left, cluster, leftShares);
      calculator.shares(right, cluster, rightShares);
      return Arrays.compare(leftShares, rightShares);
    }

    private long[] larger(long[] left, long[] right) {
      return compare(left, right) >= 0 ? left : right;
    }

    /** The largest part of the cluster that these amounts are. */
    public double part(long[] amounts) {
      calculator.shares(amounts, cluster, leftShares);
      return leftShares[0];
    }

    /** A multiple of one of the amounts, rounded up to whole steps. */
    public long up(long[] amounts, int resource, double times) {
      return -down(-amounts[resource], resource, times);
    }

    private long down(long amount, int resource, double times) {
      long unit = Math.max(1, step[resource]);
      return unit * Capacity.whole((double) amount * times / (double) unit);
    }
  }

  public double weight(String user) {
    return weights.getOrDefault(user, USUAL_WEIGHT);
  }

  public int maxApplications(int ofQueue) {
    return factor < 0
        ? ofQueue
        : (int) Math.min(ofQueue, Capacity.whole(ofQueue * percent / 100 * factor));
  }

  /**
   * Whether a user who holds {@code used} may have one more container, of any size.
   *
   * @param consumed the sum of all users' parts of the cluster
   * @param activeUsed what the users who want more hold, whose weights add up to {@code
   *     activeWeight}
   */
  public boolean allows(
      Room room,
      String user,
      long[] used,
      double consumed,
      long[] activeUsed,
      double activeWeight) {
    long[] capacity = room.larger(room.guaranteed, room.step);
    long[] least = room.least;
    for (int i = 0; i < used.length; i++) {
      least[i] = room.up(room.cluster, i, consumed);
    }
    boolean full = room.compare(least, capacity) >= 0;
    boolean unlimited = factor < 0 || room.part(room.guaranteed) == 0;
    for (int i = 0; i < used.length; i++) {
      long current = full ? least[i] + room.step[i] : capacity[i];
      least[i] = (long) Math.ceil((double) current * percent / 100);
      room.even[i] = (long) Math.ceil((double) (activeUsed[i] + room.step[i]) / activeWeight);
      room.most[i] =
          unlimited
              ? room.down(Math.min(room.maximum[i], room.cluster[i]), i, 1)
              : Capacity.whole((double) capacity[i] * factor);
    }
    long[] share = room.larger(room.even, least);
    long[] limit = room.compare(share, room.most) <= 0 ? share : room.most;
    for (int i = 0; i < used.length; i++) {
      limit[i] = room.down(room.up(limit, i, 1), i, weight(user));
    }
    return room.compare(used, limit) <= 0;
  }

  /** What a user's masters may hold, as a multiple of what the queue's may. */
  public double forMasters(String user, int activeUsers) {
    double part =
        Math.min(1, weight(user) * Math.max(percent / 100, 1.0 / Math.max(1, activeUsers)));
    return factor < 0 ? 1 : part * factor;
  }
}
