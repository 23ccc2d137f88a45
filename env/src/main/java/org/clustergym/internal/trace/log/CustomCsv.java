package org.clustergym.internal.trace.log;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.NumberStyle;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.io.Times;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.Extent;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.util.Progress;
import org.clustergym.trace.TaskTable;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;

/**
 * A user's own folder, with machines.csv and tasks.csv. The tasks are read twice: for what they ask
 * for and how finely, and then into the store.
 */
public final class CustomCsv implements TraceFormat {
  private static final int ID = 0;
  private static final int SUBMIT = 1;
  private static final int DURATION = 2;
  private static final int PRIORITY = 3;
  private static final int JOB = 4;
  private static final CsvColumns TASKS =
      CsvColumns.named("id", "submit", "duration", "priority", "job")
          .requiring(3)
          .andOthers()
          .dataWhereFilled("submit");

  @Override
  public List<String> flags() {
    return ImportOptions.ALL_FLAGS;
  }

  @Override
  public String name() {
    return "csv";
  }

  @Override
  public void read(Path folder, TraceSink sink) {
    Progress progress = sink.progress();
    Path file = PartFiles.csv(folder, "tasks");
    AttributeReader attributes = new AttributeReader(sink);
    MachinesFile machines =
        PartFiles.optionalCsv(folder, "machines")
            .map(found -> new MachinesFile(found, sink))
            .orElseThrow(() -> noCluster(file, sink.options(), attributes));
    Survey survey = new Survey(machines, attributes);
    forEach(file, sink.options(), survey::add, reason -> {}, "Checking tasks", progress);
    if (survey.names.isEmpty()) {
      return;
    }
    attributes.begin(file, survey.names, machines);
    machines.requireColumns(file, attributes.others(survey.columns.asked()));
    CustomCluster cluster =
        machines.cluster(survey.resources, survey.extents, (name, text) -> Quantities.amount(text));

    TaskTable table = new TaskTable(file, cluster, machines.details(), sink);
    int start =
        Stream.of("start", "start_time", "started_at")
            .mapToInt(name -> MachinesFile.indexOf(name, survey.names))
            .max()
            .orElseThrow();
    LogClock clock = new LogClock(sink.options(), CsvRow.CORRECT_IT);
    LogClock starts = new LogClock(sink.options(), CsvRow.CORRECT_IT);
    SumRows sums = new SumRows();
    long[] request = new long[survey.positions.length];
    Consumer<CsvRow> store =
        row -> {
          if (sums.isSum(row)) {
            sink.skipped("total_row");
            return;
          }
          table.claimId(row.required(ID), row.line());
          for (int i = 0; i < request.length; i++) {
            request[i] = cluster.amount(i, row.value(survey.positions[i], Quantities::amount));
          }
          long submit = clock.moment(row, SUBMIT);
          long duration = row.value(DURATION, Times::duration);
          long priority = row.has(PRIORITY) ? row.signedInteger(PRIORITY, 1L << 53) : 0;
          sums.add(submit, duration);
          long[] detail = TaskDetail.of(row.text(ID));
          detail[TaskDetail.RECORDED_WAIT] =
              start < 0 ? Table.BLANK : starts.waitUntil(row, start, submit);
          table.add(submit, duration, priority, row.text(JOB), request, detail);
          attributes.addTask(row, submit);
        };
    forEach(file, sink.options(), store, sink::skipped, "Reading tasks", progress);
    clock.requireNoDoubt(file);
    table.finish("Give each task its own, or remove one");
  }

  private static void forEach(
      Path file,
      ImportOptions options,
      Consumer<CsvRow> rows,
      Consumer<String> skipped,
      String stage,
      Progress progress) {
    CsvFile.read(
        file,
        TASKS.renaming(options::renamed),
        rows.andThen(
            row -> {
              if (row.line() % 4096 == 0) {
                progress.update(stage, row.line(), -1);
              }
            }),
        skipped);
  }

  private static InputException noCluster(
      Path file, ImportOptions options, AttributeReader attributes) {
    CsvColumns columns = TASKS.renaming(options::renamed);
    ColumnSurvey survey = new ColumnSurvey(JOB + 1);
    CsvFile.read(file, columns, survey::add, reason -> {});
    Map<String, BigDecimal> largest = new LinkedHashMap<>();
    List<String> asked = attributes.others(survey.asked());
    CsvFile.read(
        file,
        columns,
        row ->
            asked.stream()
                .filter(name -> NumberStyle.isNumber(row.text(row.column(name))))
                .forEach(
                    name ->
                        largest.merge(
                            name,
                            row.value(row.column(name), Quantities::amount),
                            BigDecimal::max)),
        reason -> {});
    return MachinesFile.absent(file, largest, 1);
  }

  /** The resources are the columns that both files have, so they are known at the first task. */
  private static final class Survey {
    final ColumnSurvey columns = new ColumnSurvey(JOB + 1);
    List<String> names = List.of();
    List<String> resources = List.of();
    List<Extent> extents = List.of();
    int[] positions = {};
    private final MachinesFile machines;
    private final AttributeReader attributes;

    Survey(MachinesFile machines, AttributeReader attributes) {
      this.attributes = attributes;
      this.machines = machines;
    }

    void add(CsvRow row) {
      if (names.isEmpty()) {
        names = row.columns();
        resources =
            machines.resourcesAmong(attributes.others(names.subList(JOB + 1, names.size())));
        extents = resources.stream().map(name -> new Extent()).toList();
        positions =
            resources.stream().mapToInt(name -> MachinesFile.indexOf(name, names)).toArray();
      }
      columns.add(row);
      // A row of sums may have blanks. A task's are refused when it is stored.
      for (int i = 0; i < positions.length; i++) {
        if (!row.isNamedTotal() || NumberStyle.isNumber(row.text(positions[i]))) {
          extents.get(i).add(row.value(positions[i], Quantities::amount));
        }
      }
    }
  }
}
