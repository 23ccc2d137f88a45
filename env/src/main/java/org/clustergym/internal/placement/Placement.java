package org.clustergym.internal.placement;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Futures;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.Accounts;
import org.clustergym.internal.core.Film;
import org.clustergym.internal.core.Machines;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.core.ScoreTerms;
import org.clustergym.internal.placement.energy.Energy;
import org.clustergym.internal.placement.energy.EnergyBound;
import org.clustergym.internal.placement.loop.Bounding;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.QueueOrder;
import org.clustergym.internal.placement.loop.Roles;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Score;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.loop.TaskRelaxation;
import org.clustergym.internal.placement.plugin.LoadSamples;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.StateCopy;
import org.clustergym.scenario.WaitRelaxation;
import org.jspecify.annotations.Nullable;

/** The {@link Simulator} as an environment's dynamics: a row is a machine. */
public final class Placement
    implements Dynamics.Deferring, Machines, Machines.NamingDevices, Accounts, Futures.Source {
  /** What draws an episode and shows it. It is no part of the episode's state. */
  private static final class Setup implements StateCopy.Fixed {
    final PlacementSource source;
    final WorkloadSampler sampler;
    final Columns columns;
    @Nullable CommonColumns common;
    @Nullable Futures futures;
    ColumnWriter[] writers = {};
    OptionalLong drawnSeed = OptionalLong.empty();

    Setup(PlacementSource source, WorkloadSampler sampler, Columns columns) {
      this.source = source;
      this.sampler = sampler;
      this.columns = columns;
    }
  }

  private final Setup setup;

  private final long[] units;
  private final Workload workload;
  private final Simulator simulator;
  private final Roles roles;
  private final Score score;
  private final LoadSamples samples;
  private final SimulatorPlugin.Devices[] devices;
  private final ScoreTerms scoreTerms;
  private final int[] machineOfRow;
  private final Energy energy;

  public Placement(PlacementSource source, WorkloadSampler sampler, Columns columns) {
    setup = new Setup(source, sampler, columns);
    List<Resource> resources = source.resources();
    units = resources.stream().mapToLong(Resource::unit).toArray();
    workload = new Workload(resources.stream().map(Resource::name).toList(), sampler.machines());
    simulator = new Simulator(workload, sampler::parts);
    roles = simulator.roles();
    score = roles.only(Score.class);
    devices = roles.playing(SimulatorPlugin.Devices.class).toArray(SimulatorPlugin.Devices[]::new);
    scoreTerms =
        roles.playing(SimulatorPlugin.Scoring.class).stream()
            .<ScoreTerms>map(part -> part)
            .findFirst()
            .orElse(ScoreTerms.ONLY_AMOUNTS);
    samples = new LoadSamples(simulator);
    roles.add(samples);
    machineOfRow = simulator.machineOfRow();
    energy = new Energy(simulator, source.power());
    if (source.timed()) {
      roles.add(energy);
      roles.add(
          new EnergyBound.Line(workload, source.power(), roles.scheduler instanceof QueueOrder));
    }
    columns.resources(workload.resourceNames());
    setup.common = new CommonColumns(columns, simulator, units, source.maxPriority(), machineOfRow);
    setup.writers =
        Stream.concat(
                Stream.of(setup.common),
                roles.playing(SimulatorPlugin.Observer.class).stream()
                    .map(part -> part.declare(columns)))
            .filter(writer -> !writer.equals(ColumnWriter.NOTHING))
            .toArray(ColumnWriter[]::new);
  }

  public Simulator simulator() {
    return simulator;
  }

  @Override
  public void observe() {
    for (ColumnWriter writer : setup.writers) {
      writer.write(setup.columns.values(), setup.columns.jumped());
    }
  }

  /** Learners play one episode several times, and drawing it costs as much as hundreds of steps. */
  @Override
  public void reset(long seed) {
    if (!setup.drawnSeed.equals(OptionalLong.of(seed))) {
      forgetDraw();
      setup.sampler.draw(seed, workload);
      setup.drawnSeed = OptionalLong.of(seed);
    }
    simulator.start();
  }

  /** For a sampler that will now draw another episode from the same seed. */
  public void forgetDraw() {
    setup.drawnSeed = OptionalLong.empty();
  }

  @Override
  public Futures futures() {
    if (setup.futures == null) {
      setup.futures = setup.sampler.futures(setup.source, setup.columns.settings(), simulator);
    }
    return setup.futures;
  }

  @Override
  public void act(int row) {
    act(row, Spec.ANY_DEVICE);
  }

  @Override
  public void act(int row, int device) {
    for (SimulatorPlugin.Devices part : devices) {
      part.name(device);
    }
    simulator.place(row);
  }

  @Override
  public void defer() {
    simulator.defer();
  }

  @Override
  public double collectReward() {
    return score.collectReward();
  }

  @Override
  public boolean done() {
    return simulator.done();
  }

  @Override
  public long nowMicros() {
    return simulator.nowMicros();
  }

  @Override
  public Outcome outcome() {
    return simulator.outcome();
  }

  @Override
  public StepRecorder recordSteps() {
    StepEvents log = new StepEvents(simulator, energy);
    roles.add(log);
    return log;
  }

  @Override
  public Film film(Runnable episode) {
    return samples.film(episode, setup.source.timed());
  }

  @Override
  public Optional<Outcome> reference(String name) {
    return roles.playing(SimulatorPlugin.Reference.class).stream()
        .filter(line -> line.name().equals(name))
        .findFirst()
        .flatMap(SimulatorPlugin.Reference::outcomeIfKnown);
  }

  @Override
  public double bound() {
    List<Bounding> own = roles.playing(Bounding.class);
    return own.isEmpty() ? new TaskRelaxation(simulator).relaxed().bound() : own.get(0).bound();
  }

  @Override
  public Optional<WaitRelaxation> exactProblem() {
    return Optional.of(new TaskRelaxation(simulator))
        .filter(TaskRelaxation::isExact)
        .map(TaskRelaxation::relaxed);
  }

  @Override
  public void forEachWork(Consumer<JobRecord> each) {
    double[] capacity = workload.totalCapacities();
    for (int position = 0; position < workload.tasks(); position++) {
      int task = workload.byArrival(position);
      if (workload.startsOn(task) == Workload.QUEUED
          && workload.queuedAtMicros(task) <= nowMicros()) {
        each.accept(
            setup.sampler.label(
                workload.origin(task),
                new JobRecord(
                    Integer.toString(workload.origin(task)),
                    "",
                    workload.size(task, capacity) / capacity.length,
                    setup.source.timed()
                        ? Table.seconds(workload.queuedAtMicros(task))
                        : Double.NaN,
                    setup.source.timed()
                        ? Table.seconds(simulator.tasks().waitMicros(task, nowMicros()))
                        : 0,
                    workload.durationMicros(task) == Table.NEVER
                        ? Double.NaN
                        : Table.seconds(workload.durationMicros(task)),
                    simulator.tasks().started(task),
                    Double.NaN)));
      }
    }
  }

  @Override
  public Map<String, Double> statistics() {
    int[] carried = IntStream.range(0, workload.tasks()).filter(workload::carriedOver).toArray();
    Map<String, Double> statistics = new LinkedHashMap<>();
    statistics.put("tasks_at_start", (double) carried.length);
    statistics.put("tasks_arriving", (double) workload.tasks() - carried.length);
    double[] capacity = workload.totalCapacities();
    IntStream.range(0, capacity.length)
        .forEach(
            resource ->
                statistics.put(
                    workload.resourceNames().get(resource) + "_percent_at_start",
                    100
                        * Arrays.stream(carried)
                            .mapToDouble(task -> (double) workload.request(task, resource))
                            .sum()
                        / capacity[resource]));
    return statistics;
  }

  @Override
  public int machines() {
    return workload.machines();
  }

  @Override
  public long legal(int word) {
    return simulator.fits(word);
  }

  @Override
  public long request(int resource) {
    return simulator.done() ? 0 : workload.request(simulator.offered(), resource);
  }

  @Override
  public long capacity(int row, int resource) {
    return machineOfRow[row] == Scheduler.EMPTY
        ? 0
        : simulator.cluster().capacity(machineOfRow[row], resource);
  }

  @Override
  public long free(int row, int resource) {
    return machineOfRow[row] == Scheduler.EMPTY
        ? 0
        : simulator.cluster().free(machineOfRow[row], resource);
  }

  @Override
  public long unit(int resource) {
    return units[resource];
  }

  @Override
  public float[] backlog() {
    return simulator.queue().backlog(units).summary();
  }

  @Override
  public float shownCapacity(int resource) {
    return requireNonNull(setup.common).shownCapacity(resource);
  }

  @Override
  public double addedWatts(int row) {
    return machineOfRow[row] == Scheduler.EMPTY ? 0 : energy.addedWatts(machineOfRow[row]);
  }

  @Override
  public ScoreTerms scoreTerms() {
    return scoreTerms;
  }

  @Override
  public int devices() {
    return devices.length == 0 ? 0 : devices[0].count();
  }

  @Override
  public int deviceFree(int row, int device) {
    return devices[0].free(machineOfRow[row], device);
  }

  @Override
  public void maskDevices(int row, byte[] mask, int at) {
    devices[0].mask(simulator.offered(), machineOfRow[row], mask, at);
  }
}
