package org.clustergym.internal.scenario.slice;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.clustergym.InputException;
import org.clustergym.env.Futures;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.PowerOn;
import org.clustergym.internal.placement.future.Twin;
import org.clustergym.internal.placement.future.TwinRules;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.plugin.Failures;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;

/**
 * The settings that change a slice from what was recorded or fitted: its load, failures, and how
 * machines come on.
 */
record Alterations(double load, double largeLoad, Failures.Rate faults, PowerOn powerOn) {
  /** A large task asks for this many millionths of the largest machine, of some resource. */
  private static final long LARGE = 100_000;

  static Alterations of(Settings config) {
    return new Alterations(
        config.number("workload.load", 0.01, 100),
        config.number("workload.large_load", 0, 100),
        Failures.Rate.of(config),
        PowerOn.of(config));
  }

  /** As results state them. */
  List<String> describe() {
    List<String> changes = new ArrayList<>();
    if (load != 1) {
      changes.add(
          "whole jobs are %s, to %s times the load"
              .formatted(load < 1 ? "left out" : "repeated", load));
    }
    if (largeLoad != 1) {
      changes.add(
          "large tasks are %s, to %s times their number"
              .formatted(largeLoad < 1 ? "left out" : "repeated", largeLoad));
    }
    if (faults.perMachineHour() > 0) {
      changes.add(
          "synthetic failures are added, %s a machine hour".formatted(faults.perMachineHour()));
    }
    return changes;
  }

  /**
   * Seals a drawn workload. A job's lot depends on the seed alone, so a higher load keeps the jobs
   * of a lower one.
   */
  void finish(long seed, Workload drawn) {
    if (load != 1 || largeLoad != 1) {
      Workload.requireWithinLimit(
          load * Math.max(1, largeLoad) * drawn.tasks(), "Lower workload.load");
      drawn.repeatTasks(
          (job, largest) ->
              (long)
                  ((largest >= LARGE ? load * largeLoad : load)
                      + (Rng.derive(seed, job) >>> 11) * 0x1p-53));
    }
    drawn.seal();
  }

  /** A sampler whose {@link #fill} leaves the workload unsealed. */
  abstract static class Altered implements WorkloadSampler {
    private final Alterations alterations;
    private long seed;

    Altered(Alterations alterations) {
      this.alterations = alterations;
    }

    abstract void fill(long seed, Workload into);

    @Override
    public final void draw(long newSeed, Workload into) {
      seed = newSeed;
      fill(seed, into);
      alterations.finish(seed, into);
    }

    @Override
    public final List<SimulatorPlugin> parts(Simulator simulator) {
      List<SimulatorPlugin> parts = alterations.powerOn.parts(simulator);
      if (alterations.faults.perMachineHour() > 0) {
        parts.add(new Failures(simulator, alterations.faults, new Seed(this)));
      }
      return parts;
    }

    @Override
    public final Futures futures(PlacementSource source, Settings config, Simulator real) {
      if (alterations.faults.perMachineHour() > 0 || alterations.powerOn.delayMicros() > 0) {
        throw new InputException(
            "sampled futures have no faults or power delays. Set faults.per_machine_hour, power.patience_s and power.wake_s to 0, or choose another policy");
      }
      return new Twin(source, config, this, real, TwinSlice::new);
    }
  }

  private record TwinSlice(Simulator twin) implements TwinRules {
    @Override
    public List<SimulatorPlugin> parts() {
      return PowerOn.AT_ONCE.parts(twin);
    }

    @Override
    public void place(int task, int machine) {
      twin.launchForItsDuration(task, machine);
    }
  }

  /** Keeps a snapshot from copying the sampler, and with it the trace. */
  private record Seed(Altered sampler) implements LongSupplier, StateCopy.Fixed {
    @Override
    public long getAsLong() {
      return sampler.seed;
    }
  }
}
