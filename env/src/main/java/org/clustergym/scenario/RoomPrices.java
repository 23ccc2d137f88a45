package org.clustergym.scenario;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.clustergym.InputException;
import org.clustergym.internal.util.Search;
import org.clustergym.internal.util.Shapes;
import org.clustergym.scenario.WaitRelaxation.Kind;
import org.clustergym.scenario.WaitRelaxation.Problem;
import org.clustergym.scenario.WaitRelaxation.Work;

/**
 * The Lagrangian bound of a {@link WaitRelaxation}. The machines are pooled, and each resource has
 * a price in each period. Each piece of work then takes the start at which its wait and its rent
 * cost least, whatever the others do. No schedule rents more than the whole cluster, so the sum of
 * those costs, less the cluster's rent, is a bound at any prices. The search for good prices
 * affects only how tight it is.
 */
final class RoomPrices {
  // Ten times the rounds and periods raise the bounds of our scenarios by about 2%.
  private static final int ROUNDS = 150;
  private static final int LEAST_PERIODS = 256;
  private static final int PERIODS_PER_MEAN_RUN = 32;

  /** Limits the periods that all work visits, in one round and in all, however long the queue. */
  private static final int MOST_VISITS = 1_000_000_000;

  private static final int EVEN_PERIODS = 32;
  private static final double MICROS = 1e6;

  /**
   * {@code shares} are of the pool. With no wait, it runs from period {@code first} to {@code
   * last}.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Item(Work work, double[] shares, double costPerMicro, int first, int last) {}

  private final int resources;
  private final double[] capacity;
  private final List<Item> items = new ArrayList<>();
  private double unavoidable;
  private long visits;

  /** The periods' edges. From the last one on, all is free. */
  private final long[] edges;

  private final int periods;

  // By period and then resource. A price is for the whole pool and a microsecond.
  private final double[] prices;
  private final double[] rentBefore;
  private final double[] usedWithin;
  private final double[] usedAfter;
  private final double[] highest;

  RoomPrices(Problem problem) {
    resources = problem.machines().get(0).length;
    long[][] machines = withRoomForRunning(problem);
    capacity = new double[resources];
    Arrays.setAll(
        capacity,
        resource ->
            Math.max(1, Arrays.stream(machines).mapToDouble(m -> (double) m[resource]).sum()));
    Shapes shapes = new Shapes(machines);
    List<Work> fitting = new ArrayList<>();
    for (Work work : problem.work()) {
      if (shapes.anyHolds(work.amounts())) {
        fitting.add(work);
      } else {
        unavoidable += costOfNeverStarting(work, problem.horizonMicros());
      }
    }
    edges = edges(fitting, problem.horizonMicros());
    periods = edges.length - 1;
    fitting.forEach(work -> items.add(item(work)));
    prices = new double[edges.length * resources];
    rentBefore = new double[prices.length];
    usedWithin = new double[prices.length];
    usedAfter = new double[prices.length];
    highest = new double[resources];
  }

  /** A machine may begin with more than it has room for. */
  private long[][] withRoomForRunning(Problem problem) {
    long[][] machines = new long[problem.machines().size()][resources];
    for (Work work : problem.work()) {
      if (work.kind() == Kind.RUNNING) {
        long[] held = machines[work.machine()];
        Arrays.setAll(held, resource -> held[resource] + work.amounts()[resource]);
      }
    }
    for (int machine = 0; machine < machines.length; machine++) {
      long[] held = machines[machine];
      long[] own = problem.machines().get(machine);
      Arrays.setAll(held, resource -> Math.max(held[resource], own[resource]));
    }
    return machines;
  }

  private static double costOfNeverStarting(Work work, long horizonMicros) {
    if (work.kind() == Kind.RIGID && horizonMicros == WaitRelaxation.NO_HORIZON) {
      throw new InputException(
          "the relaxation has no horizon, and work that fits no machine. Leave that work out");
    }
    long micros =
        work.kind() == Kind.RIGID
            ? horizonMicros - work.arrivalMicros() - work.graceMicros()
            : work.micros();
    return work.costPerSecond() * (double) Math.max(0, micros) / MICROS;
  }

  private double[] shares(Work work) {
    double[] shares = new double[resources];
    Arrays.setAll(shares, resource -> (double) work.amounts()[resource] / capacity[resource]);
    return shares;
  }

  private Item item(Work work) {
    return new Item(
        work,
        shares(work),
        work.costPerSecond() / MICROS,
        periodOf(work.arrivalMicros()),
        periodOf(work.arrivalMicros() + work.micros()));
  }

  private int periodOf(long micros) {
    return Search.first(edges.length, edge -> edges[edge] > micros) - 1;
  }

  /** Where demand would change if nothing waited, and evenly until a backlog could be done. */
  private long[] edges(List<Work> all, long horizonMicros) {
    long[] changes =
        LongStream.concat(
                LongStream.of(0),
                all.stream()
                    .flatMapToLong(
                        work ->
                            LongStream.of(
                                work.arrivalMicros(), work.arrivalMicros() + work.micros())))
            .sorted()
            .distinct()
            .toArray();
    long last = changes[changes.length - 1];
    double meanRun = all.stream().mapToDouble(work -> (double) work.micros()).average().orElse(0);
    int wanted =
        (int) Math.min(changes.length, PERIODS_PER_MEAN_RUN * (double) last / (meanRun + 1));
    int most = Math.max(LEAST_PERIODS, Math.min(wanted, MOST_VISITS / (all.size() + 1)));
    int stride = (changes.length + most - 1) / most;
    double busyMicros =
        all.stream()
            .mapToDouble(
                work -> Arrays.stream(shares(work)).max().orElse(0) * (double) work.micros())
            .sum();
    double end = Math.min((double) horizonMicros, (double) last + busyMicros);
    return LongStream.concat(
            IntStream.range(0, changes.length)
                .filter(i -> i % stride == 0 || i == changes.length - 1)
                .mapToLong(i -> changes[i]),
            IntStream.rangeClosed(1, EVEN_PERIODS)
                .mapToLong(i -> Math.min(horizonMicros, (long) (end * i / EVEN_PERIODS))))
        .sorted()
        .distinct()
        .toArray();
  }

  /**
   * Raises the prices where the pool is overbooked, and lowers the others. Good prices span orders
   * of magnitude, so this takes Adam's steps on their logarithms.
   */
  double leastCost() {
    double unit =
        items.stream()
            .filter(item -> item.costPerMicro > 0)
            .mapToDouble(item -> item.costPerMicro / Arrays.stream(item.shares).sum())
            .filter(Double::isFinite)
            .min()
            .orElse(0);
    double[] levels = new double[periods * resources];
    double[] trend = new double[levels.length];
    double[] spread = new double[levels.length];
    double best = 0;
    for (int round = 0; round < ROUNDS && visits < MOST_VISITS; round++) {
      best = Math.max(best, boundAtPrices());
      double step = 0.5 * (1 - (double) round / ROUNDS);
      double[] using = new double[resources];
      boolean priced = false;
      for (int at = 0; at < levels.length; at++) {
        long micros = edges[at / resources + 1] - edges[at / resources];
        double excess = using[at % resources] + usedWithin[at] / (double) micros - 1;
        using[at % resources] += usedAfter[at];
        trend[at] = 0.8 * trend[at] + 0.2 * excess;
        spread[at] = 0.9 * spread[at] + 0.1 * excess * excess;
        levels[at] = Math.max(0, levels[at] + step * trend[at] / (Math.sqrt(spread[at]) + 1e-9));
        prices[at] = levels[at] == 0 ? 0 : unit / 10 * StrictMath.expm1(levels[at]);
        priced |= prices[at] > 0;
      }
      if (!priced && round == 0) {
        break; // Nothing has to wait.
      }
    }
    return unavoidable + best;
  }

  private double boundAtPrices() {
    Arrays.fill(usedWithin, 0);
    Arrays.fill(usedAfter, 0);
    Arrays.fill(highest, 0);
    for (int at = 0; at < periods * resources; at++) {
      long micros = edges[at / resources + 1] - edges[at / resources];
      rentBefore[at + resources] = rentBefore[at] + prices[at] * (double) micros;
      highest[at % resources] = Math.max(highest[at % resources], prices[at]);
    }
    double total = 0;
    for (Item item : items) {
      long arrival = item.work.arrivalMicros();
      boolean waitNeverPays =
          item.work.graceMicros() == 0 && dot(item, highest, 0) <= item.costPerMicro;
      if (item.work.kind() == Kind.RUNNING || waitNeverPays) {
        total += rent(item, arrival, item.first, arrival + item.work.micros(), item.last);
      } else {
        total += item.work.kind() == Kind.RIGID ? startOnce(item) : stepAside(item);
      }
    }
    // The margin is for rounding, as the two sums can be far larger than their difference.
    return total - (1 + 1e-9) * Arrays.stream(rentBefore, periods * resources, prices.length).sum();
  }

  /** The cost is linear between the starts at which the run's either end meets an edge. */
  private double startOnce(Item item) {
    long arrival = item.work.arrivalMicros();
    long run = item.work.micros();
    long paysFrom = arrival + item.work.graceMicros();
    long bestStart = arrival;
    double best = 0;
    double rentChange = 0;
    double waited = 0;
    int from = item.first;
    int to = item.last;
    int bestFrom = from;
    int bestTo = to;
    double saving = rentUntil(item, arrival + run, to) - rentUntil(item, arrival, from);
    for (long start = arrival; from < periods && waited < saving + best; visits++) {
      long next = Math.min(edges[from + 1], to < periods ? edges[to + 1] - run : Long.MAX_VALUE);
      next = start < paysFrom ? Math.min(next, paysFrom) : next;
      rentChange += (dot(item, prices, to) - dot(item, prices, from)) * (double) (next - start);
      start = next;
      from += start == edges[from + 1] ? 1 : 0;
      to += to < periods && start + run == edges[to + 1] ? 1 : 0;
      waited = item.costPerMicro * (double) Math.max(0, start - paysFrom);
      if (waited + rentChange < best) {
        best = waited + rentChange;
        bestStart = start;
        bestFrom = from;
        bestTo = to;
      }
    }
    return item.costPerMicro * (double) Math.max(0, bestStart - paysFrom)
        + rent(item, bestStart, bestFrom, bestStart + run, bestTo);
  }

  /** Waits in each period in which that is cheaper than the rent. */
  private double stepAside(Item item) {
    long arrival = item.work.arrivalMicros();
    long end = arrival + item.work.micros();
    double cost = 0;
    visits += item.last - item.first;
    for (int period = item.first; period <= item.last && period < periods; period++) {
      long micros = Math.min(end, edges[period + 1]) - Math.max(arrival, edges[period]);
      double price = dot(item, prices, period);
      cost += Math.min(price, item.costPerMicro) * (double) micros;
      for (int resource = 0; price <= item.costPerMicro && resource < resources; resource++) {
        usedWithin[period * resources + resource] += item.shares[resource] * (double) micros;
      }
    }
    return cost;
  }

  /** Books the item's shares between two times, each with its period. Returns what they cost. */
  private double rent(Item item, long start, int from, long end, int to) {
    book(item, start, from, 1);
    book(item, end, to, -1);
    return rentUntil(item, end, to) - rentUntil(item, start, from);
  }

  private void book(Item item, long micros, int period, int sign) {
    for (int resource = 0; period < periods && resource < resources; resource++) {
      double share = sign * item.shares[resource];
      usedWithin[period * resources + resource] += share * (double) (edges[period + 1] - micros);
      usedAfter[period * resources + resource] += share;
    }
  }

  private double rentUntil(Item item, long micros, int period) {
    return dot(item, rentBefore, period)
        + dot(item, prices, period) * (double) (micros - edges[period]);
  }

  private double dot(Item item, double[] byPeriod, int period) {
    double sum = 0;
    for (int resource = 0; resource < resources; resource++) {
      sum += item.shares[resource] * byPeriod[period * resources + resource];
    }
    return sum;
  }
}
