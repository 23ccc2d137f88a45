package org.clustergym.internal.trace.dag;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;

/** Jobs as graphs of stages: two CSV files, or the folder of Decima's authors. */
public final class TpchFormat implements TraceFormat {
  private static final int MAX_STAGES = 10_000;
  private static final int MAX_TASKS = 10_000_000;
  static final int MAX_MS = 1_000_000_000;

  private static final Pattern RESPELLED =
      Pattern.compile("\\d+(\\.\\d+|(\\.\\d+)?[eE][-+]\\d\\d?)");
  private static final CsvColumns STAGES =
      CsvColumns.named("size_gb", "query", "stage", "tasks", "mean_task_ms", "parents");
  private static final CsvColumns DURATIONS =
      CsvColumns.named("size_gb", "query", "stage", "level", "pool", "durations_ms");

  private enum Pool {
    FRESH,
    FIRST,
    REST
  }

  @Override
  public String name() {
    return "tpch";
  }

  @Override
  public void read(Path path, TraceSink sink) {
    Path folder =
        Files.isRegularFile(path) ? requireNonNull(path.toAbsolutePath().getParent()) : path;
    Optional<Path> stages = PartFiles.optionalCsv(folder, "(.*[-_ ])?stages");
    List<DagCatalog.Query> queries =
        stages.isPresent()
            ? readCsv(stages.get(), PartFiles.optionalCsv(folder, "(.*[-_ ])?durations"), sink)
            : Originals.read(folder);
    if (queries.isEmpty()) {
      throw new InputException(
          folder
              + " has no jobs. Give the folder that holds tpch-stages.csv, or the authors' folders 2g to 100g");
    }
    for (DagCatalog.Query query : queries) {
      try {
        var unused = query.parentsFirst();
      } catch (InputException e) {
        throw new InputException(stages.orElse(folder) + ": " + e.getMessage(), e);
      }
    }
    Comparator<String> byNumber =
        Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());
    sink.document(
        new DagCatalog(
            queries.stream()
                .sorted(
                    Comparator.comparing(DagCatalog.Query::sizeGb, byNumber)
                        .thenComparing(DagCatalog.Query::query, byNumber))
                .toList()),
        Map.of(DagCatalog.ROWS, queries.stream().mapToLong(query -> query.stages().size()).sum()));
  }

  /** The size and query in a row, however a spreadsheet has written their numbers. */
  public static List<String> key(CsvRow row, int sizeColumn, int queryColumn) {
    return List.of(
        row.value(sizeColumn, TpchFormat::label), row.value(queryColumn, TpchFormat::label));
  }

  private static String label(String text) {
    return RESPELLED.matcher(text).matches()
        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
        : text.toLowerCase(Locale.ROOT);
  }

  private static List<DagCatalog.Query> readCsv(
      Path stagesFile, Optional<Path> durationsFile, TraceSink sink) {
    Map<List<String>, NavigableMap<Integer, DagCatalog.Stage>> jobs = new LinkedHashMap<>();
    CsvFile.read(
        stagesFile,
        STAGES,
        row -> {
          DagCatalog.Stage stage =
              new DagCatalog.Stage(
                  (int) row.integer(3, MAX_TASKS),
                  row.millionths(4, MAX_MS) / 1e6,
                  numbers(row, 5, MAX_MS).distinct().sorted().boxed().toList(),
                  new TreeMap<>());
          if (jobs.computeIfAbsent(key(row, 0, 1), unused -> new TreeMap<>())
                  .put((int) row.integer(2, MAX_STAGES), stage)
              != null) {
            throw row.error(
                "stage %s of query %s at size %s is listed twice. Keep one"
                    .formatted(row.text(2), row.text(1), row.text(0)));
          }
        },
        sink::skipped);
    durationsFile.ifPresent(
        file -> CsvFile.read(file, DURATIONS, row -> addDurations(row, jobs), sink::skipped));
    return jobs.entrySet().stream()
        .map(
            job -> {
              DagCatalog.Query query =
                  new DagCatalog.Query(
                      job.getKey().get(0),
                      job.getKey().get(1),
                      List.copyOf(job.getValue().values()));
              if (job.getValue().lastKey() >= job.getValue().size()) {
                throw new InputException(
                    "%s: %s lacks stage %d. Number a job's stages from 0, with no gap"
                        .formatted(
                            stagesFile,
                            query.title(),
                            IntStream.iterate(0, i -> i + 1)
                                .filter(i -> !job.getValue().containsKey(i))
                                .findFirst()
                                .orElseThrow()));
              }
              return query;
            })
        .toList();
  }

  private static void addDurations(
      CsvRow row, Map<List<String>, NavigableMap<Integer, DagCatalog.Stage>> jobs) {
    DagCatalog.Stage stage =
        jobs.getOrDefault(key(row, 0, 1), new TreeMap<>()).get((int) row.integer(2, MAX_STAGES));
    if (stage == null) {
      throw row.error(
          "query %s at size %s has no stage %s in the file of stages. Add it there, or remove this row"
              .formatted(row.text(1), row.text(0), row.text(2)));
    }
    int level = (int) row.integer(3, MAX_TASKS);
    Pool pool = row.choice(4, Pool.class);
    DagCatalog.Durations old = stage.levels().getOrDefault(level, DagCatalog.Durations.NONE);
    int[][] pools = {old.fresh(), old.first(), old.rest()};
    int which = List.of(Pool.values()).indexOf(pool);
    pools[which] =
        IntStream.concat(Arrays.stream(pools[which]), numbers(row, 5, MAX_MS)).sorted().toArray();
    stage.levels().put(level, new DagCatalog.Durations(pools[0], pools[1], pools[2]));
  }

  private static IntStream numbers(CsvRow row, int column, int most) {
    if (row.text(column).contains(",")) {
      throw row.error(
          row.columns().get(column)
              + " has a comma, which could be a decimal mark or part two numbers. Write whole numbers with spaces between");
    }
    return Stream.of(StringUtils.split(row.text(column), " ;|"))
        .mapToInt(each -> (int) row.integer(column, each, most));
  }
}
