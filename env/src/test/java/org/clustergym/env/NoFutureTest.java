package org.clustergym.env;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.clustergym.internal.placement.Placement;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.MachineEvent;
import org.clustergym.testing.Case;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.Inside;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.RequestFile;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two worlds are the same up to a moment. After it, their arrivals differ, and so do the durations
 * of the tasks that have not ended by then. What a policy has seen up to that moment must be the
 * same.
 */
class NoFutureTest {
  @TempDir Path folder;

  static List<String> ids() {
    return Scenario.ids();
  }

  @ParameterizedTest
  @MethodSource("ids")
  void whatHasBeenSeenDoesNotDependOnWhatComesLater(String id) {
    assertSamePast(
        world ->
            switch (id) {
              case "BorgRepack-v0", "BorgOnline-v0", "BorgCell-v0", "BorgCell-v1" ->
                  borg(id, world);
              case "BorgSynth-v0", "BorgSynth-v1" -> syntheticBorg(id, world);
              case "Batch-v0", "RlScheduler-v0" -> batch(id, world);
              case "SparkDag-v0" -> dags(world);
              case "LlmRoute-v0" -> requests(world);
              case "GpuPack-v0", "GpuSynth-v0" -> packing(id, world);
              case "YarnQueues-v0" -> yarn(world);
              case "Staging-v0" -> staging(world);
              case "Custom-v0" -> log(world);
              default -> throw new AssertionError("add the two worlds of " + id);
            });
  }

  @Test
  void norInTimedGpus() {
    assertSamePast(
        world -> {
          GpuFolder lists = new GpuFolder(folder).node(4000, 2, "A").node(4000, 1, "A");
          IntStream.range(0, 60)
              .forEach(
                  i ->
                      lists.pod(
                          1000,
                          1,
                          250 * (1 + i % 4),
                          "",
                          (int) arrival(i, world),
                          (int) (arrival(i, world) + duration(i, world))));
          return new World(lists.newEnv(Map.of("episode.timed", true)), Case.micros(FORK_S));
        });
  }

  private static final long FORK_S = 300;

  private record World(Env env, long forkMicros) {}

  private static void assertSamePast(IntFunction<World> worlds) {
    List<List<Integer>> pasts = new ArrayList<>();
    List<List<Integer>> futures = new ArrayList<>();
    for (int number = 0; number < 2; number++) {
      World world = worlds.apply(number);
      pasts.add(new ArrayList<>());
      futures.add(new ArrayList<>());
      for (Observation seen = world.env.reset(0);
          !world.env.done();
          world.env.step(seen.nextLegal(0))) {
        (world.env.nowMicros() < world.forkMicros ? pasts : futures)
            .get(number)
            .add(31 * Arrays.hashCode(seen.values()) + Arrays.hashCode(seen.actionMask()));
      }
    }
    assertThat(pasts.get(1)).hasSizeGreaterThan(10).isEqualTo(pasts.get(0));
    assertThat(futures.get(1)).isNotEqualTo(futures.get(0));
  }

  private static long arrival(int task, int world) {
    return 10L * task + (10L * task < FORK_S ? 0 : 7L * world * task);
  }

  private static long duration(int task, int world) {
    long duration = 15 + task * 37L % 70;
    return 10L * task + duration < FORK_S ? duration : duration + 900L * world;
  }

  /** What only the later tasks of the second world have. */
  private static int extra(int task, int world) {
    return 10L * task < FORK_S ? 0 : world;
  }

  private static int tasks(int world) {
    return 60 + 25 * world;
  }

  /** A token takes at least 12.5 ms, so each output lasts at least its duration. */
  private World requests(int world) {
    String rows =
        LogFolder.rows(
            tasks(world),
            i ->
                "%d,%d,%d,%d %d,100"
                    .formatted(
                        arrival(i, world),
                        300 + 16 * (i % 5),
                        80 * (duration(i, world) + 1),
                        i % 2,
                        i % 7 + extra(i, world)));
    return new World(
        RequestFile.scenario(folder, rows, Map.of()).newEnv("all"), Case.micros(FORK_S));
  }

  private World log(int world) {
    Env env =
        new LogFolder(folder)
            .write("machines.csv", "id,cpu\na,4\nb,6\n")
            .write(
                "tasks.csv",
                "id,submit,duration,cpu,priority\n"
                    + LogFolder.rows(
                        tasks(world),
                        i ->
                            "%d,%d,%d,%d,%d"
                                .formatted(
                                    i,
                                    arrival(i, world),
                                    duration(i, world),
                                    1 + i % 3 + extra(i, world),
                                    i % 3 * 10 + extra(i, world) * (i - 50))))
            .newEnv("csv", "Custom-v0");
    return new World(env, Case.micros(FORK_S));
  }

  private World batch(String id, int world) {
    String job = "%d %d -1 %d %d -1 -1 -1 90 -1 1 %d -1 -1 -1 -1 -1 -1";
    new LogFolder(folder)
        .write(
            "log.swf",
            "; MaxProcs: 12\n"
                + LogFolder.rows(
                    tasks(world),
                    i ->
                        job.formatted(
                            i + 1,
                            arrival(i, world),
                            duration(i, world),
                            1 + i % 4 + extra(i, world),
                            i % 3 + extra(i, world))));
    Map<String, ?> settings = Map.of("workload.trace", "no-future", "episode.jobs", tasks(world));
    new LogFolder(folder).importAs("swf", "no-future");
    return new World(
        Scenario.load(id, settings).newEnv(id.equals("Batch-v0") ? "all" : "train"),
        Case.micros(FORK_S));
  }

  /** The second world's stream goes on for longer. */
  private static World dags(int world) {
    IntFunction<Env> stream =
        jobs ->
            Scenario.load("SparkDag-v0", Map.of("workload.jobs", jobs, "workload.mean_gap_s", 20))
                // Without a limit, the tables have room for as many jobs as the settings name.
                .withFixedShape()
                .newEnv("train");
    Env longer = stream.apply(12);
    longer.reset(0);
    LogFolder.firstFit(longer);
    List<Double> arrivals = new ArrayList<>();
    longer.accounts().forEachWork(job -> arrivals.add(job.submitSeconds()));
    return new World(stream.apply(6 + 6 * world), Math.round(1e6 * arrivals.get(6)));
  }

  private World staging(int world) {
    Env env =
        LogFolder.staging(folder, 1)
            .write(
                "jobs.csv",
                "id,submit,duration,cpu,inputs\n"
                    + LogFolder.rows(
                        tasks(world),
                        i ->
                            "%d,%d,%d,%d,f%d"
                                .formatted(
                                    i,
                                    arrival(i, world),
                                    duration(i, world),
                                    1 + extra(i, world),
                                    (i + extra(i, world)) % 8)))
            .newEnv("staging", "Staging-v0");
    return new World(env, Case.micros(FORK_S));
  }

  private World yarn(int world) {
    String job =
        """
        {"job.start.ms": %d, "job.queue.name": "q%d", "job.tasks": [{"count": %d, "container.duration.ms": %d, "container.host": "/r/n%d"}]}""";
    Env env =
        new LogFolder(folder)
            .write(
                "jobs.json",
                LogFolder.rows(
                    tasks(world),
                    i ->
                        job.formatted(
                            1000 * arrival(i, world),
                            i % 2,
                            2 + extra(i, world),
                            1000 * duration(i, world),
                            i % 3)))
            .newEnv("yarn-sls", "YarnQueues-v0");
    return new World(env, Case.micros(FORK_S));
  }

  private World borg(String id, int world) {
    TraceFolder trace = new TraceFolder(folder);
    IntStream.rangeClosed(1, 3)
        .forEach(machine -> trace.machine(0, machine, MachineEvent.ADD, "0.5", "0.5"));
    for (int i = 0; i < tasks(world); i++) {
      long at = 570 + arrival(i, world);
      trace.task(i + 1, at, at, at + duration(i, world), 1 + i % 3, "0.2" + extra(i, world), "0.1");
    }
    trace.task(999, 5000, 5000, 5001, 1, "0.1", "0.1").write();
    trace.importAs("no-future");
    Map<String, Object> settings =
        new HashMap<>(
            Map.of(
                "workload.trace",
                "no-future",
                "cluster.machines",
                3,
                "episode.horizon_s",
                2000,
                "splits.train.from_s",
                600,
                "splits.train.to_s",
                2601));
    if (!id.startsWith("BorgCell")) {
      settings.put("splits.train.last_bucket", 9);
    }
    return new World(Scenario.load(id, settings).newEnv("train"), Case.micros(FORK_S - 30));
  }

  private static World syntheticBorg(String id, int world) {
    Scenario scenario = Scenario.load(id, Map.of("cluster.machines", 8));
    long forkMicros = Case.micros(3600);
    return new World(
        changing(
            scenario,
            into -> {
              List<Runnable> adds = new ArrayList<>();
              for (int task = 0; task < into.tasks(); task++) {
                long arrival =
                    into.carriedOver(task) ? Workload.CARRIED_OVER : into.queuedAtMicros(task);
                long duration = into.durationMicros(task);
                long priority = into.priority(task);
                long[] request = {into.request(task, 0), into.request(task, 1)};
                long later = world * Case.micros(500);
                adds.add(
                    () ->
                        into.setRequests(
                            into.add(
                                arrival < forkMicros ? arrival : arrival + later,
                                arrival + duration < forkMicros ? duration : duration + later,
                                priority,
                                0,
                                into.tasks(),
                                Workload.QUEUED),
                            request));
              }
              into.clear(into.horizonMicros());
              adds.forEach(Runnable::run);
              into.seal();
            }),
        forkMicros);
  }

  /** Pods never end here, so it is the later ones' requests that differ. */
  private World packing(String id, int world) {
    Scenario scenario =
        id.equals("GpuPack-v0")
            ? GpuFolder.random(folder, 0).scenario(Map.of())
            : Scenario.load(id, Map.of("cluster.machines", 8));
    Env env =
        changing(
            scenario,
            into ->
                IntStream.range(20, into.tasks())
                    .forEach(
                        position -> into.setRequest(into.byArrival(position), 0, 1000L * world)));
    env.reset(0);
    return new World(env, Inside.workload(env).queuedAtMicros(Inside.workload(env).byArrival(20)));
  }

  private static Env changing(Scenario scenario, Consumer<Workload> change) {
    PlacementSource source = (PlacementSource) scenario.source();
    WorkloadSampler sampler = source.sampler("train");
    return new Env(
        scenario,
        (columns, ledger) ->
            new Placement(
                source,
                new WorkloadSampler() {
                  @Override
                  public int machines() {
                    return sampler.machines();
                  }

                  @Override
                  public List<SimulatorPlugin> parts(Simulator simulator) {
                    return sampler.parts(simulator);
                  }

                  @Override
                  public void draw(long seed, Workload into) {
                    sampler.draw(seed, into);
                    change.accept(into);
                  }
                },
                columns),
        "train");
  }
}
