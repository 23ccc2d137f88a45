package org.clustergym.internal.board;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.evaluation.MeasureSet;
import org.clustergym.internal.figure.Plot;

/** The plots that a leaderboard writes as files. They are those that its page begins with. */
final class Figures {
  private Figures() {}

  /** By file name, which begins with the number of its table. */
  static Map<String, Plot> of(Board board) {
    Map<String, Plot> plots = new TreeMap<>();
    for (int i = 0; i < board.tables().size(); i++) {
      Board.Table table = board.tables().get(i);
      List<Board.Table> swept = sweptWith(table, board);
      if (!table.rows().isEmpty()) {
        plots.put((i + 1) + "-paired.svg", paired(table));
        plots.put((i + 1) + "-tradeoff.svg", tradeOff(table));
        plots.put((i + 1) + "-curves.svg", curves(table));
      }
      if (!swept.isEmpty() && swept.get(0).equals(table)) {
        plots.put((i + 1) + "-sweep.svg", sweep(swept));
      }
    }
    plots.values().removeIf(Plot::isEmpty);
    return plots;
  }

  /** The tables of one sweep, which differ only in its setting. */
  static List<Board.Table> sweptWith(Board.Table table, Board board) {
    Function<Board.Table, List<Object>> rest =
        each -> {
          Map<String, String> settings = new HashMap<>(each.settings());
          settings.remove(each.sweep());
          return List.of(each.scenario(), each.split(), each.sweep(), each.rankedBy(), settings);
        };
    return board.tables().stream()
        .filter(other -> !table.sweep().isEmpty() && rest.apply(other).equals(rest.apply(table)))
        .toList();
  }

  private static String title(Board.Table table) {
    return table.scenario() + ", " + table.split() + " split";
  }

  private static Plot paired(Board.Table table) {
    Board.Row baseline =
        table.rows().stream()
            .filter(row -> row.name().equals(table.baseline()))
            .findFirst()
            .orElseThrow();
    Board.Row rival =
        table.rows().stream()
            .filter(row -> !row.equals(baseline))
            .min(Comparator.comparing(row -> row.kind() != Board.Kind.AGENT))
            .orElse(baseline);
    Function<Board.Row, double[]> means =
        row -> {
          List<double[]> seeds = List.of(table.values(table.measure(table.rankedBy()), row.runs()));
          return IntStream.range(0, table.episodes())
              .mapToDouble(
                  episode ->
                      seeds.stream().mapToDouble(seed -> seed[episode]).average().orElseThrow())
              .toArray();
        };
    double[] xs = means.apply(baseline);
    double[] ys = means.apply(rival);
    return new Plot(
        title(table) + ": " + table.rankedBy(),
        baseline.name(),
        rival.name(),
        List.of(
            new Plot.Series(
                "an episode",
                IntStream.range(0, xs.length).mapToObj(i -> new Plot.Point(xs[i], ys[i])).toList(),
                false)),
        true);
  }

  /** The measure that the ranked one is most likely bought with. */
  static String counterpart(Board.Table table) {
    return Stream.concat(
            table.limits().stream(),
            Stream.concat(
                Stream.of(
                    table.measures().get(0).name(),
                    Outcome.SIZE_WEIGHTED_WAIT.name(),
                    "stranded_gpu"),
                new MeasureSet(table.measures()).besideScore().stream().map(Measure::name)))
        .filter(
            name ->
                !name.equals(table.rankedBy())
                    && table.measures().stream().anyMatch(measure -> measure.name().equals(name)))
        .findFirst()
        .orElse(table.rankedBy());
  }

  private static Plot tradeOff(Board.Table table) {
    String other = counterpart(table);
    return new Plot(
        title(table),
        table.rankedBy(),
        other,
        table.rows().stream()
            .filter(row -> row.measures().values().containsKey(other))
            .map(
                row ->
                    new Plot.Series(
                        row.name(),
                        List.of(
                            new Plot.Point(
                                row.mean().value(),
                                requireNonNull(row.measures().values().get(other)))),
                        false))
            .toList(),
        false);
  }

  private static Plot curves(Board.Table table) {
    return new Plot(
        "Learning curves",
        "Million steps",
        "Score on validation",
        table.rows().stream()
            .flatMap(
                row ->
                    row.runs().stream()
                        .filter(run -> !run.curve().isEmpty())
                        .map(
                            run ->
                                new Plot.Series(
                                    row.name()
                                        + (run.trainedOn().equals(table.scenario())
                                            ? ""
                                            : ", on " + run.trainedOn()),
                                    run.curve().stream()
                                        .map(
                                            point ->
                                                new Plot.Point(
                                                    point.steps() / 1e6, point.validationScore()))
                                        .toList(),
                                    true)))
            .toList(),
        false);
  }

  /** Values that are no numbers stand in their order. */
  private static Plot sweep(List<Board.Table> tables) {
    Board.Table first = tables.get(0);
    List<String> values =
        tables.stream().map(table -> table.settings().getOrDefault(first.sweep(), "")).toList();
    boolean numbers = values.stream().allMatch(NumberUtils::isCreatable);
    Map<String, List<Plot.Point>> lines = new LinkedHashMap<>();
    for (int i = 0; i < tables.size(); i++) {
      double x = numbers ? NumberUtils.toDouble(values.get(i)) : i + 1;
      tables
          .get(i)
          .rows()
          .forEach(
              row ->
                  lines
                      .computeIfAbsent(row.name(), unused -> new ArrayList<>())
                      .add(new Plot.Point(x, row.mean().value())));
    }
    return new Plot(
        title(first),
        first.sweep() + (numbers ? "" : ", from 1: " + String.join(", ", values)),
        first.rankedBy(),
        lines.entrySet().stream()
            .map(
                line ->
                    new Plot.Series(
                        line.getKey(),
                        line.getValue().stream()
                            .sorted(Comparator.comparingDouble(Plot.Point::x))
                            .toList(),
                        true))
            .toList(),
        false);
  }
}
