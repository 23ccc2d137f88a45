package org.clustergym.internal.board;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;

/** Which episodes the viewer has of each run. Films are large, so they are few. */
final class FilmPlan {
  private final Board.Table table;
  private final Map<List<String>, SortedSet<Integer>> byRun = new HashMap<>();

  FilmPlan(Board.Table table) {
    this.table = table;
    table.rival().ifPresent(this::plan);
  }

  List<Integer> episodes(String name, Board.Run run) {
    return List.copyOf(of(name, run));
  }

  private void plan(Board.Row rival) {
    Measure ranked = table.measure(table.rankedBy());
    Board.Row baseline = table.row(table.baseline()).orElseThrow();
    // Every entry has the first episode, and those in which the rival most leads and trails.
    IntToDoubleFunction loss = loss(ranked, rival.runs().get(0), baseline);
    for (int episode : List.of(0, highest(loss), highest(each -> -loss.applyAsDouble(each)))) {
      table.rows().forEach(row -> add(row, episode));
    }
    List<Board.Row> featured =
        table.rows().stream()
            .filter(row -> row.isAdded() || row.name().equals(rival.name()))
            .toList();
    for (Measure measure : table.rankable()) {
      Board.Row best = table.row(Standings.baselineBy(table, measure)).orElseThrow();
      for (Board.Row row : featured) {
        for (Board.Run run : row.runs()) {
          double[] values = table.values(measure, List.of(run))[0];
          pair(row, run, best, highest(each -> measure.lowerIsBetter(values[each])));
          if (measure.equals(ranked)) {
            pair(row, run, best, highest(loss(measure, run, best)));
          }
        }
      }
    }
  }

  private IntToDoubleFunction loss(Measure measure, Board.Run run, Board.Row baseline) {
    double[][] values = table.values(measure, List.of(run, baseline.runs().get(0)));
    return episode -> measure.lowerIsBetter(values[0][episode] - values[1][episode]);
  }

  /** The first episode of those in which a value is highest. */
  private int highest(IntToDoubleFunction value) {
    return IntStream.range(0, table.episodes())
        .boxed()
        .max(Comparator.comparingDouble(value::applyAsDouble))
        .orElseThrow();
  }

  private void pair(Board.Row row, Board.Run run, Board.Row baseline, int episode) {
    of(row.name(), run).add(episode);
    add(baseline, episode);
  }

  private void add(Board.Row row, int episode) {
    row.runs().forEach(run -> of(row.name(), run).add(episode));
  }

  private SortedSet<Integer> of(String name, Board.Run run) {
    return byRun.computeIfAbsent(List.of(name, run.result().policy()), unused -> new TreeSet<>());
  }
}
