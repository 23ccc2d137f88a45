package org.clustergym.internal.scenario.batch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.clustergym.InputException;
import org.clustergym.env.Measure;
import org.clustergym.internal.config.Config;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.observe.InputSet;
import org.clustergym.internal.placement.Workload;
import org.clustergym.internal.scenario.LogCluster;
import org.clustergym.internal.scenario.LogSource;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.sim.Catalog;
import org.clustergym.internal.sim.Dynamics;
import org.clustergym.internal.sim.Unplaceable;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.batch.BatchFormat;
import org.clustergym.internal.util.Rng;
import org.jspecify.annotations.Nullable;

/** Runs of jobs from a batch system's log, or synthetic ones, on a machine that starts empty. */
final class BatchSource implements LogSource, ReplaySource {
  private static final int MAX_PROCESSORS = 50_000_000;
  private static final int SYNTHETIC_PROCESSORS = 256;

  private final Config config;
  private final boolean paper;
  private final String backfill;
  private final double load;
  private final int processors;
  private final @Nullable Nodes nodes;
  private final @Nullable LogCluster cluster;
  private final Optional<JobsOfLog> log;
  private final String fingerprint;
  private final List<String> alterations = new ArrayList<>();

  BatchSource(Config config) {
    this.config = config;
    paper = config.choice("workload.source", List.of("batch", "rlscheduler")).equals("rlscheduler");
    backfill =
        config.choice(
            "batch.backfill",
            paper ? List.of("easy", "none") : List.of("easy", "none", "conservative"));
    load = config.number("workload.load", 0.01, 100);
    int asked = config.integer("cluster.processors", 0, MAX_PROCESSORS);
    int machines = config.integer("cluster.machines", 0, MAX_PROCESSORS);
    boolean adds = !config.text("cluster.add").isEmpty();
    if (asked > 0 && (machines > 0 || adds)) {
      throw new InputException(
          "cluster.processors pools the nodes, which cluster.machines and cluster.add change. Set one or the other");
    }
    if (config.text("workload.trace").isEmpty()) {
      if (adds) {
        throw new InputException(
            "cluster.add changes the nodes of a log. For synthetic jobs, set cluster.processors");
      }
      processors = asked > 0 ? asked : machines > 0 ? machines : SYNTHETIC_PROCESSORS;
      nodes = null;
      cluster = null;
      log = Optional.empty();
      fingerprint = "synthetic-lublin-feitelson";
      return;
    }
    TraceStore store = storeNamed(config.text("workload.trace"));
    cluster = new LogCluster(store, config, BatchFormat::nodeAmount);
    NodeShapes shapes = new NodeShapes(cluster);
    boolean swf = store.manifest().traceFormat().equals(BatchFormat.SWF.name());
    boolean pooled = paper || asked > 0 || swf;
    processors = asked > 0 ? asked : shapes.processors();
    nodes = pooled ? null : shapes.nodes();
    JobsOfLog jobs = new JobsOfLog(store, processors, pooled ? null : shapes, paper, load);
    if (!swf && !Unplaceable.isDropped(config)) {
      jobs.requireAllPlaceable();
    }
    log = Optional.of(jobs);
    fingerprint = store.manifest().detailsFingerprint();
    alterations.addAll(cluster.changes());
    alterations.addAll(LogCluster.describeLoad(load));
    if (processors != shapes.processors()) {
      alterations.add(
          "%s %d processors"
              .formatted(
                  processors > shapes.processors() ? "adds" : "removes",
                  Math.abs(processors - shapes.processors())));
    }
    if (!jobs.hasEstimates()) {
      alterations.add("the log has no time limits, so each job's estimate is its true run time");
    }
  }

  private static TraceStore storeNamed(String name) {
    TraceStore store = TraceStore.open(Home.standard(), name);
    String format = store.manifest().traceFormat();
    if (!List.of(BatchFormat.SWF.name(), BatchFormat.SACCT.name()).contains(format)) {
      throw new InputException(
          "this needs a store from import swf or sacct, and '%s' is of the format %s. Choose another"
              .formatted(name, format));
    }
    if (!store.hasDetails()) {
      throw new InputException(
          "the store '%s' was made by an earlier release, and lacks the jobs' ids, time limits, users and nodes. Import the log again: clustergym import %s PATH --name '%s' --replace"
              .formatted(name, format, name));
    }
    return store;
  }

  @Override
  public Dynamics open(String split) {
    if (paper) {
      Jobs jobs =
          log.map(known -> known.jobs).orElseGet(() -> synthetic(new Jobs(PaperWindows.JOBS), 0));
      PaperWindows windows = new PaperWindows(jobs.count(), episodeJobs(), isFixed(split));
      return dynamics(
          episodeJobs(),
          (seed, position, into) -> into.load(jobs, windows.first(seed, position), episodeJobs()));
    }
    if (log.isEmpty()) {
      Jobs jobs = new Jobs(episodeJobs());
      return dynamics(
          jobs.count(),
          (seed, position, into) -> into.load(synthetic(jobs, seed), 0, jobs.count()));
    }
    TimeSplit range = range(split).orElseThrow();
    return dynamics(
        (int) range.episodeJobs(),
        (seed, position, into) ->
            into.load(
                log.orElseThrow().jobs,
                (int) range.draw(new Rng(seed)),
                (int) range.episodeJobs()));
  }

  private Jobs synthetic(Jobs jobs, long seed) {
    Lublin.fill(jobs, processors, load, seed);
    return jobs;
  }

  private boolean isFixed(String split) {
    return config.choice("splits." + split + ".windows", List.of("drawn", "paper")).equals("paper");
  }

  private int episodeJobs() {
    return config.integer("episode.jobs", 1, Workload.MAX_TASKS);
  }

  @Override
  public Optional<TimeSplit> range(String split) {
    return log.map(known -> TimeSplit.of(config, split, known.jobs.count()));
  }

  private Dynamics dynamics(int mostJobs, BatchDynamics.Loader loader) {
    BatchState state = new BatchState(processors, nodes);
    Protocol protocol =
        paper
            ? new BindingPicks(state, backfill.equals("easy"))
            : backfill.equals("conservative")
                ? new Passes(
                    state,
                    nodes == null ? new ProfilePlan(state) : new NodePlan(state, nodes),
                    config.integer("batch.reservations", 1, 1_000_000))
                : new Passes(state, new EasyPlan(state), backfill.equals("easy") ? 1 : 0);
    return new BatchDynamics(state, protocol, config, loader, mostJobs, log);
  }

  @Override
  public Listed listed(Path file) {
    JobsOfLog known =
        log.orElseThrow(
            () ->
                new InputException(
                    "a list of episodes names the jobs of a log. Set workload.trace"));
    List<Integer> firsts = new ArrayList<>();
    CsvFile.read(
        file,
        CsvColumns.named("first_job"),
        row -> {
          int first = known.positionOf(row.integer(0, Long.MAX_VALUE));
          if (first < 0 || first + episodeJobs() > known.jobs.count()) {
            throw row.error(
                "job "
                    + row.text(0)
                    + (first < 0
                        ? " is not among the log's jobs that can run. Name another"
                        : " has fewer than episode.jobs jobs from it on. Name an earlier one, or lower that setting"));
          }
          firsts.add(first);
        },
        reason -> {});
    if (firsts.isEmpty()) {
      throw new InputException(file + " lists no episodes. Add a row under the header");
    }
    return new Listed(
        firsts.stream()
            .<Supplier<Dynamics>>map(
                first ->
                    () ->
                        dynamics(
                            episodeJobs(),
                            (seed, position, into) -> into.load(known.jobs, first, episodeJobs())))
            .toList(),
        count -> PaperWindows.overlap(firsts.subList(0, count), episodeJobs()));
  }

  @Override
  public double overlap(String split) {
    return paper
        ? new PaperWindows(
                log.map(known -> known.jobs.count()).orElse(PaperWindows.JOBS),
                episodeJobs(),
                isFixed(split))
            .overlap()
        : LogSource.super.overlap(split);
  }

  @Override
  public int episodesUpTo(String split, int limit) {
    return paper
        ? (isFixed(split) ? Math.min(limit, PaperWindows.TESTED.size()) : limit)
        : LogSource.super.episodesUpTo(split, limit);
  }

  @Override
  public Map<String, Object> settingsForRule(String heuristic) {
    return Rules.Rule.BY_NAME.containsKey(heuristic) ? Map.of(Catalog.RULE, heuristic) : Map.of();
  }

  @Override
  public Map<String, Integer> fixedShape() {
    return Map.of(BatchDynamics.QUEUE, paper ? 512 : 128);
  }

  @Override
  public Measure score() {
    return Ledger.SLOWDOWN;
  }

  @Override
  public InputSet inputs() {
    return BatchFeatures.SET;
  }

  @Override
  public String fingerprint() {
    return fingerprint;
  }

  @Override
  public List<String> alterations() {
    return alterations;
  }

  @Override
  public LogCluster cluster() {
    return Objects.requireNonNull(cluster);
  }

  @Override
  public String ownPolicy() {
    return "fcfs";
  }

  @Override
  public OptionalInt pooledProcessors() {
    return nodes == null ? OptionalInt.of(processors) : OptionalInt.empty();
  }

  @Override
  public boolean playsWhole() {
    return !paper && log.isPresent();
  }
}
