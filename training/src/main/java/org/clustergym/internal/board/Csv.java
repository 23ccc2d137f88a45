package org.clustergym.internal.board;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.clustergym.env.Measure;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.io.CsvWriter;

/** A leaderboard's CSV files. Names stay text in a spreadsheet. */
final class Csv {
  static final String POOL_HEADER =
      "policy,kind,rank,tied,training_seeds,unseen_logs,baseline,measure,log,ratio,ratio_low,ratio_high,over_logs_low,over_logs_high";

  private static final List<String> ESTIMATES = List.of("mean", "iqm", "difference", "improvement");

  private Csv() {}

  static String of(Board board) {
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
            row.kind().label(),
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
    return text(rows);
  }

  /** A row for each entry and measure over all logs, with an empty log, and then for each log. */
  static String of(Pool pool) {
    List<List<?>> rows = new ArrayList<>(List.of(List.of(POOL_HEADER.split(",", -1))));
    for (Pool.Row row : pool.rows()) {
      row.ratios()
          .forEach(
              (measure, ratio) -> {
                Map<String, Estimate> estimates = new LinkedHashMap<>(Map.of("", ratio.pooled()));
                estimates.putAll(ratio.logs());
                estimates.forEach(
                    (log, estimate) ->
                        rows.add(
                            Arrays.asList(
                                CsvWriter.inert(row.name()),
                                row.kind().label(),
                                row.rank() == 0 ? "" : row.rank(),
                                row.tied(),
                                row.trainingSeeds(),
                                row.unseenLogs(),
                                CsvWriter.inert(pool.baseline()),
                                CsvWriter.inert(measure),
                                CsvWriter.inert(log),
                                estimate.value(),
                                estimate.low(),
                                estimate.high(),
                                log.isEmpty() ? ratio.overLogs().low() : null,
                                log.isEmpty() ? ratio.overLogs().high() : null)));
              });
    }
    return text(rows);
  }

  private static String text(List<List<?>> rows) {
    StringWriter text = new StringWriter();
    try (CSVPrinter out = CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get().print(text)) {
      out.printRecords(rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
