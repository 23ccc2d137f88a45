package org.clustergym.internal.placement.energy;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Cluster;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Measured;

/** What the machines have drawn: up to the horizon, or with none until the last task has ended. */
public final class Energy
    implements SimulatorPlugin.Holder,
        SimulatorPlugin.Timer,
        SimulatorPlugin.Reporter,
        SimulatorPlugin.Observer {
  static final Measure KWH = new Measure("energy_kwh", "kWh", Measure.Better.LOWER);
  static final Measure BUSY = Measure.count("busy_machines");
  static final double WATT_MICROS_PER_KWH = 3.6e12;

  private final Simulator simulator;
  private final Cluster cluster;
  private final Power power;
  private final int cpu;
  private final double[] wattsOf;
  private double watts;

  // Sums over time, and what they were when a task last started or ended.
  private double wattMicros;
  private double busyMicros;
  private double wattMicrosAtChange;
  private double busyMicrosAtChange;
  private long changeMicros;

  public Energy(Simulator simulator, Power power) {
    this.simulator = simulator;
    this.power = power;
    cluster = simulator.cluster();
    cpu = cpuOf(simulator.workload());
    wattsOf = new double[cluster.machines()];
  }

  /** The resource that the draw follows: the processors, or else the first. */
  static int cpuOf(Workload workload) {
    List<String> names = workload.resourceNames();
    return IntStream.range(0, names.size())
        .filter(i -> names.get(i).matches("v?(cpu|core|processor)s?"))
        .findFirst()
        .orElse(0);
  }

  @Override
  public void reset() {
    Arrays.fill(wattsOf, power.sleepWatts());
    watts = power.sleepWatts() * wattsOf.length;
    wattMicros = 0;
    busyMicros = 0;
    wattMicrosAtChange = 0;
    busyMicrosAtChange = 0;
    changeMicros = 0;
  }

  @Override
  public void hold(int task, int machine, int sign) {
    double now = cluster.running(machine) == 0 ? power.sleepWatts() : wattsWith(machine, 0);
    watts += now - wattsOf[machine];
    wattsOf[machine] = now;
    if (cluster.totalRunning() == 0) {
      watts = power.sleepWatts() * wattsOf.length; // Rounding must not outlast the work.
    }
    wattMicrosAtChange = wattMicros;
    busyMicrosAtChange = busyMicros;
    changeMicros = simulator.nowMicros();
  }

  private double wattsWith(int machine, long moreCpu) {
    long capacity = cluster.capacity(machine, cpu);
    return power.watts(
        machine,
        (double) (capacity - cluster.free(machine, cpu) + moreCpu)
            / (double) Math.max(1, capacity));
  }

  public double addedWatts(int machine) {
    return simulator.done()
        ? 0
        : wattsWith(machine, simulator.workload().request(simulator.offered(), cpu))
            - wattsOf[machine];
  }

  @Override
  public void pass(long micros) {
    wattMicros += watts * (double) micros;
    busyMicros += cluster.busyMachines() * (double) micros;
  }

  public double kilowattHours() {
    return (simulator.workload().endsWithWork() ? wattMicrosAtChange : wattMicros)
        / WATT_MICROS_PER_KWH;
  }

  @Override
  public void report(Map<Measured, Double> into) {
    into.put(KWH, kilowattHours());
    into.put(
        BUSY,
        simulator.workload().endsWithWork()
            ? busyMicrosAtChange / (double) Math.max(1, changeMicros)
            : busyMicros / (double) Math.max(1, simulator.nowMicros()));
  }

  @Override
  public ColumnWriter declare(Columns layout) {
    if (!power.shown()) {
      return ColumnWriter.NOTHING;
    }
    ColumnTable rows = layout.choices();
    int drawn = rows.column("power_kw", "kW", "What the machine draws now.").place();
    int added =
        rows.column("power_added_kw", "kW", "How much more it would draw with the task on offer.")
            .place();
    int[] machineOfRow = simulator.machineOfRow();
    return (values, everything) -> {
      rows.rewriteAll();
      for (int row = 0; row < machineOfRow.length; row++) {
        if (machineOfRow[row] != Scheduler.EMPTY) {
          values[rows.start(row) + drawn] = (float) (wattsOf[machineOfRow[row]] / 1000);
          values[rows.start(row) + added] =
              (float) Math.max(0, addedWatts(machineOfRow[row]) / 1000);
        }
      }
    };
  }
}
