package org.clustergym.scenario;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.clustergym.InputException;
import org.clustergym.Internal;

/**
 * An episode as work that pays for each second that it waits for room. It is a relaxation: it may
 * leave out any of the scenario's rules, but must add none. Its {@link #bound} then holds for every
 * policy. Give that to {@link Ledger#bound}.
 *
 * <p>Times count from the episode's start. Amounts are by resource, in the machines' units.
 */
public final class WaitRelaxation {
  /** The horizon of an episode that lasts until its work is done. */
  public static final long NO_HORIZON = Long.MAX_VALUE / 4;

  /** How a piece of work takes room. */
  @Internal
  public enum Kind {
    RUNNING,
    RIGID,
    INTERRUPTIBLE
  }

  /** {@code micros} is cut at the horizon, and {@code machine} is only for work that is running. */
  @Internal
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Work(
      Kind kind,
      long arrivalMicros,
      long micros,
      long graceMicros,
      double costPerSecond,
      long[] amounts,
      int machine) {}

  /** All that has been added. The score is the sum of the costs, over {@code count}. */
  @Internal
  public record Problem(
      int count, long horizonMicros, List<long[]> machines, List<Work> work, double fixedCost) {}

  private final int count;
  private final long horizonMicros;
  private final List<long[]> machines;
  private final List<Work> work = new ArrayList<>();
  private double fixedCost;

  /**
   * Begins with no work.
   *
   * @param count the score is the sum of all costs, over this
   * @param horizonMicros nothing costs anything after this time. It may be {@link #NO_HORIZON}
   * @param machines the most that each ever has of each resource. A piece of work takes one
   */
  public WaitRelaxation(int count, long horizonMicros, List<long[]> machines) {
    if (machines.stream().mapToInt(each -> each.length).distinct().count() != 1) {
      throw new InputException("a relaxation needs machines, each with the same resources");
    }
    this.count = Math.max(1, count);
    this.horizonMicros = Math.min(horizonMicros, NO_HORIZON);
    this.machines = machines.stream().map(long[]::clone).toList();
  }

  /** Work that holds its amounts on this machine from the start, and for so long. */
  public void running(int machine, long runMicros, long... amounts) {
    add(Kind.RUNNING, 0, runMicros, 0, 0, amounts, machine);
  }

  /**
   * Work that starts once, and then holds its amounts for at least {@code runMicros}. Its first
   * {@code graceMicros} of waiting are free.
   */
  public void rigid(
      long arrivalMicros, long runMicros, long graceMicros, double costPerSecond, long... amounts) {
    add(Kind.RIGID, arrivalMicros, runMicros, graceMicros, costPerSecond, amounts, -1);
  }

  /**
   * Work that may be evicted or withdrawn. For {@code stayMicros} from its arrival, it either waits
   * or holds its amounts.
   */
  public void interruptible(
      long arrivalMicros, long stayMicros, double costPerSecond, long... amounts) {
    add(Kind.INTERRUPTIBLE, arrivalMicros, stayMicros, 0, costPerSecond, amounts, -1);
  }

  /** Adds a cost that every policy pays. */
  public void fixedCost(double cost) {
    fixedCost += cost;
  }

  private void add(
      Kind kind, long arrival, long micros, long grace, double cost, long[] amounts, int machine) {
    if (amounts.length != machines.get(0).length
        || Math.min(arrival, Math.min(micros, grace)) < 0
        || Arrays.stream(amounts).anyMatch(amount -> amount < 0)
        || !(cost >= 0 && Double.isFinite(cost))) {
      throw new InputException(
          "work in a relaxation needs an amount for each resource, and no time, amount or cost below 0");
    }
    if (arrival < horizonMicros) {
      long cut = Math.min(micros, horizonMicros - arrival);
      work.add(
          new Work(
              kind, arrival, cut, Math.min(grace, NO_HORIZON), cost, amounts.clone(), machine));
    }
  }

  /** A score that no schedule of this work can go below. */
  public double bound() {
    return (fixedCost + new RoomPrices(problem()).leastCost()) / count;
  }

  @Internal
  public Problem problem() {
    return new Problem(count, horizonMicros, machines, List.copyOf(work), fixedCost);
  }
}
