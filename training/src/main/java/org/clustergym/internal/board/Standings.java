package org.clustergym.internal.board;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Measure;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.evaluation.Statistics;

/** Ranks a table's entries by one measure. */
final class Standings {
  private final Board.Table table;
  private final Measure measure;
  private final Statistics statistics;
  private final List<Board.Absence> absent;

  /** Those that can be ranked first, and the best first. */
  private final List<Entry> sorted;

  record Entry(String name, Board.Kind kind, Measures measures, List<Board.Run> runs) {}

  /** The table gives the episodes and the limits. Its own rows play no part. */
  Standings(Board.Table table, Measure measure, List<Entry> entries) {
    this.table = table;
    this.measure = measure;
    statistics = table.statistics();
    absent = new ArrayList<>(table.absent());
    entries.stream()
        .filter(entry -> Double.isNaN(cost(measure, entry)))
        .forEach(entry -> absent.add(Board.Absence.lacking(entry.name, measure)));
    sorted =
        entries.stream()
            .filter(entry -> !Double.isNaN(cost(measure, entry)))
            .sorted(
                Comparator.comparing((Entry entry) -> !entry.kind.ranked())
                    .thenComparingDouble(entry -> cost(measure, entry)))
            .toList();
  }

  /** The table as {@code --rank-by} would make it, but with differences only in that measure. */
  static Board.Table by(Board.Table table, Measure measure) {
    return measure.name().equals(table.rankedBy()) ? table : of(table, measure).rank(List.of());
  }

  /** The name of that table's baseline. */
  static String baselineBy(Board.Table table, Measure measure) {
    return of(table, measure).baseline().name;
  }

  private static Standings of(Board.Table table, Measure measure) {
    return new Standings(
        table,
        measure,
        table.rows().stream()
            .map(
                row ->
                    new Entry(
                        row.name(), row.kind(), row.measures().without(Gap.CLOSED), row.runs()))
            .toList());
  }

  /** The best heuristic, or the best entry where there is none. There must be an entry. */
  private Entry baseline() {
    return sorted.stream()
        .filter(entry -> entry.kind == Board.Kind.HEURISTIC)
        .findFirst()
        .orElse(sorted.get(0));
  }

  /** Each row has its difference from the baseline in each of these measures too. */
  Board.Table rank(List<Measure> compared) {
    if (sorted.isEmpty()) {
      return table.with(measure, "", List.of(), absent);
    }
    List<Entry> order =
        sorted.stream()
            .sorted(
                Comparator.comparing((Entry entry) -> !entry.kind.ranked())
                    .thenComparing(entry -> !breaks(entry).isEmpty()))
            .toList();
    Ranks ranks =
        Ranks.of(
            order,
            entry -> entry.kind.ranked() && breaks(entry).isEmpty() && statistics.givesIntervals(),
            (entry, leader) -> difference(measure, entry, leader).excludesZero());
    List<Board.Row> rows =
        IntStream.range(0, order.size())
            .parallel()
            .mapToObj(i -> row(order.get(i), ranks.rank(i), ranks.tied(i), compared))
            .toList();
    return table.with(measure, baseline().name, Gap.addedTo(rows, baseline().name), absent);
  }

  private double cost(Measure of, Entry entry) {
    return of.lowerIsBetter(Statistics.meanOf(table.values(of, entry.runs)));
  }

  private List<String> breaks(Entry entry) {
    return table.limits().stream()
        .map(table::measure)
        .filter(limit -> entry.kind.ranked() && !(cost(limit, entry) <= cost(limit, baseline())))
        .map(Measure::name)
        .toList();
  }

  private Board.Row row(Entry entry, int rank, boolean tied, List<Measure> compared) {
    Entry baseline = baseline();
    double[][] own = table.values(measure, entry.runs);
    double[][] other = table.values(measure, baseline.runs);
    Range range = Range.of(measure, own);
    Map<String, Estimate> differences = new LinkedHashMap<>();
    for (Measure each : compared) {
      if (!Double.isNaN(cost(each, entry) + cost(each, baseline))) {
        differences.put(each.name(), difference(each, entry, baseline));
      }
    }
    return new Board.Row(
        rank,
        tied,
        entry.name,
        entry.kind,
        statistics.mean(own).within(range.least, range.most),
        statistics.interquartileMean(own).within(range.least, range.most),
        difference(measure, entry, baseline),
        measure.higherIsBetter()
            ? statistics.chanceOfHigher(own, other)
            : statistics.chanceOfHigher(other, own),
        0,
        entry.measures,
        differences,
        breaks(entry),
        entry.runs);
  }

  private Estimate difference(Measure of, Entry entry, Entry from) {
    double[][] own = table.values(of, entry.runs);
    double[][] other = table.values(of, from.runs);
    Range range = Range.of(of, own, other);
    return statistics
        .difference(own, other)
        .within(range.least - range.most, range.most - range.least);
  }

  /** The values that a measure can have. An end that some episode passes is no end. */
  private record Range(double least, double most) {
    static Range of(Measure measure, double[][]... values) {
      DoubleSummaryStatistics seen =
          Stream.of(values)
              .flatMap(Arrays::stream)
              .flatMapToDouble(Arrays::stream)
              .summaryStatistics();
      double rounding = 1e-9;
      return new Range(
          seen.getMin() < measure.least() - rounding
              ? Double.NEGATIVE_INFINITY
              : Math.min(seen.getMin(), measure.least()),
          seen.getMax() > measure.most() + rounding
              ? Double.POSITIVE_INFINITY
              : Math.max(seen.getMax(), measure.most()));
    }
  }
}
