package org.clustergym.internal.scenario.batch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.clustergym.InputException;
import org.clustergym.env.AgentInputs;
import org.clustergym.env.InputSet;
import org.clustergym.env.Measure;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.scenario.LogCluster;
import org.clustergym.internal.scenario.LogSource;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.batch.SiteChange;
import org.clustergym.internal.util.Names;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/** Runs of jobs from a batch system's log, or synthetic ones, on a machine that starts empty. */
final class BatchSource implements LogSource, ReplaySource, AgentInputs {
  private static final String BACKFILL = "batch.backfill";
  private static final String ONE_QUEUE = "batch.one_queue";
  private static final int MAX_JOBS = 20_000_000;
  private static final int MAX_PROCESSORS = 50_000_000;
  private static final int SYNTHETIC_PROCESSORS = 256;

  private final Settings config;
  private final boolean paper;
  private final Backfill backfill;
  private final double load;
  private final long jitterMicros;
  private final int processors;

  /** Null for synthetic jobs. */
  private final @Nullable BatchStore stored;

  private final Optional<JobsOfLog> log;

  /** Empty where the processors are pooled. */
  private final Optional<SiteReplay> site;

  BatchSource(Settings config) {
    this.config = config;
    paper = config.choice("workload.source", List.of("batch", "rlscheduler")).equals("rlscheduler");
    String mode =
        config.choice(
            BACKFILL,
            paper ? List.of("easy", "none") : List.of("easy", "none", "conservative", "site"));
    backfill =
        Backfill.of(
            Names.constant("backfill", mode, Backfill.Mode.class),
            paper ? 1 : config.integer("batch.reservations", 1, 1_000_000),
            !paper && config.flag(ONE_QUEUE));
    load = config.number("workload.load", 0.01, 100);
    jitterMicros = paper ? 0 : config.micros(JITTER, 0, Table.MAX_SECONDS);
    int asked = config.integer("cluster.processors", 0, MAX_PROCESSORS);
    int machines = config.integer("cluster.machines", 0, MAX_PROCESSORS);
    boolean adds = !config.text("cluster.add").isEmpty();
    if (asked > 0 && (machines > 0 || adds)) {
      throw new InputException(
          "cluster.processors pools the nodes, which cluster.machines and cluster.add change. Set one or the other");
    }
    boolean synthetic = config.text("workload.trace").isEmpty();
    if (synthetic && adds) {
      throw new InputException(
          "cluster.add changes the nodes of a log. For synthetic jobs, set cluster.processors");
    }
    stored = synthetic ? null : new BatchStore(config, asked, paper, backfill, load);
    int ofSynthetic = asked > 0 ? asked : machines > 0 ? machines : SYNTHETIC_PROCESSORS;
    processors = stored == null ? ofSynthetic : stored.processors;
    log = Optional.ofNullable(stored).map(each -> each.jobs);
    if (backfill.isSites() && backfill.oneQueue()) {
      throw new InputException(
          ONE_QUEUE
              + " is not how Slurm schedules. Leave it out, or choose another batch.backfill than site");
    }
    site = Optional.ofNullable(stored).flatMap(each -> each.site);
    if (site.isEmpty()
        && !paper
        && (backfill.isSites()
            || !config.text(SiteReplay.CHANGE).isEmpty()
            || config.flag(SiteReplay.AS_RECORDED))) {
      throw new InputException(
          "batch.backfill=site and the settings under site are for the nodes of a Slurm log. Use a store from import sacct, and leave cluster.processors at 0");
    }
  }

  @Override
  public Dynamics open(String split, Columns columns, Ledger ledger) {
    return opener(split).open(columns, ledger);
  }

  private Opener opener(String split) {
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
    if (config.flag(FurtherArrivals.SETTING)) {
      return continued(log.orElseThrow().jobs, range);
    }
    return dynamics(
        (int) range.episodeJobs(),
        (seed, position, into) ->
            into.load(
                log.orElseThrow().jobs,
                (int) range.first(new Rng(seed), position),
                (int) range.episodeJobs()));
  }

  private Opener continued(Jobs jobs, TimeSplit range) {
    if (site.isEmpty() || exportMicros().isEmpty() || range.episodeJobs() < jobs.count()) {
      throw new InputException(
          FurtherArrivals.SETTING
              + " goes on from the export of a Slurm log. Use a store from import sacct, and the split all");
    }
    long export = JobsOfLog.atLoad(exportMicros().getAsLong(), load);
    return dynamics(
        2 * jobs.count(),
        (seed, position, into) -> {
          Jobs all = FurtherArrivals.after(jobs, export, new Rng(seed));
          into.load(all, 0, all.count());
        });
  }

  private Jobs synthetic(Jobs jobs, long seed) {
    Lublin.fill(jobs, processors, load, seed);
    return jobs;
  }

  private boolean isFixed(String split) {
    return config.choice("splits." + split + ".windows", List.of("drawn", "paper")).equals("paper");
  }

  private int episodeJobs() {
    return config.integer("episode.jobs", 1, MAX_JOBS);
  }

  @Override
  public Optional<TimeSplit> range(String split) {
    return log.map(known -> TimeSplit.of(config, split, known.jobs.count()));
  }

  private Opener dynamics(int mostJobs, BatchDynamics.Loader loader) {
    return (columns, ledger) -> {
      BatchState state = new BatchState(processors, ledger);
      new BatchMeasures(state, log).declareIn(ledger);
      new BatchBound(state, site.map(each -> each.site)).declareIn(ledger);
      return new BatchDynamics(
          state, protocol(state), jitterMicros == 0 ? loader : moving(loader), mostJobs, columns);
    };
  }

  private Protocol protocol(BatchState state) {
    if (site.isPresent()) {
      return new NodePasses(state, site.get().site);
    }
    boolean easy = backfill.mode() == Backfill.Mode.EASY;
    if (paper) {
      return new BindingPicks(state, easy);
    }
    return backfill.mode() == Backfill.Mode.CONSERVATIVE
        ? new Passes(state, new ProfilePlan(state), (int) backfill.reservations())
        : new Passes(state, new EasyPlan(state), easy ? 1 : 0);
  }

  private BatchDynamics.Loader moving(BatchDynamics.Loader loader) {
    return (seed, position, into) -> {
      loader.load(seed, position, into);
      int count = into.end - into.first;
      Rng rng = new Rng(Rng.derive(seed, 1));
      Jobs moved = into.jobs.moved(into.first, count, jitterMicros, rng);
      // Where within a second a job ends decides which of the site's passes sees that.
      into.load(
          backfill.isSites() ? moved.unrounded(into.first, count, rng) : moved, into.first, count);
    };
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
            .map(
                first ->
                    dynamics(
                        episodeJobs(),
                        (seed, position, into) -> into.load(known.jobs, first, episodeJobs())))
            .toList(),
        count -> TimeSplit.overlap(firsts.subList(0, count), episodeJobs()));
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
    return Rules.Rule.BY_NAME.containsKey(heuristic)
        ? Map.of(BatchDynamics.RULE, heuristic)
        : Map.of();
  }

  @Override
  public Map<String, Integer> fixedShape() {
    return Map.of(BatchDynamics.QUEUE, paper ? 512 : 128);
  }

  @Override
  public Measure score() {
    return BatchMeasures.SLOWDOWN;
  }

  @Override
  public InputSet inputs() {
    return BatchFeatures.SET;
  }

  @Override
  public String fingerprint() {
    return stored == null ? "synthetic-lublin-feitelson" : stored.fingerprint;
  }

  @Override
  public List<String> alterations() {
    return stored == null ? List.of() : stored.alterations;
  }

  @Override
  public LogCluster cluster() {
    return Objects.requireNonNull(stored).cluster;
  }

  @Override
  public String ownPolicy() {
    return isConfigured() || (!paper && !config.text(SiteReplay.CHANGE).isEmpty())
        ? "site"
        : "fcfs";
  }

  private boolean isConfigured() {
    return site.filter(each -> each.settings().configured()).isPresent();
  }

  @Override
  public Map<String, Object> ownScenarioSettings() {
    return isConfigured() ? Map.of(BACKFILL, "site") : Map.of();
  }

  @Override
  public Map<String, String> settingsOfEarlierSnapshots() {
    return site.filter(each -> each.site.layout().lanes.length > 1).isPresent()
        ? Map.of(ONE_QUEUE, "true")
        : Map.of();
  }

  @Override
  public Map<String, Object> settingsForForecast() {
    return site.isEmpty()
        ? Map.of()
        : Map.of(
            SiteReplay.AS_RECORDED,
            true,
            FurtherArrivals.SETTING,
            exportMicros().isPresent()
                && range(TimeSplit.ALL).orElseThrow().episodeJobs()
                    >= Math.max(FurtherArrivals.LEAST_JOBS, log.orElseThrow().jobs.count()));
  }

  @Override
  public Map<String, String> ownSettings() {
    return site.map(each -> SiteChange.settingsOf(each.settings(), backfill.isSites()))
        .orElse(Map.of());
  }

  @Override
  public Map<String, Object> settingsForChange(String change) {
    return site.isEmpty()
        ? ReplaySource.super.settingsForChange(change)
        : Map.of(SiteReplay.CHANGE, site.get().plus(config.text(SiteReplay.CHANGE), change));
  }

  @Override
  public List<String> priorityWeights() {
    return site.map(SiteReplay::priorityWeights).orElse(List.of());
  }

  @Override
  public List<String> unmodelled() {
    return stored == null ? List.of() : stored.gaps;
  }

  @Override
  public OptionalLong exportMicros() {
    return stored == null || stored.exportMicros == Table.BLANK
        ? OptionalLong.empty()
        : OptionalLong.of(stored.exportMicros);
  }

  @Override
  public OptionalInt pooledProcessors() {
    return site.isEmpty() ? OptionalInt.of(processors) : OptionalInt.empty();
  }

  @Override
  public boolean playsWhole() {
    return !paper && log.isPresent();
  }
}
