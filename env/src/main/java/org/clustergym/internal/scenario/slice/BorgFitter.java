package org.clustergym.internal.scenario.slice;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.slice.BorgModel.MachineShape;
import org.clustergym.internal.scenario.slice.BorgModel.TaskClass;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Settings;

/** Fits a {@link BorgModel} to slices of a trace's train split. */
public final class BorgFitter {
  private static final int SLICES = 1000;
  private static final int QUANTILES = 17;

  /** Tasks of one job and size that arrive this soon after the first are one burst. */
  private static final long BURST_MICROS = 10 * Table.MICROS_PER_SECOND;

  /** Classes rarer than this share of tasks are dropped: they describe single jobs. */
  private static final double MIN_CLASS_SHARE = 0.0005;

  private final Map<List<Long>, Integer> shapes = new LinkedHashMap<>();
  private final Map<Cell, Tally> residents = new LinkedHashMap<>();
  private final Map<Cell, Tally> arrivals = new LinkedHashMap<>();
  private final List<Double> cpuLoads = new ArrayList<>();
  private final List<Double> memoryLoads = new ArrayList<>();
  private final List<Double> burstCounts = new ArrayList<>();

  private BorgFitter() {}

  /** One priority, one octave of CPU and one of memory. */
  private record Cell(int priority, int cpuOctave, int memoryOctave) {}

  private record Job(long id, long cpu, long memory, int priority, boolean resident) {}

  private static final class Tally {
    final List<Double> cpu = new ArrayList<>();
    final List<Double> memory = new ArrayList<>();
    final List<Double> seconds = new ArrayList<>();
    int bursts;
  }

  /** Takes the config of a scenario that is cut from a trace. */
  public static BorgModel fit(Settings scenario) {
    // Only what the train split's own period shows, so no later end leaks into the durations.
    long untilSeconds =
        Math.min(
            scenario.wholeNumber("workload.until_s", 1, Table.MAX_SECONDS),
            scenario.wholeNumber("splits.train.to_s", 1, Table.MAX_SECONDS));
    // Slices end an episode's length before that where they can: work cut off there looks endless.
    long horizonSeconds = scenario.wholeNumber("episode.horizon_s", 1, Table.MAX_SECONDS);
    long spareSeconds =
        untilSeconds
            - scenario.wholeNumber("splits.train.from_s", 0, Table.MAX_SECONDS)
            - 2 * horizonSeconds;
    Settings config =
        scenario.with(
            Map.of(
                "cluster.overcommit.cpu",
                1,
                "cluster.overcommit.memory",
                1,
                "workload.until_s",
                untilSeconds,
                "splits.train.to_s",
                untilSeconds - (spareSeconds > 0 ? horizonSeconds : 0)));
    PlacementSource source = new BorgSlices(config);
    WorkloadSampler sampler = source.sampler("train");
    Workload slice = new Workload(List.of("cpu", "memory"), sampler.machines());
    BorgFitter fitter = new BorgFitter();
    for (int i = 0; i < SLICES; i++) {
      sampler.draw(Rng.derive(0, i), slice);
      fitter.observe(slice);
    }
    if (fitter.residents.isEmpty() || fitter.arrivals.isEmpty()) {
      throw new InputException(
          "the train split needs tasks that run at an episode's start and tasks that arrive later. Import more of the trace");
    }
    double bursts = mean(fitter.burstCounts);
    double machineHours =
        slice.machines() * (slice.horizonMicros() / 3600.0 / Table.MICROS_PER_SECOND);
    return new BorgModel(
        "synthetic; fitted to the train split of trace " + source.fingerprint(),
        source.maxPriority(),
        fitter.machineShapes(SLICES * slice.machines()),
        quantiles(fitter.cpuLoads, 1),
        quantiles(fitter.memoryLoads, 1),
        rounded(bursts / machineHours),
        quantiles(fitter.burstCounts, 1 / bursts),
        classes(fitter.residents),
        classes(fitter.arrivals));
  }

  private void observe(Workload slice) {
    double capacity = 0;
    double memoryCapacity = 0;
    for (int machine = 0; machine < slice.machines(); machine++) {
      shapes.merge(
          List.of(slice.capacity(machine, 0), slice.capacity(machine, 1)), 1, Integer::sum);
      capacity += (double) slice.capacity(machine, 0);
      memoryCapacity += (double) slice.capacity(machine, 1);
    }
    Map<Job, Long> burstBegan = new HashMap<>();
    double held = 0;
    double heldMemory = 0;
    double bursts = 0;
    for (int position = 0; position < slice.tasks(); position++) {
      int task = slice.byArrival(position);
      Job job =
          new Job(
              slice.job(task),
              slice.request(task, 0),
              slice.request(task, 1),
              (int) slice.priority(task),
              slice.carriedOver(task));
      Tally tally =
          (job.resident() ? residents : arrivals)
              .computeIfAbsent(
                  new Cell(job.priority(), octave(job.cpu()), octave(job.memory())),
                  cell -> new Tally());
      Long began = burstBegan.get(job);
      if (began == null || slice.queuedAtMicros(task) - began > BURST_MICROS) {
        burstBegan.put(job, slice.queuedAtMicros(task));
        tally.bursts++;
        bursts += job.resident() ? 0 : 1;
      }
      held += job.resident() ? (double) job.cpu() : 0;
      heldMemory += job.resident() ? (double) job.memory() : 0;
      tally.cpu.add((double) job.cpu() / Table.UNIT);
      tally.memory.add((double) job.memory() / Table.UNIT);
      // All that outlasts an episode is alike; the margin keeps interpolated values past it too.
      tally.seconds.add(
          (double) Math.min(slice.durationMicros(task), 2 * slice.horizonMicros())
              / Table.MICROS_PER_SECOND);
    }
    cpuLoads.add(held / Math.max(1, capacity));
    memoryLoads.add(heldMemory / Math.max(1, memoryCapacity));
    burstCounts.add(bursts);
  }

  private static int octave(long amount) {
    return Long.numberOfLeadingZeros(amount);
  }

  private List<MachineShape> machineShapes(double machines) {
    return shapes.entrySet().stream()
        .map(
            shape ->
                new MachineShape(
                    rounded(shape.getValue() / machines),
                    (double) shape.getKey().get(0) / Table.UNIT,
                    (double) shape.getKey().get(1) / Table.UNIT))
        .sorted(Comparator.comparingDouble(MachineShape::weight).reversed())
        .toList();
  }

  private static List<TaskClass> classes(Map<Cell, Tally> cells) {
    double tasks = cells.values().stream().mapToInt(tally -> tally.cpu.size()).sum();
    double bursts = cells.values().stream().mapToInt(tally -> tally.bursts).sum();
    List<TaskClass> classes = new ArrayList<>();
    cells.forEach(
        (cell, tally) -> {
          if (tally.cpu.size() >= MIN_CLASS_SHARE * tasks) {
            classes.add(
                new TaskClass(
                    rounded(tally.bursts / bursts),
                    cell.priority(),
                    rounded(mean(tally.cpu)),
                    spread(tally.cpu),
                    rounded(mean(tally.memory)),
                    spread(tally.memory),
                    rounded((double) tally.cpu.size() / tally.bursts),
                    quantiles(tally.seconds, 1)));
          }
        });
    classes.sort(Comparator.comparingDouble(TaskClass::weight).reversed());
    return classes;
  }

  private static double mean(List<Double> values) {
    return values.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
  }

  /** Half the width of the uniform distribution with the same variance. */
  private static double spread(List<Double> values) {
    double mean = mean(values);
    double variance = mean(values.stream().map(value -> (value - mean) * (value - mean)).toList());
    return variance < 1e-14 ? 0 : rounded(Math.sqrt(3 * variance));
  }

  /** The ends are the 1st and 99th percentiles: one outlier would stretch a whole interval. */
  private static List<Double> quantiles(List<Double> values, double scale) {
    List<Double> sorted = values.stream().sorted().toList();
    return IntStream.range(0, QUANTILES)
        .mapToDouble(i -> Math.min(0.99, Math.max(0.01, i / (QUANTILES - 1.0))))
        .mapToObj(probability -> rounded(scale * sorted.get((int) (probability * sorted.size()))))
        .toList();
  }

  private static double rounded(double value) {
    return new BigDecimal(value, new MathContext(4)).doubleValue();
  }
}
