package org.clustergym.internal.board;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.env.Measure;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.evaluation.MeasureSet;
import org.clustergym.internal.run.SeenData;
import org.clustergym.internal.util.Names;

/** Words and formats a leaderboard's rankings, as {@link Sheet}s. */
public final class Sheets {
  static final String RATIO = "%.3f";

  /** A column, and how a row fills it. */
  private record Field<R>(Sheet.Column column, Function<R, Sheet.Cell> cell) {
    Field(String key, String title, boolean chosen, Function<R, Sheet.Cell> cell) {
      this(new Sheet.Column(key, title, chosen), cell);
    }
  }

  private Sheets() {}

  /** Those of the tables, and then that of any pool. */
  public static List<Sheet> of(Board board) {
    return Stream.concat(
            board.tables().stream().map(Sheets::of),
            Stream.ofNullable(board.pool()).map(Sheets::of))
        .toList();
  }

  static Sheet of(Board.Table table) {
    String digits = digits(table);
    List<Field<Board.Row>> fields = new ArrayList<>();
    Function<Function<Board.Row, Sheet.Cell>, Function<Board.Row, Sheet.Cell>> paired =
        cell -> row -> row.name().equals(table.baseline()) ? Sheet.Cell.EMPTY : cell.apply(row);
    fields.add(new Field<>("rank", "rank", true, row -> rank(row.rank(), row.tied())));
    fields.add(
        new Field<>(
            "policy",
            "policy",
            true,
            row ->
                name(
                    row.name(),
                    row.kind(),
                    row.breaks(),
                    row.runs().stream().allMatch(Board.Run::unseenLog),
                    seeds(table, row, digits))));
    fields.add(new Field<>("mean", "mean (95%)", true, row -> cell(row.mean(), "%" + digits)));
    fields.add(new Field<>("iqm", "IQM (95%)", false, row -> cell(row.iqm(), "%" + digits)));
    fields.add(
        new Field<>(
            "difference",
            "against " + table.baseline() + " (95%)",
            true,
            paired.apply(row -> cell(row.difference(), "%+" + digits))));
    fields.add(
        new Field<>(
            "improvement",
            "P(better)",
            false,
            paired.apply(
                row -> cell(new Estimate(row.improvement().value(), null, null), "%.2f"))));
    List<String> beside = Measures.tradedFor(table.measures(), table.rankedBy(), table.limits());
    Measures.titles(table)
        .forEach(
            (key, title) -> {
              if (table.rows().stream()
                  .anyMatch(row -> row.measures().values().getOrDefault(key, 0.0) != 0)) {
                fields.add(
                    new Field<>(
                        key,
                        title,
                        beside.contains(key),
                        row ->
                            new Sheet.Cell(
                                measure(table, key, row), "", row.measures().values().get(key))));
              }
            });
    return sheet(title(table), fields, table.rows(), Board.Row::kind, table.absent());
  }

  static Sheet of(Pool pool) {
    List<Field<Pool.Row>> fields = new ArrayList<>();
    fields.add(new Field<>("rank", "rank", true, row -> rank(row.rank(), row.tied())));
    fields.add(
        new Field<>(
            "policy",
            "policy",
            true,
            row ->
                name(
                    row.name(),
                    row.kind(),
                    row.breaks(),
                    row.unseenLogs(),
                    row.trainingSeeds() > 1 ? row.trainingSeeds() + " seeds" : "")));
    fields.add(
        new Field<>(
            "mean",
            "pooled (95%)",
            true,
            row -> ratio(pool, row, pool.rankedBy(), Pool.Ratio::pooled)));
    if (pool.logs().size() > 1) {
      fields.add(
          new Field<>(
              "over_logs",
              "over logs (95%)",
              true,
              row -> ratio(pool, row, pool.rankedBy(), Pool.Ratio::overLogs)));
    }
    for (Pool.Log log : pool.logs()) {
      fields.add(
          new Field<>(
              log.name(),
              log.name(),
              false,
              row -> {
                Estimate ratio = row.ratio(pool.rankedBy()).logs().get(log.name());
                return cell(new Estimate(requireNonNull(ratio).value(), null, null), RATIO);
              }));
    }
    List<String> beside = Measures.tradedFor(pool.measures(), pool.rankedBy(), pool.limits());
    for (Measure measure : pool.measures()) {
      String key = measure.name();
      if (!key.equals(pool.rankedBy())
          && pool.rows().stream().anyMatch(row -> row.ratios().containsKey(key))) {
        fields.add(
            new Field<>(
                key,
                Measures.words(measure),
                beside.contains(key),
                row -> ratio(pool, row, key, Pool.Ratio::pooled)));
      }
    }
    String title =
        "Pooled over %s, %d episodes. Each figure is a ratio to %s, as a geometric mean over the logs. %s"
            .formatted(
                pool.logs().stream().map(Pool.Log::name).collect(Collectors.joining(", ")),
                pool.logs().stream().mapToInt(Pool.Log::episodes).sum(),
                pool.baseline().isEmpty() ? "the baseline" : pool.baseline(),
                goal(pool.measure(pool.rankedBy()), pool.limits()));
    return sheet(title, fields, pool.rows(), Pool.Row::kind, pool.absent());
  }

  private static <R> Sheet sheet(
      String title,
      List<Field<R>> fields,
      List<R> rows,
      Function<R, Board.Kind> kind,
      List<Board.Absence> absent) {
    return new Sheet(
        title,
        fields.stream().map(Field::column).toList(),
        rows.stream()
            .map(
                row ->
                    new Sheet.Line(
                        kind.apply(row),
                        fields.stream().map(field -> field.cell.apply(row)).toList()))
            .toList(),
        absent.stream()
            .map(each -> each.name() + " (" + each.status() + "): " + each.reason())
            .sorted()
            .toList());
  }

  /** What tells a table from those beside it, as in "Batch-v0, test, kth-sp2". */
  static String label(Board.Table table, Board board) {
    String label = label(table, key -> true);
    List<Board.Table> namesakes =
        board.tables().stream().filter(each -> label(each, key -> true).equals(label)).toList();
    return table.settings().entrySet().stream()
        .filter(
            setting ->
                !namesakes.stream().allMatch(each -> each.settings().entrySet().contains(setting)))
        .map(setting -> Sheet.plain(", " + setting))
        .collect(Collectors.joining("", label, ""));
  }

  /** The same for all the tables of its sweep. */
  static String labelOfSweep(Board.Table table) {
    return label(table, key -> !key.equals(table.sweep()));
  }

  private static String label(Board.Table table, Predicate<String> named) {
    Stream<String> settings =
        Stream.of(SeenData.TRACE, "cluster.machines", table.sweep())
            .distinct()
            .filter(named.and(table.settings()::containsKey))
            .map(key -> (key.equals(SeenData.TRACE) ? "" : key + "=") + table.settings().get(key));
    return Sheet.plain(
        Stream.concat(Stream.of(table.scenario(), table.split()), settings)
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(", ")));
  }

  private static String title(Board.Table table) {
    return "%s, %d %s episodes%s. %s%s%s %s"
        .formatted(
            table.scenario(),
            table.episodes(),
            table.split(),
            table.settings().entrySet().stream()
                .map(setting -> ", " + setting)
                .collect(Collectors.joining()),
            goal(table.measure(table.rankedBy()), table.limits()),
            independence(table),
            table.altered().stream()
                .map(change -> " The trace is altered: " + change + ".")
                .collect(Collectors.joining()),
            Gap.remark(table))
        .strip();
  }

  private static String goal(Measure measure, List<String> limits) {
    return "%s %s is better%s."
        .formatted(
            measure.higherIsBetter() ? "Higher" : "Lower",
            measure.name(),
            limits.isEmpty()
                ? ""
                : ", with " + String.join(" and ", limits) + " no worse than the baseline's");
  }

  private static String independence(Board.Table table) {
    return !table.statistics().givesIntervals()
        ? " There is too little independent data for intervals or ranks."
        : table.independentEpisodes() == table.episodes()
            ? ""
            : " They overlap, and count as %.1f.".formatted(table.independentEpisodes());
  }

  /** The end of the format of a table's means. The smaller they are, the more decimals it has. */
  static String digits(Board.Table table) {
    double size = table.row(table.baseline()).map(row -> Math.abs(row.mean().value())).orElse(0.0);
    String usual = Estimate.digits(table.measure(table.rankedBy()));
    return "," + (size >= 1000 ? ".0f" : size < 10 && usual.equals(".1f") ? ".2f" : usual);
  }

  /** A mean count, with no decimals if it is whole. */
  public static String count(double mean) {
    return (mean == Math.rint(mean) ? "%,.0f" : "%,.2f").formatted(mean);
  }

  private static Sheet.Cell rank(int rank, boolean tied) {
    return rank == 0
        ? Sheet.Cell.EMPTY
        : new Sheet.Cell((tied ? "=" : "") + rank, "", (double) rank);
  }

  private static Sheet.Cell name(
      String name, Board.Kind kind, List<String> breaks, boolean unseen, String seeds) {
    String remarks =
        Stream.of(
                breaks.isEmpty() ? "" : "breaks " + String.join(", ", breaks),
                kind.ranked() ? "" : kind.label(),
                unseen ? "never saw the log" : "",
                seeds)
            .filter(remark -> !remark.isEmpty())
            .collect(Collectors.joining("; "));
    return new Sheet.Cell(name, remarks, null);
  }

  private static String seeds(Board.Table table, Board.Row row, String digits) {
    DoubleSummaryStatistics seeds =
        Arrays.stream(table.values(table.measure(table.rankedBy()), row.runs()))
            .mapToDouble(run -> Arrays.stream(run).average().orElseThrow())
            .summaryStatistics();
    return seeds.getCount() > 1
        ? ("%d seeds: %" + digits + " to %" + digits)
            .formatted(seeds.getCount(), seeds.getMin(), seeds.getMax())
        : "";
  }

  static Sheet.Cell cell(Estimate estimate, String number) {
    return new Sheet.Cell(
        number.formatted(estimate.value()),
        estimate.low() == null
            ? ""
            : (number + " to " + number).formatted(estimate.low(), estimate.high()),
        estimate.value());
  }

  private static Sheet.Cell ratio(
      Pool pool, Pool.Row row, String measure, Function<Pool.Ratio, Estimate> part) {
    Pool.Ratio ratio = row.ratios().get(measure);
    return ratio == null
        ? Sheet.Cell.EMPTY
        : cell(
            row.name().equals(pool.baseline()) ? new Estimate(1, null, null) : part.apply(ratio),
            RATIO);
  }

  static String measure(Board.Table table, String key, Board.Row row) {
    Double value = row.measures().values().get(key);
    if (value == null) {
      return "";
    }
    boolean share =
        table.measures().stream()
            .anyMatch(each -> each.name().equals(key) && each.unit().equals("share"));
    return share
        ? "%.1f%%".formatted(100 * value)
        : (value == Math.rint(value) || Math.abs(value) >= 100
                ? "%,.0f"
                : Math.abs(value) < 1 ? "%.3f" : "%.1f")
            .formatted(value);
  }

  /** Refuses a key of {@code --columns} that none of a suite's rankings can have. */
  public static void requireColumns(List<String> keys, Suite suite) {
    Set<String> known =
        new TreeSet<>(
            List.of(
                Sheet.ALL,
                "rank",
                "policy",
                "mean",
                "iqm",
                "difference",
                "improvement",
                Gap.CLOSED,
                Measures.DECISION_TIME));
    for (Suite.Table table : suite.tables()) {
      MeasureSet measures = table.goal().measures();
      known.add(measures.score().name());
      measures.besideScore().forEach(measure -> known.add(measure.name()));
    }
    if (suite.pooled()) {
      known.add("over_logs");
      Pooling.logsOf(suite).forEach(log -> known.add(log.name()));
    }
    for (String key : keys) {
      if (!known.contains(key)) {
        throw Names.unknown("column", key, known);
      }
    }
  }
}
