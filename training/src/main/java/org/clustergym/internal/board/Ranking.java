package org.clustergym.internal.board;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Measure;
import org.clustergym.env.Scenario;
import org.clustergym.internal.core.Film;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.evaluation.Goal;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.evaluation.Statistics;

/** Gathers one table's entries, and ranks them. */
final class Ranking {
  private final Episodes episodes;
  private final Suite.Table plan;
  private final Goal goal;
  private final Statistics statistics;
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Map<String, Board.Absence> absent = new LinkedHashMap<>();

  private record Entry(String name, Board.Kind kind, List<Board.Run> runs) {}

  Ranking(Suite.Table plan) {
    this.plan = plan;
    goal = plan.goal();
    episodes = plan.episodes();
    statistics = episodes.statistics();
  }

  Suite.Table plan() {
    return plan;
  }

  Episodes episodes() {
    return episodes;
  }

  /** Runs of one name are its training seeds. */
  void add(String name, Board.Kind kind, Board.Run run) {
    Optional<String> objection =
        run.result().illegalActions() > 0
            ? Optional.of(
                "%,d of its actions were illegal, and another policy's were played in their place"
                    .formatted(run.result().illegalActions()))
            : entries.values().stream()
                .findFirst()
                .flatMap(first -> run.result().otherWorkThan(first.runs.get(0).result()));
    if (objection.isPresent()) {
      add(new Board.Absence(name, "failed", objection.get()));
      return;
    }
    if (Double.isNaN(goal.measures().mean(goal.measure(), run.result()))) {
      add(new Board.Absence(name, "unsuited", "its result has no " + goal.measure().name()));
      return;
    }
    List<Board.Run> runs =
        new ArrayList<>(entries.containsKey(name) ? entries.get(name).runs : List.of());
    runs.add(run);
    boolean clairvoyant = runs.stream().anyMatch(each -> each.result().clairvoyant());
    entries.put(name, new Entry(name, clairvoyant ? Board.Kind.CLAIRVOYANT : kind, runs));
  }

  /** One seed that fails takes its whole entry out, since the rest would flatter it. */
  void add(Board.Absence absence) {
    absent.putIfAbsent(absence.name(), absence);
  }

  /**
   * Someone else's entry. It gives way to an equal one, and takes another name beside a different
   * one.
   */
  void merge(String name, Board.Kind kind, List<Board.Run> runs, String source) {
    String free = name;
    for (int copy = 1; entries.containsKey(free) || absent.containsKey(free); copy++) {
      if (entries.containsKey(free)
          && Arrays.deepEquals(scores(entries.get(free).runs), scores(runs))) {
        return;
      }
      free = name + " (" + source + (copy == 1 ? "" : " " + copy) + ")";
    }
    for (Board.Run run : runs) {
      add(free, kind, run);
    }
  }

  private double[][] scores(List<Board.Run> runs) {
    return values(goal.measure(), runs);
  }

  private double[][] values(Measure measure, List<Board.Run> runs) {
    return runs.stream()
        .map(run -> Arrays.copyOf(goal.measures().values(measure, run.result()), episodes.count()))
        .toArray(double[][]::new);
  }

  private double cost(Measure measure, Entry entry) {
    return measure.lowerIsBetter(Statistics.meanOf(values(measure, entry.runs)));
  }

  /** Those that can be ranked first, and the best first. */
  private List<Entry> sorted() {
    return entries.values().stream()
        .filter(entry -> !absent.containsKey(entry.name))
        .sorted(
            Comparator.comparing((Entry entry) -> !entry.kind.ranked())
                .thenComparingDouble(entry -> cost(goal.measure(), entry)))
        .toList();
  }

  private Optional<Entry> baseline() {
    return sorted().stream()
        .filter(entry -> entry.kind == Board.Kind.HEURISTIC)
        .findFirst()
        .or(() -> sorted().stream().findFirst());
  }

  /** Gives an entry's first run its films, unless it has them or has failed. */
  void film(String name, Function<List<Integer>, List<Film>> filmer) {
    Entry entry = entries.get(name);
    if (entry != null && !absent.containsKey(name) && entry.runs.get(0).films().isEmpty()) {
      Board.Run run = entry.runs.get(0);
      entry.runs.set(
          0,
          new Board.Run(
              run.result(), filmer.apply(tellingEpisodes()), run.curve(), run.trainedOn()));
    }
  }

  /**
   * The first, and those in which the best agent, or else the runner-up, most beats and trails the
   * baseline.
   */
  private List<Integer> tellingEpisodes() {
    Entry baseline = baseline().orElseThrow();
    Entry rival =
        sorted().stream()
            .filter(entry -> !entry.name.equals(baseline.name))
            .min(Comparator.comparing(entry -> entry.kind != Board.Kind.AGENT))
            .orElse(baseline);
    double[] own = scores(rival.runs)[0];
    double[] other = scores(baseline.runs)[0];
    List<Integer> byLead =
        IntStream.range(0, own.length)
            .boxed()
            .sorted(Comparator.comparingDouble(episode -> own[episode] - other[episode]))
            .toList();
    return Stream.of(0, byLead.get(0), byLead.get(own.length - 1)).distinct().sorted().toList();
  }

  private List<String> breaks(Entry entry) {
    Entry baseline = baseline().orElseThrow();
    return goal.limits().stream()
        .filter(limit -> entry.kind.ranked() && !(cost(limit, entry) <= cost(limit, baseline)))
        .map(Measure::name)
        .toList();
  }

  Board.Table rank() {
    Scenario scenario = episodes.scenario();
    List<Entry> sorted =
        sorted().stream()
            .sorted(
                Comparator.comparing((Entry entry) -> !entry.kind.ranked())
                    .thenComparing(entry -> !breaks(entry).isEmpty()))
            .toList();
    Map<String, String> settings = episodes.changedSettings();
    if (!plan.sweep().isEmpty()) {
      settings.put(plan.sweep(), scenario.config().text(plan.sweep()));
    }
    Optional<Entry> baseline = baseline();
    List<Integer> ranks = ranks(sorted);
    List<Board.Row> rows =
        IntStream.range(0, sorted.size())
            .parallel()
            .mapToObj(
                i ->
                    row(
                        sorted.get(i),
                        ranks.get(i),
                        ranks.get(i) > 0 && Collections.frequency(ranks, ranks.get(i)) > 1,
                        baseline.orElseThrow()))
            .toList();
    return new Board.Table(
        scenario.id(),
        episodes.split(),
        episodes.seed(),
        episodes.count(),
        statistics.independentEpisodes(),
        settings,
        plan.sweep(),
        scenario.source().alterations(),
        scenario.source().fingerprint(),
        scenario.newEnv(episodes.split()).spec().resources(),
        goal.measures().all(),
        goal.measure().name(),
        goal.limits().stream().map(Measure::name).toList(),
        goal.measure().higherIsBetter(),
        baseline.map(Entry::name).orElse(""),
        Gap.addedTo(rows, baseline.map(Entry::name).orElse("")),
        List.copyOf(absent.values()));
  }

  /** An entry shares the rank of the best one above it until their paired interval leaves out 0. */
  private List<Integer> ranks(List<Entry> sorted) {
    List<Integer> ranks = new ArrayList<>();
    for (int i = 0, leader = 0; i < sorted.size(); i++) {
      leader =
          statistics
                  .difference(scores(sorted.get(i).runs), scores(sorted.get(leader).runs))
                  .excludesZero()
              ? i
              : leader;
      ranks.add(
          sorted.get(i).kind.ranked()
                  && breaks(sorted.get(i)).isEmpty()
                  && statistics.givesIntervals()
              ? leader + 1
              : 0);
    }
    return ranks;
  }

  private Map<String, Estimate> differences(Entry entry, Entry baseline) {
    Map<String, Estimate> differences = new LinkedHashMap<>();
    for (Measure measure : goal.measures().all()) {
      if (measure.better() != Measure.Better.NEITHER
          && !Double.isNaN(cost(measure, entry) + cost(measure, baseline))) {
        differences.put(
            measure.name(),
            statistics.difference(values(measure, entry.runs), values(measure, baseline.runs)));
      }
    }
    return differences;
  }

  private Board.Row row(Entry entry, int rank, boolean tied, Entry baseline) {
    double[][] own = scores(entry.runs);
    double[][] other = scores(baseline.runs);
    List<Result> results = entry.runs.stream().map(Board.Run::result).toList();
    return new Board.Row(
        rank,
        tied,
        entry.name,
        entry.kind,
        statistics.mean(own),
        statistics.interquartileMean(own),
        statistics.difference(own, other),
        goal.measure().higherIsBetter()
            ? statistics.chanceOfHigher(own, other)
            : statistics.chanceOfHigher(other, own),
        0,
        Measures.of(goal.measures(), results, episodes.count(), entry.kind != Board.Kind.REFERENCE),
        differences(entry, baseline),
        breaks(entry),
        entry.runs);
  }
}
