package org.clustergym.internal.board;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.clustergym.env.Measure;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.evaluation.Statistics;
import org.clustergym.internal.io.CsvWriter;

/** A leaderboard as rows of text: for a terminal, Markdown and CSV. Names stay text in each. */
public final class Sheets {

  private static final List<String> ESTIMATES = List.of("mean", "iqm", "difference", "improvement");

  private Sheets() {}

  public static String title(Board.Table table) {
    String settings =
        table.settings().entrySet().stream()
            .map(setting -> ", " + setting)
            .collect(Collectors.joining());
    return plain(
        "%s, %d %s episodes%s. %s %s is better%s.%s%s %s"
            .formatted(
                table.scenario(),
                table.episodes(),
                table.split(),
                settings,
                table.higherIsBetter() ? "Higher" : "Lower",
                table.rankedBy(),
                table.limits().isEmpty()
                    ? ""
                    : ", with "
                        + String.join(" and ", table.limits())
                        + " no worse than the baseline's",
                independence(table),
                table.altered().stream()
                    .map(change -> " The trace is altered: " + change + ".")
                    .collect(Collectors.joining()),
                Gap.remark(table))
            .strip());
  }

  private static String independence(Board.Table table) {
    Statistics statistics = new Statistics(table.episodes(), table.independentEpisodes());
    return !statistics.givesIntervals()
        ? " There is too little independent data for intervals or ranks."
        : table.independentEpisodes() == table.episodes()
            ? ""
            : " They overlap, and count as %.1f.".formatted(table.independentEpisodes());
  }

  /** A mean count, with no decimals if it is whole. */
  public static String count(double mean) {
    return (mean == Math.rint(mean) ? "%,.0f" : "%,.2f").formatted(mean);
  }

  /** The header, then a row for each entry. */
  public static List<List<String>> cells(Board.Table table) {
    Map<String, String> titles = Measures.titles(table);
    List<String> shown =
        titles.keySet().stream()
            .filter(
                key ->
                    table.rows().stream()
                        .anyMatch(row -> row.measures().values().getOrDefault(key, 0.0) != 0))
            .toList();
    List<List<String>> cells = new ArrayList<>();
    cells.add(
        Stream.concat(
                Stream.of(
                    "rank",
                    "policy",
                    "mean (95%)",
                    "IQM (95%)",
                    "against " + plain(table.baseline()) + " (95%)",
                    "P(better)"),
                shown.stream().map(key -> plain(requireNonNull(titles.get(key)))))
            .toList());
    String digits = Estimate.digits(table.measure(table.rankedBy()));
    for (Board.Row row : table.rows()) {
      boolean baseline = row.name().equals(table.baseline());
      cells.add(
          Stream.concat(
                  Stream.of(
                      row.rank() == 0 ? "" : (row.tied() ? "=" : "") + row.rank(),
                      plain(row.name()) + remark(table, row, digits),
                      row.mean().format("%" + digits),
                      row.iqm().format("%" + digits),
                      baseline ? "" : row.difference().format("%+" + digits),
                      baseline ? "" : "%.2f".formatted(row.improvement().value())),
                  shown.stream().map(key -> measure(table, key, row)))
              .toList());
    }
    return cells;
  }

  /** A line for each entry that has no score. */
  public static List<String> absences(Board.Table table) {
    return table.absent().stream()
        .map(absence -> plain(absence.name() + " (" + absence.status() + "): " + absence.reason()))
        .toList();
  }

  private static String remark(Board.Table table, Board.Row row, String digits) {
    DoubleSummaryStatistics seeds =
        row.runs().stream()
            .mapToDouble(run -> Arrays.stream(table.values(run)).average().orElseThrow())
            .summaryStatistics();
    return (row.breaks().isEmpty() ? "" : " (breaks " + String.join(", ", row.breaks()) + ")")
        + (row.kind().ranked() ? "" : " (" + lowerCase(row.kind()) + ")")
        + (row.runs().size() > 1
            ? (" (%d seeds: %" + digits + " to %" + digits + ")")
                .formatted(seeds.getCount(), seeds.getMin(), seeds.getMax())
            : "");
  }

  private static String lowerCase(Board.Kind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  private static String measure(Board.Table table, String key, Board.Row row) {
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
                ? "%.0f"
                : Math.abs(value) < 1 ? "%.3f" : "%.1f")
            .formatted(value);
  }

  /** Control characters would steer a terminal, or break a row. */
  private static String plain(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cf}]+", " ");
  }

  static String markdown(Board board) {
    StringBuilder text =
        new StringBuilder("# ClusterGym leaderboard: " + escaped(plain(board.suite())) + "\n");
    board.tables().forEach(table -> text.append('\n').append(markdown(table)));
    return text.toString();
  }

  static String markdown(Board.Table table) {
    List<String> lines =
        new ArrayList<>(
            cells(table).stream()
                .map(
                    row ->
                        row.stream()
                            .map(Sheets::escaped)
                            .collect(Collectors.joining(" | ", "| ", " |\n")))
                .toList());
    lines.add(1, "|--:|---|" + "--:|".repeat(cells(table).get(0).size() - 2) + "\n");
    absences(table).forEach(line -> lines.add("\n- " + escaped(line) + "\n"));
    return "## " + escaped(title(table)) + "\n\n" + String.join("", lines);
  }

  private static String escaped(String text) {
    return text.replaceAll("[\\\\`*_\\[\\]|~$]", "\\\\$0")
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;");
  }

  static String csv(Board board) {
    // After the fixed columns, so that those keep their places.
    List<String> more =
        Stream.concat(
                board.tables().stream()
                    .flatMap(table -> table.measures().stream().map(Measure::name)),
                Stream.of(Gap.CLOSED))
            .filter(key -> !Measures.KEYS.contains(key))
            .distinct()
            .toList();
    List<String> header =
        Stream.of(
                Stream.of(
                    "scenario",
                    "split",
                    "seed",
                    "episodes",
                    "policy",
                    "status",
                    "reason",
                    "kind",
                    "rank",
                    "tied",
                    "training_seeds",
                    "illegal_actions",
                    "baseline"),
                ESTIMATES.stream().flatMap(name -> Stream.of(name, name + "_low", name + "_high")),
                Measures.KEYS.stream(),
                Stream.of(
                    "trace_fingerprint",
                    "command",
                    "independent_episodes",
                    "ranked_by",
                    "settings"),
                more.stream())
            .flatMap(names -> names)
            .toList();
    List<List<?>> rows = new ArrayList<>();
    for (Board.Table table : board.tables()) {
      List<Object> start = List.of(table.scenario(), table.split(), table.seed(), table.episodes());
      for (Board.Row row : table.rows()) {
        List<Object> cells = new ArrayList<>(start);
        Collections.addAll(
            cells,
            CsvWriter.inert(row.name()),
            "ok",
            "",
            lowerCase(row.kind()),
            row.rank() == 0 ? "" : row.rank(),
            row.tied(),
            row.runs().size(),
            row.illegalActions(),
            CsvWriter.inert(table.baseline()));
        Stream.of(row.mean(), row.iqm(), row.difference(), row.improvement())
            .forEach(
                estimate ->
                    Collections.addAll(cells, estimate.value(), estimate.low(), estimate.high()));
        Measures.KEYS.forEach(
            key -> cells.add(Objects.toString(row.measures().values().get(key), "")));
        Collections.addAll(
            cells,
            table.traceFingerprint(),
            CsvWriter.inert(
                row.runs().stream()
                    .map(run -> run.result().command())
                    .collect(Collectors.joining("; "))),
            table.independentEpisodes(),
            table.rankedBy(),
            CsvWriter.inert(
                table.settings().entrySet().stream()
                    .map(Object::toString)
                    .collect(Collectors.joining(" "))));
        more.forEach(key -> cells.add(Objects.toString(row.measures().values().get(key), "")));
        rows.add(cells);
      }
      for (Board.Absence absence : table.absent()) {
        List<Object> cells = new ArrayList<>(start);
        Collections.addAll(
            cells,
            CsvWriter.inert(absence.name()),
            absence.status(),
            CsvWriter.inert(absence.reason()));
        cells.addAll(Collections.nCopies(header.size() - cells.size(), ""));
        rows.add(cells);
      }
    }
    rows.add(0, header);
    StringWriter text = new StringWriter();
    try (CSVPrinter out = CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get().print(text)) {
      out.printRecords(rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
