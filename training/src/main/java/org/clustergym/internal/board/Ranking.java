package org.clustergym.internal.board;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.clustergym.env.Measure;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Goal;
import org.clustergym.internal.evaluation.Result;

/** Gathers one table's entries. */
final class Ranking {
  private final Episodes episodes;
  private final Suite.Table plan;
  private final Goal goal;

  /** The table before it has any entry. */
  private final Board.Table empty;

  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Map<String, Board.Absence> absent = new LinkedHashMap<>();

  private record Entry(String name, Board.Kind kind, List<Board.Run> runs) {}

  Ranking(Suite.Table plan) {
    this.plan = plan;
    goal = plan.goal();
    episodes = plan.episodes();
    Scenario scenario = episodes.scenario();
    Map<String, String> settings = episodes.changedSettings();
    if (!plan.sweep().isEmpty()) {
      settings.put(plan.sweep(), scenario.config().text(plan.sweep()));
    }
    empty =
        new Board.Table(
            scenario.id(),
            episodes.split(),
            episodes.seed(),
            episodes.count(),
            episodes.statistics().independentEpisodes(),
            settings,
            plan.sweep(),
            scenario.source().alterations(),
            scenario.source().fingerprint(),
            scenario.newEnv(episodes.split()).spec().resources(),
            goal.measures().all(),
            goal.measure().name(),
            goal.limits().stream().map(Measure::name).toList(),
            goal.measure().higherIsBetter(),
            "",
            List.of(),
            List.of());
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
      add(Board.Absence.lacking(name, goal.measure()));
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
    return empty.values(goal.measure(), runs);
  }

  private Measures measures(Entry entry) {
    List<Result> results = entry.runs.stream().map(Board.Run::result).toList();
    return Measures.of(
        goal.measures(), results, episodes.count(), entry.kind != Board.Kind.REFERENCE);
  }

  Board.Table rank() {
    return new Standings(
            empty.with(goal.measure(), "", List.of(), List.copyOf(absent.values())),
            goal.measure(),
            entries.values().stream()
                .filter(entry -> !absent.containsKey(entry.name))
                .map(
                    entry ->
                        new Standings.Entry(entry.name, entry.kind, measures(entry), entry.runs))
                .toList())
        .rank(
            goal.measures().all().stream()
                .filter(measure -> measure.better() != Measure.Better.NEITHER)
                .toList());
  }
}
