package org.clustergym.internal.scenario.slice;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.clustergym.env.ClusterState;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.placement.ClusterStateSampler;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.SliceRules;
import org.clustergym.internal.scenario.slice.BorgModel.MachineShape;
import org.clustergym.internal.scenario.slice.BorgModel.TaskClass;
import org.clustergym.internal.store.History;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Weighted;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Settings;

/** Synthetic Borg slices, drawn from a {@link BorgModel}. */
final class BorgGenerator implements PlacementSource, ClusterState.Reader {
  private static final String BUILT_IN = "models/borg-2011.json";

  /** How far a task's place in its class's durations strays from that of its burst. */
  private static final double DURATION_JITTER = 0.1;

  /** The share of its target by which resident memory may stray unchecked. */
  private static final double MEMORY_SLACK = 0.02;

  private final SliceRules rules;
  private final Alterations alterations;
  private final BorgModel model;
  private final String fingerprint;
  private final Settings config;
  private final Weighted<MachineShape> shapes;
  private final Weighted<Burst> residents;
  private final Weighted<Burst> arrivals;
  private final double[] cpuLoad;
  private final double[] memoryLoad;
  private final double[] arrivalFactor;

  BorgGenerator(Settings config) {
    this.config = config;
    rules = SliceRules.of(config);
    alterations = Alterations.of(config);
    String file = config.text("workload.model");
    model =
        file.isEmpty()
            ? BorgModel.FORMAT.fromJson(Json.packaged(BUILT_IN), BUILT_IN)
            : BorgModel.FORMAT.read(Path.of(file));
    fingerprint = "synthetic-" + UUID.nameUUIDFromBytes(model.toString().getBytes(UTF_8));
    shapes = new Weighted<>(model.machines(), MachineShape::weight);
    residents = bursts(model.residents());
    arrivals = bursts(model.arrivals());
    cpuLoad = array(model.cpuLoad());
    memoryLoad = array(model.memoryLoad());
    arrivalFactor = array(model.arrivalFactor());
  }

  /** A class with its logarithms taken ahead of time. */
  private static final class Burst {
    final TaskClass kind;
    final double[] logSeconds;

    Burst(TaskClass kind) {
      this.kind = kind;
      logSeconds = kind.durationS().stream().mapToDouble(StrictMath::log1p).toArray();
    }

    double excessMemory(double memoryPerCpu) {
      return (kind.memory() - memoryPerCpu * kind.cpu()) * kind.burstTasks();
    }
  }

  private static double[] array(List<Double> values) {
    return values.stream().mapToDouble(Double::doubleValue).toArray();
  }

  private static Weighted<Burst> bursts(List<TaskClass> classes) {
    return new Weighted<>(classes.stream().map(Burst::new).toList(), burst -> burst.kind.weight());
  }

  @Override
  public Power power() {
    return Power.of(config);
  }

  @Override
  public List<Resource> resources() {
    return SliceRules.RESOURCES;
  }

  @Override
  public int maxPriority() {
    return model.maxPriority();
  }

  @Override
  public Dynamics describe(ClusterState state, Columns columns) {
    return ClusterStateSampler.of(this, state, columns, into -> into.clear(rules.horizonMicros()));
  }

  @Override
  public List<String> alterations() {
    return alterations.describe();
  }

  @Override
  public String fingerprint() {
    return fingerprint;
  }

  @Override
  public WorkloadSampler sampler(String split) {
    double arrivalScale = config.number("splits." + split + ".arrival_scale", 0, 100);
    double tasksPerBurst =
        model.arrivals().stream().mapToDouble(kind -> kind.weight() * kind.burstTasks()).sum()
            / model.arrivals().stream().mapToDouble(TaskClass::weight).sum();
    double machineHours = rules.machines() * ((double) rules.horizonMicros() / History.HOUR_MICROS);
    // In the busiest episode that the model can draw.
    Workload.requireWithinLimit(
        model.burstsPerMachineHour()
            * machineHours
            * arrivalScale
            * Arrays.stream(arrivalFactor).max().orElseThrow()
            * tasksPerBurst,
        "Lower cluster.machines or episode.horizon_s");
    return new Slices(arrivalScale);
  }

  private static double quantile(double[] quantiles, double probability) {
    double position = probability * (quantiles.length - 1);
    int below = Math.min((int) position, quantiles.length - 2);
    return quantiles[below] + (position - below) * (quantiles[below + 1] - quantiles[below]);
  }

  private final class Slices extends Alterations.Altered {
    private final double arrivalScale;
    private final Rng rng = new Rng(0);
    private final Admission admission = new Admission(config.number("workload.headroom", -1, 100));
    private final long[] heldCpu = new long[rules.machines()];

    Slices(double arrivalScale) {
      super(alterations);
      this.arrivalScale = arrivalScale;
    }

    @Override
    public int machines() {
      return rules.machines();
    }

    @Override
    void fill(long seed, Workload into) {
      rng.seed(seed);
      into.clear(rules.horizonMicros());
      Arrays.fill(heldCpu, 0);
      admission.clear();
      double cpu = 0;
      double memory = 0;
      for (int machine = 0; machine < rules.machines(); machine++) {
        MachineShape shape = shapes.draw(rng);
        rules.setCapacity(into, machine, amount(shape.cpu()), amount(shape.memory()));
        cpu += shape.cpu();
        memory += shape.memory();
      }
      addResidents(
          amount(cpu * quantile(cpuLoad, rng.nextDouble())),
          amount(memory * quantile(memoryLoad, rng.nextDouble())),
          into);
      admission.setCeiling(amount(cpu), amount(memory));
      double burstsPerHour =
          model.burstsPerMachineHour()
              * rules.machines()
              * arrivalScale
              * quantile(arrivalFactor, rng.nextDouble());
      double gapMicros = 3600.0 * Table.MICROS_PER_SECOND / burstsPerHour;
      for (double micros = gapMicros * rng.nextExponential();
          micros < rules.horizonMicros();
          micros += gapMicros * rng.nextExponential()) {
        addBurst(arrivals.draw(rng), (long) micros, Long.MAX_VALUE, into);
      }
    }

    /**
     * Fills the slice to its CPU load. Borg kept memory near its own level, and independent draws
     * would not: so once memory strays, the better of two classes is taken.
     */
    private void addResidents(long cpuTarget, long memoryTarget, Workload into) {
      double ratio = (double) memoryTarget / (double) Math.max(1, cpuTarget);
      long cpu = 0;
      long memory = 0;
      while (cpu < cpuTarget) {
        double excess = (double) memory - ratio * (double) cpu;
        Burst burst = residents.draw(rng);
        if (Math.abs(excess) > MEMORY_SLACK * (double) memoryTarget) {
          Burst other = residents.draw(rng);
          burst =
              excess * other.excessMemory(ratio) < excess * burst.excessMemory(ratio)
                  ? other
                  : burst;
        }
        int first = into.tasks();
        addBurst(burst, Workload.CARRIED_OVER, cpuTarget - cpu, into);
        cpu += (into.tasks() - first) * into.request(first, 0);
        memory += (into.tasks() - first) * into.request(first, 1);
      }
    }

    /** Adds a geometric number of equal tasks, stopping at a CPU budget. */
    private void addBurst(Burst burst, long arrivalMicros, long cpuBudget, Workload into) {
      TaskClass kind = burst.kind;
      long cpu = amount(kind.cpu() + kind.cpuSpread() * centred());
      long memory = amount(kind.memory() + kind.memorySpread() * centred());
      double place = rng.nextDouble();
      // Random job ids mix the classes of one priority in the queue, as real ids do.
      long job = rng.nextInt(1 << 20);
      boolean running = arrivalMicros == Workload.CARRIED_OVER && rules.warmStart();
      long total = 0;
      do {
        double reflected = 1 - Math.abs(1 - Math.abs(place + DURATION_JITTER * centred()));
        long durationMicros =
            (long)
                (StrictMath.expm1(quantile(burst.logSeconds, reflected)) * Table.MICROS_PER_SECOND);
        if (admission.admits(arrivalMicros, durationMicros, cpu, memory, into)) {
          int task =
              into.add(
                  arrivalMicros,
                  durationMicros,
                  kind.priority(),
                  job,
                  job,
                  running ? host(cpu, into) : Workload.QUEUED);
          into.setRequest(task, 0, cpu);
          into.setRequest(task, 1, memory);
        }
        total += cpu;
      } while (total < cpuBudget && rng.nextDouble() * kind.burstTasks() >= 1);
    }

    /** The machine with more CPU free of two random ones: uneven, but not wildly so. */
    private int host(long cpu, Workload into) {
      int a = rng.nextInt(heldCpu.length);
      int b = rng.nextInt(heldCpu.length);
      int machine = into.capacity(a, 0) - heldCpu[a] >= into.capacity(b, 0) - heldCpu[b] ? a : b;
      heldCpu[machine] += cpu;
      return machine;
    }

    private double centred() {
      return 2 * rng.nextDouble() - 1;
    }
  }

  private static long amount(double units) {
    return Math.max(0, Math.round(units * Table.UNIT));
  }
}
