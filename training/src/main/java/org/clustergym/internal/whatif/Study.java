package org.clustergym.internal.whatif;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Catalog;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.jspecify.annotations.Nullable;

/** Answers questions about a log: plays them side by side, runs the searches, and compares. */
public final class Study {
  /** Each is a wait that is kept in memory until the answer is written. */
  private static final long MAX_WAITS = 64_000_000;

  private static final int MAX_REPLAYS = 1000;

  /** A log whose clock starts before 1990 counts from some moment of its own. */
  private static final double FIRST_DATE_SECONDS = 631_152_000;

  /** The wait that this percentile of the jobs must stay within. */
  public record Limit(double seconds, double percentile) {}

  /** The measure to lower, and others with the factor by which each may grow. */
  public record Goal(String measure, Map<String, Double> limits) {}

  /**
   * What the user asks.
   *
   * @param questions the unchanged one first
   * @param replays of each case; null for as many as suit the log
   */
  public record Request(
      List<Question> questions,
      @Nullable Integer replays,
      @Nullable Limit fewestNodes,
      @Nullable Goal recommend,
      String command) {}

  /** A case before its comparison. */
  private record Entry(String name, Question question, Answer.@Nullable Fewest fewest) {}

  private final Replayer replayer;
  private final Workers workers;
  private final Progress progress;
  private final int replays;

  final LoggedJobs jobs;
  final Periods periods;

  /** In the order of the answer's cases. */
  final List<Played> played = new ArrayList<>();

  private final Answer answer;

  /** The scenario that replays a store as its cluster was set up, but for these settings. */
  public static Scenario unchanged(String trace, Map<String, String> settings) {
    String format = Home.standard().manifest(trace).traceFormat();
    String id =
        Catalog.providers().stream()
            .flatMap(kind -> kind.replaying(format).stream())
            .findFirst()
            .orElse("Custom-v0");
    Map<String, Object> asked = new LinkedHashMap<>(settings);
    asked.put("workload.trace", trace);
    Scenario plain = Scenario.load(id, asked);
    Map<String, Object> own =
        new LinkedHashMap<>(
            plain.source() instanceof ReplaySource log ? log.ownScenarioSettings() : Map.of());
    if (own.isEmpty()) {
      return plain;
    }
    own.putAll(asked);
    return Scenario.load(id, own);
  }

  public Study(Scenario unchanged, Request request, Workers workers, Progress progress) {
    this.workers = workers;
    this.progress = progress;
    // The fewest nodes are found for the log's own arrivals, so the figures must be of those.
    replayer = new Replayer(unchanged, request.fewestNodes == null);
    replays = Objects.requireNonNullElse(request.replays, replayer.log.usualReplays());
    requirePlayable(request);
    Question baseline = request.questions.get(0);
    Optional<Recommender> recommender =
        Optional.ofNullable(request.recommend)
            .map(goal -> new Recommender(replayer, baseline, goal, replays));

    jobs = new LoggedJobs(replayer.log.rows());
    List<Entry> entries = new ArrayList<>();
    request.questions.forEach(question -> entries.add(new Entry(question.name(), question, null)));
    playFrom(entries);
    if (request.fewestNodes != null) {
      entries.addAll(fewestNodes(request.questions, request.fewestNodes));
    }
    Answer.Recommendation advice =
        recommender.map(each -> each.search(workers, progress)).orElse(null);
    if (advice != null && advice.confirmed()) {
      Question advised = baseline.withChange(String.join(",", advice.lines()));
      entries.add(new Entry(baseline.policy() + ", recommended weights", advised, null));
    }
    playFrom(entries);

    periods = Periods.of(jobs.lastSubmitSeconds(), firstSubmitSeconds());
    answer = compare(entries, advice, request);
  }

  public Answer answer() {
    return answer;
  }

  /** Refuses before the long work what would fail during it. */
  private void requirePlayable(Request request) {
    if (replays != 1 && (replays < LogExtent.LEAST_REPLAYS || replays > MAX_REPLAYS)) {
      throw new InputException(
          "--replays is 1, or from %d to %,d".formatted(LogExtent.LEAST_REPLAYS, MAX_REPLAYS));
    }
    if (replayer.log.jobs() * replays * request.questions.size() > MAX_WAITS) {
      throw new InputException(
          "%s with %s of %,d jobs make over %,d waits. Ask for fewer cases at a time, or fewer --replays"
              .formatted(
                  Words.count(request.questions.size(), "case"),
                  Words.count(replays, "replay"),
                  replayer.log.jobs(),
                  MAX_WAITS));
    }
    for (String policy : request.questions.stream().map(Question::policy).distinct().toList()) {
      var unused = PolicyNames.factory(policy, replayer.unchanged);
    }
    Question baseline = request.questions.get(0);
    request.questions.stream()
        .flatMap(
            each -> Stream.of(baseline.withNodes(each.nodes()), baseline.withChange(each.change())))
        .distinct()
        .forEach(replayer::requireLoads);
    if (request.fewestNodes != null) {
      FewestNodes.poolsOf(replayer);
    }
  }

  /** Plays the entries that have not been played yet. */
  private void playFrom(List<Entry> entries) {
    List<Integer> fresh = IntStream.range(played.size(), entries.size()).boxed().toList();
    long each = replayer.log.jobs() * replays;
    DoubleAdder done = new DoubleAdder();
    played.addAll(
        sideBySide(
            workers,
            fresh,
            index ->
                replayer.play(
                    entries.get(index).question,
                    Map.of(),
                    replays,
                    new Replayer.Listener(
                        index == 0 ? jobs::add : job -> {},
                        share -> {
                          done.add(share);
                          progress.update(
                              "Jobs replayed",
                              Math.round(done.sum() * (double) each),
                              each * fresh.size());
                        }))));
    if (jobs.rows().findAny().isEmpty()) {
      throw new InputException(
          "none of the log's jobs can run on this cluster. Correct the cluster");
    }
  }

  /** The results come in the order of the items. */
  static <T, R> List<R> sideBySide(Workers workers, List<T> items, Function<T, R> work) {
    AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
    workers.forEach(items.size(), (worker, i) -> results.set(i, work.apply(items.get(i))));
    return IntStream.range(0, items.size()).mapToObj(results::get).toList();
  }

  private List<Entry> fewestNodes(List<Question> questions, Limit limit) {
    AtomicInteger tried = new AtomicInteger();
    FewestNodes search =
        new FewestNodes(
            replayer,
            jobs,
            limit,
            () -> progress.update("Sizes tried", tried.incrementAndGet(), -1));
    return sideBySide(
        workers,
        questions.stream().filter(question -> !question.changesNodes()).toList(),
        question -> {
          FewestNodes.Found found = search.search(question);
          return new Entry(question.name() + ", fewest nodes", found.question(), found.fewest());
        });
  }

  private double load() {
    return replayer.unchanged.config().number("workload.load", 0.01, 100);
  }

  /** In Unix time. Null if the log has no dates, or the settings have moved its jobs off them. */
  private @Nullable Double firstSubmitSeconds() {
    double logged = Table.seconds(jobs.firstSubmitMicros());
    double seconds =
        logged >= FIRST_DATE_SECONDS ? logged : logged + (double) replayer.log.epochSeconds();
    return seconds >= FIRST_DATE_SECONDS && load() == 1 ? seconds : null;
  }

  private Answer compare(
      List<Entry> entries, Answer.@Nullable Recommendation advice, Request request) {
    Played unchanged = played.get(0);
    OptionalLong export = replayer.source.exportMicros();
    double spanSeconds =
        export.isPresent()
            ? Table.seconds(export.getAsLong() - jobs.firstSubmitMicros()) / load()
            : jobs.lastEndSeconds(unchanged);
    Grouping sizes = jobs.bySize();
    Grouping partitions = jobs.byPartition();
    Cases comparer =
        new Cases(jobs, unchanged, List.of(sizes, partitions, jobs.byUser()), spanSeconds);
    List<Answer.Case> cases =
        sideBySide(
            workers,
            IntStream.range(0, entries.size()).boxed().toList(),
            i -> comparer.of(entries.get(i).name, played.get(i), entries.get(i).fewest));
    List<String> unmodelled = replayer.source.unmodelled();
    Fidelity fidelity =
        new Fidelity(jobs, unchanged, unmodelled, List.of(sizes, partitions), jobs.by(periods));
    return new Answer(
        replayer.unchanged.id(),
        replayer.unchanged.config().text("workload.trace"),
        Headline.of(cases, advice, fidelity.trusted()),
        fidelity.overall().orElse(null),
        fidelity.trusted(),
        fidelity.verdict(),
        unmodelled,
        new Answer.Setup(
            request.command,
            cluster(),
            settings(),
            periods.firstSubmitS(),
            spanSeconds,
            replays,
            replays == 1 ? 0 : replayer.log.jitterSeconds()),
        fidelity.groups(),
        cases,
        advice,
        pending(
            spanSeconds,
            Objects.requireNonNullElse(request.replays, replayer.log.affordableReplays())));
  }

  private List<Answer.Pending> pending(double exportSeconds, int draws) {
    Map<String, Object> settings = replayer.source.settingsForForecast();
    Played forecast =
        jobs.pending.isEmpty() || settings.isEmpty()
            ? played.get(0)
            : replayer.play(played.get(0).question(), settings, draws);
    return new Forecast(jobs, forecast, exportSeconds, periods.firstSubmitS()).pending();
  }

  private List<String> cluster() {
    Capacity capacity = played.get(0).capacity();
    return capacity.pooled()
        ? List.of(Words.count((long) capacity.nodes(), "processor") + " in one pool")
        : replayer.source.cluster().describe();
  }

  private Map<String, String> settings() {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("policy", played.get(0).question().policy());
    if (!played.get(0).backfill().isEmpty()) {
      settings.put(Question.BACKFILL, played.get(0).backfill());
    }
    settings.putAll(replayer.source.ownSettings());
    settings.putAll(Episodes.drawn(replayer.unchanged, TimeSplit.ALL, 0, 1).changedSettings());
    return Collections.unmodifiableMap(settings);
  }
}
