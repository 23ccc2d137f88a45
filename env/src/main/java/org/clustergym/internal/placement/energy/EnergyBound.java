package org.clustergym.internal.placement.energy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.core.WaitTally;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;

/**
 * The least energy with which each task could run from its arrival, even if tasks could be split
 * and moved at will, and machines be on in part. Making tasks wait past the horizon can go below
 * it.
 *
 * <p>Put a price in watts on CPU and on one other resource. At any prices, the demand is worth at
 * least the least draw less the profit that each machine could make, so the best of a grid of
 * prices is a bound (weak duality).
 */
public final class EnergyBound {
  /** The bound as a reference line, on which no task waits. */
  public record Line(Workload workload, Power power, boolean applies)
      implements SimulatorPlugin.Reference {
    @Override
    public String name() {
      return "energy-bound";
    }

    @Override
    public Outcome outcome() {
      Outcome outcome =
          new WaitTally(0)
              .outcome(0, workload.queuedTasks() + workload.leftOut(), workload.queuedTasks());
      outcome
          .details()
          .put(Energy.KWH, new EnergyBound(workload, power).sum() / Energy.WATT_MICROS_PER_KWH);
      return outcome;
    }

    /** Other schedulers stretch or cut a task's run, so its duration bounds nothing there. */
    @Override
    public Optional<Outcome> outcomeIfKnown() {
      return applies ? Optional.of(outcome()) : Optional.empty();
    }
  }

  private static final int STEPS = 24;

  private final Workload workload;
  private final Power power;
  private final int cpu;
  private final List<Prices> grid = new ArrayList<>();

  private record Prices(double ofCpu, int other, double ofOther, double profit) {}

  private EnergyBound(Workload workload, Power power) {
    this.workload = workload;
    this.power = power;
    cpu = Energy.cpuOf(workload);
    for (int other = 0; other < workload.resources(); other++) {
      double mostForCpu = dearest(cpu);
      double mostForOther = dearest(other);
      for (int i = 0; i <= STEPS; i++) {
        for (int j = 0; j <= (other == cpu ? 0 : STEPS); j++) {
          grid.add(priced(mostForCpu * i / STEPS, other, mostForOther * j / STEPS));
        }
      }
    }
  }

  /** A price at which the middle machine pays for itself by this resource alone. */
  private double dearest(int resource) {
    double[] prices =
        IntStream.range(0, workload.machines())
            .filter(machine -> workload.capacity(machine, resource) > 0)
            .mapToDouble(
                machine -> power.peakWatts(machine) / (double) workload.capacity(machine, resource))
            .sorted()
            .toArray();
    return prices.length == 0 ? 0 : prices[prices.length / 2];
  }

  private Prices priced(double ofCpu, int other, double ofOther) {
    double profit = 0;
    for (int machine = 0; machine < workload.machines(); machine++) {
      double rise = (power.peakWatts(machine) - power.idleWatts(machine)) * power.leastSlope();
      double whenOn =
          Math.max(0, ofCpu * (double) workload.capacity(machine, cpu) - rise)
              + ofOther * (double) workload.capacity(machine, other)
              - power.idleWatts(machine);
      profit += Math.max(-power.sleepWatts(), whenOn);
    }
    return new Prices(ofCpu, other, ofOther, profit);
  }

  private double sum() {
    TreeMap<Long, double[]> changes = new TreeMap<>();
    for (int task = 0; task < workload.tasks(); task++) {
      long from = workload.queuedAtMicros(task);
      change(changes, from, task, 1);
      boolean endless = workload.endsWithWork() && workload.durationMicros(task) == Table.NEVER;
      change(
          changes,
          endless
              ? from
              : from + Math.min(workload.durationMicros(task), workload.horizonMicros() - from),
          task,
          -1);
    }
    double[] capacity = workload.totalCapacities();
    double[] demand = new double[workload.resources()];
    double wattMicros = 0;
    long last = 0;
    for (Map.Entry<Long, double[]> change : changes.entrySet()) {
      double watts = 0;
      for (Prices prices : grid) {
        watts =
            Math.max(
                watts,
                prices.ofCpu * Math.min(demand[cpu], capacity[cpu])
                    + prices.ofOther * Math.min(demand[prices.other], capacity[prices.other])
                    - prices.profit);
      }
      wattMicros += watts * (double) (change.getKey() - last);
      last = change.getKey();
      Arrays.setAll(demand, resource -> demand[resource] + change.getValue()[resource]);
    }
    return wattMicros;
  }

  private void change(Map<Long, double[]> changes, long micros, int task, int sign) {
    double[] amounts = changes.computeIfAbsent(micros, unused -> new double[workload.resources()]);
    Arrays.setAll(
        amounts, resource -> amounts[resource] + sign * (double) workload.request(task, resource));
  }
}
