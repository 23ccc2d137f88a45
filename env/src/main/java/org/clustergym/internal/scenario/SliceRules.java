package org.clustergym.internal.scenario;

import java.util.List;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Settings;

/** The settings that the Borg scenarios share. */
public record SliceRules(
    int machines,
    long horizonMicros,
    boolean warmStart,
    long cpuMillionths,
    long memoryMillionths) {
  /** Amounts are millionths of the trace's unit, in which the largest machine is 1. */
  public static final List<Resource> RESOURCES =
      List.of(new Resource("cpu", Table.UNIT, 6), new Resource("memory", Table.UNIT, 6));

  public static SliceRules of(Settings config) {
    return of(
        config,
        config.integer("cluster.machines", 1, Workload.MAX_MACHINES),
        config.choice("episode.start", List.of("cold", "warm")).equals("warm"));
  }

  public static SliceRules of(Settings config, int machines, boolean warmStart) {
    return new SliceRules(
        machines,
        config.wholeNumber("episode.horizon_s", 1, Table.MAX_SECONDS) * Table.MICROS_PER_SECOND,
        warmStart,
        Math.round(config.number("cluster.overcommit.cpu", 0.01, 100) * Table.UNIT),
        Math.round(config.number("cluster.overcommit.memory", 0.01, 100) * Table.UNIT));
  }

  public void setCapacity(Workload workload, int machine, long cpu, long memory) {
    workload.setCapacity(machine, 0, usableCpu(cpu));
    workload.setCapacity(machine, 1, usableMemory(memory));
  }

  /** Capacity times the overcommit, rounded half up. */
  public long usableCpu(long cpu) {
    return (cpu * cpuMillionths + Table.UNIT / 2) / Table.UNIT;
  }

  public long usableMemory(long memory) {
    return (memory * memoryMillionths + Table.UNIT / 2) / Table.UNIT;
  }
}
