package org.clustergym.internal.placement.plugin;

import java.util.Arrays;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.loop.TaskRelaxation;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.EventHeap;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Measured;
import org.clustergym.scenario.Settings;

/** Machines that fail at seeded moments, and come back. Their tasks queue again, and start over. */
public final class Failures
    implements SimulatorPlugin.Events,
        SimulatorPlugin.Filter,
        SimulatorPlugin.Observer,
        SimulatorPlugin.Reporter,
        TaskRelaxation.Loosening {
  private final Simulator simulator;
  private final Workload workload;
  private final Rate rate;
  private final LongSupplier episodeSeed;
  private final EventHeap changes = new EventHeap();
  private final Rng[] rngs;
  private final long[] down;
  private int failures;
  private int evictions;

  /** How often a machine that is up fails, and how long it is then down. */
  public record Rate(double perMachineHour, long repairMicros) {
    public static Rate of(Settings config) {
      return new Rate(
          config.number("faults.per_machine_hour", 0, 100),
          config.micros("faults.repair_s", 1, Table.MAX_SECONDS));
    }
  }

  public Failures(Simulator simulator, Rate rate, LongSupplier episodeSeed) {
    this.simulator = simulator;
    this.rate = rate;
    this.episodeSeed = episodeSeed;
    workload = simulator.workload();
    rngs = Stream.generate(() -> new Rng(0)).limit(workload.machines()).toArray(Rng[]::new);
    down = new long[(workload.machines() + 63) >> 6];
  }

  @Override
  public void reset() {
    changes.clear();
    Arrays.fill(down, 0);
    failures = 0;
    evictions = 0;
    for (int machine = 0; machine < rngs.length; machine++) {
      rngs[machine].seed(Rng.derive(~episodeSeed.getAsLong(), machine));
      planFailure(machine);
    }
  }

  private void planFailure(int machine) {
    double micros =
        rngs[machine].nextExponential() * 3600 * Table.MICROS_PER_SECOND / rate.perMachineHour;
    changes.add(
        simulator.nowMicros() + 1 + (long) Math.min(micros, (double) workload.horizonMicros()),
        machine);
  }

  @Override
  public long nextEventMicros() {
    return changes.firstMicros();
  }

  @Override
  public void applyEvents() {
    while (changes.firstMicros() == simulator.nowMicros()) {
      int machine = changes.removeFirst();
      down[machine >> 6] ^= 1L << machine;
      long[] capacity = new long[workload.resources()];
      if (isDown(machine)) {
        evictFrom(machine);
        changes.add(simulator.nowMicros() + rate.repairMicros, machine);
      } else {
        Arrays.setAll(capacity, resource -> workload.capacity(machine, resource));
        planFailure(machine);
      }
      simulator.resize(machine, capacity);
    }
  }

  private void evictFrom(int machine) {
    failures++;
    for (int task = 0; simulator.cluster().running(machine) > 0; task++) {
      if (simulator.tasks().machineOf(task) == machine) {
        simulator.ask(task);
        evictions++;
      }
    }
  }

  private boolean isDown(int machine) {
    return (down[machine >> 6] >>> machine & 1) != 0;
  }

  /** A task that asks for nothing would fit a machine that has nothing. */
  @Override
  public boolean narrow(int task, long[] fits) {
    long any = 0;
    for (int word = 0; word < fits.length; word++) {
      fits[word] &= ~down[word];
      any |= fits[word];
    }
    return any != 0;
  }

  @Override
  public ColumnWriter declare(Columns layout) {
    return SimulatorPlugin.Observer.up(layout, machine -> !isDown(machine));
  }

  @Override
  public void loosen(TaskRelaxation episode) {
    episode.interrupt();
  }

  @Override
  public void report(Map<Measured, Double> into) {
    into.put(new Measure("failures", "", Measure.Better.NEITHER), (double) failures);
    into.put(Outcome.EVICTIONS, (double) evictions);
  }
}
