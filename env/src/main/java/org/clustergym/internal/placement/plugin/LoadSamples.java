package org.clustergym.internal.placement.plugin;

import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Film;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Cluster;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Measured;

/** The cluster's load at evenly spaced moments of an episode. */
public final class LoadSamples implements SimulatorPlugin.Timer, SimulatorPlugin.Reporter {
  private static final int COUNT = 48;

  /** A film of a larger cluster shows this many of its machines, evenly spaced. */
  private static final int MAX_FILMED = 64;

  private static final byte NO_CAPACITY = Byte.MAX_VALUE;

  private final Simulator simulator;

  private final Cluster cluster;
  private final SimulatorPlugin.Devices[] devices;
  private final double[] allocated;
  private final double[] stranded;
  private final double[] beyond;
  private long halfGapMicros;
  private long nextMicros;
  private int taken;

  /** The film in the making; empty while there is none. */
  private byte[] percent = {};

  private final int[] waiting = new int[COUNT];
  private final int[] used;

  public LoadSamples(Simulator simulator) {
    this.simulator = simulator;
    cluster = simulator.cluster();
    devices =
        simulator.parts(SimulatorPlugin.Devices.class).toArray(SimulatorPlugin.Devices[]::new);
    int resources = simulator.workload().resources();
    allocated = new double[resources];
    stranded = new double[resources];
    beyond = new double[resources];
    used = new int[COUNT * resources];
  }

  @Override
  public void reset() {
    Arrays.fill(allocated, 0);
    Arrays.fill(stranded, 0);
    halfGapMicros = simulator.workload().sampledMicros() / (2 * COUNT);
    nextMicros = halfGapMicros;
    taken = 0;
  }

  @Override
  public void pass(long micros) {
    while (nextMicros < simulator.nowMicros() + micros) {
      take();
      if (percent.length > 0) {
        shoot();
      }
      nextMicros = ++taken == COUNT ? Long.MAX_VALUE : (2L * taken + 1) * halfGapMicros;
    }
  }

  /**
   * A resource is stranded by the share that it has free beyond the machine's scarcest one. Where
   * there are devices, that is at least what is free on the partly used ones.
   */
  private void take() {
    Arrays.fill(beyond, 0);
    for (int machine = 0; machine < cluster.machines(); machine++) {
      double scarcest = 1;
      for (int resource = 0; resource < beyond.length; resource++) {
        long capacity = cluster.capacity(machine, resource);
        double share =
            capacity == 0
                ? 1
                : (double) Math.max(0, cluster.free(machine, resource)) / (double) capacity;
        scarcest = share < scarcest ? share : scarcest;
      }
      for (int resource = 0; resource < beyond.length; resource++) {
        double least = 0;
        for (SimulatorPlugin.Devices part : devices) {
          least += (double) part.fragments(machine, resource);
        }
        double excess =
            (double) cluster.free(machine, resource)
                - scarcest * (double) cluster.capacity(machine, resource);
        beyond[resource] += excess > least ? excess : least;
      }
    }
    for (int resource = 0; resource < beyond.length; resource++) {
      double capacity = Math.max(1, cluster.totalCapacity(resource));
      stranded[resource] += beyond[resource] / capacity;
      allocated[resource] += cluster.totalAllocated(resource) / capacity;
    }
  }

  /** Keeps a picture of each sample that is taken while this runs. */
  public Film film(Runnable episode, boolean timed) {
    percent = new byte[COUNT * allocated.length * Math.min(MAX_FILMED, cluster.machines())];
    Arrays.fill(percent, NO_CAPACITY);
    Arrays.fill(waiting, 0);
    Arrays.fill(used, 0);
    int rows = Math.min(MAX_FILMED, cluster.machines());
    try {
      episode.run();
      return new Film(
          0,
          timed ? (double) simulator.workload().sampledMicros() / Table.MICROS_PER_SECOND : 0,
          Arrays.stream(waiting).boxed().toList(),
          Arrays.stream(used).boxed().toList(),
          cluster.machines(),
          IntStream.range(0, rows).mapToObj(row -> row * cluster.machines() / rows).toList(),
          Base64.getEncoder().encodeToString(percent),
          List.of());
    } finally {
      percent = new byte[0];
    }
  }

  private void shoot() {
    int rows = Math.min(MAX_FILMED, cluster.machines());
    waiting[taken] = simulator.queue().size();
    for (int resource = 0; resource < allocated.length; resource++) {
      used[taken * allocated.length + resource] =
          (int)
              Math.round(
                  100
                      * cluster.totalAllocated(resource)
                      / Math.max(1, cluster.totalCapacity(resource)));
      for (int row = 0; row < rows; row++) {
        int machine = row * cluster.machines() / rows;
        long capacity = cluster.capacity(machine, resource);
        percent[(taken * allocated.length + resource) * rows + row] =
            capacity == 0
                ? NO_CAPACITY
                : (byte)
                    Math.min(
                        100,
                        100
                            * (double) (capacity - cluster.free(machine, resource))
                            / (double) capacity);
      }
    }
  }

  public static Measure utilisation(String resource) {
    return Measure.share("utilisation_" + resource, Measure.Better.HIGHER);
  }

  @Override
  public void report(Map<Measured, Double> into) {
    List<String> resources = simulator.workload().resourceNames();
    for (int resource = 0; resource < allocated.length; resource++) {
      into.put(utilisation(resources.get(resource)), allocated[resource] / Math.max(1, taken));
      into.put(
          Measure.share("stranded_" + resources.get(resource), Measure.Better.LOWER),
          stranded[resource] / Math.max(1, taken));
    }
  }
}
