package org.clustergym.internal.trace.staging;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.io.Times;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.log.ColumnSurvey;
import org.clustergym.internal.trace.log.LogClock;
import org.clustergym.internal.trace.log.MachinesFile;
import org.clustergym.internal.trace.log.SumRows;
import org.clustergym.internal.util.Names;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;

/** A folder with links.csv, files.csv and jobs.csv. */
public final class StagingCsv implements TraceFormat {
  private static final int MAX_ROWS = 2_000_000;
  private static final CsvColumns LINKS =
      CsvColumns.named("id", "kind", "bandwidth", "cpu", "memory", "cache")
          .requiring(3)
          .dataWhereFilled("kind");
  private static final CsvColumns FILES =
      CsvColumns.named("id", "size", "source").dataWhereFilled("source");
  private static final CsvColumns JOBS =
      CsvColumns.named(
              "id",
              "submit",
              "duration",
              "cpu",
              "inputs",
              "memory",
              "output_size",
              "output_to",
              "due")
          .requiring(5)
          .dataWhereFilled("submit");

  private enum Kind {
    NODE,
    SOURCE
  }

  @Override
  public List<String> flags() {
    return ImportOptions.NAME_AND_TIME_FLAGS;
  }

  @Override
  public String name() {
    return "staging";
  }

  @Override
  public void read(Path folder, TraceSink sink) {

    ImportOptions options = sink.options();
    StagingTrace trace =
        new StagingTrace(
            new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Ids nodes = new Ids("node");
    Ids sources = new Ids("source");
    Ids files = new Ids("file");
    Ids jobs = new Ids("job");
    Path linksFile = PartFiles.csv(folder, "links");
    ColumnSurvey offered = new ColumnSurvey(LINKS.names().size());
    CsvFile.read(
        linksFile,
        LINKS.andOthers().renaming(options::renamed),
        row -> {
          offered.add(row);
          long bandwidth =
              row.value(row.column("bandwidth"), text -> whole(text.replaceFirst("/s$", ""), 1, 1));
          if (row.choice(row.column("kind"), Kind.class) == Kind.SOURCE) {
            sources.add(row);
            trace.sources().add(new StagingTrace.Source(bandwidth));
          } else {
            nodes.add(row);
            trace
                .nodes()
                .add(
                    new StagingTrace.Node(
                        amount(row, "cpu", 1000),
                        row.has(row.column("memory")) ? amount(row, "memory", 1) : 0,
                        amount(row, "cache", 1),
                        bandwidth));
          }
        },
        sink::skipped);
    CsvFile.read(
        PartFiles.csv(folder, "files"),
        FILES.renaming(options::renamed),
        row -> {
          files.add(row);
          trace
              .files()
              .add(
                  new StagingTrace.DataFile(
                      amount(row, "size", 1), row.parsed(row.column("source"), sources::find)));
        },
        sink::skipped);
    LogClock clock = new LogClock(options, CsvRow.CORRECT_IT);
    SumRows sums = new SumRows();
    ColumnSurvey others = new ColumnSurvey(JOBS.names().size());
    Path jobsFile = PartFiles.csv(folder, "jobs");
    CsvFile.read(
        jobsFile,
        JOBS.andOthers().renaming(options::renamed),
        row -> {
          if (sums.isSum(row)) {
            sink.skipped("total_row");
            return;
          }
          jobs.add(row);
          others.add(row);
          StagingTrace.Job job = job(row, clock, trace, files, sources);
          sums.add(job.submitMicros(), job.durationMicros());
          trace.jobs().add(job);
        },
        sink::skipped);
    clock.requireNoDoubt(jobsFile);
    if (trace.nodes().isEmpty() || trace.sources().isEmpty() || trace.jobs().isEmpty()) {
      throw new InputException(
          folder + " needs a node and a source in links.csv, and a job in jobs.csv. Add them");
    }
    if (!others.asked().isEmpty()) {
      throw new InputException(
          "%s:1: jobs ask for %s, and nodes have only cpu and memory. %s"
              .formatted(
                  jobsFile,
                  String.join(", ", others.asked()),
                  ImportOptions.waysToMatch(others.asked(), List.of("cpu", "memory"))));
    }
    if (trace.jobs().stream().anyMatch(job -> job.memoryBytes() > 0)
        && trace.nodes().stream().allMatch(node -> node.memoryBytes() == 0)) {
      throw MachinesFile.lacking(jobsFile, linksFile, List.of("memory"), offered.amounts());
    }
    trace.jobs().sort(Comparator.comparingLong(StagingTrace.Job::submitMicros));
    sink.document(
        trace,
        Map.of(
            StagingTrace.ROWS,
            (long) trace.jobs().size(),
            "staging_files",
            (long) trace.files().size(),
            "staging_links",
            (long) trace.nodes().size() + trace.sources().size()));
  }

  private static StagingTrace.Job job(
      CsvRow row, LogClock clock, StagingTrace trace, Ids files, Ids sources) {
    int column = row.column("inputs");
    List<Integer> inputs =
        row.text(column).isEmpty() ? List.of() : row.parsed(column, files::findAll);
    long submit = clock.moment(row, row.column("submit"));
    long due = isBlank(row, "due") ? Table.NEVER : clock.moment(row, row.column("due"));
    if (due < submit) {
      throw row.error(
          "due is before submit. Give the moment at which the job is due, not the time allowed");
    }
    return new StagingTrace.Job(
        submit,
        row.value(row.column("duration"), Times::duration),
        request(row, "cpu", 1000),
        row.has(row.column("memory")) ? request(row, "memory", 1) : 0,
        inputs,
        isBlank(row, "output_size") && isBlank(row, "output_to")
            ? 0
            : amount(row, "output_size", 1),
        !isBlank(row, "output_to")
            ? row.parsed(row.column("output_to"), sources::find)
            : inputs.isEmpty() ? 0 : trace.files().get(inputs.get(0)).source(),
        due);
  }

  private static boolean isBlank(CsvRow row, String column) {
    return row.text(row.column(column)).isEmpty();
  }

  /** Rounded down, though not to nothing, so that ten jobs of 0.1Gi fit in 1Gi. */
  private static long request(CsvRow row, String column, long perUnit) {
    long roundedUp = amount(row, column, perUnit);
    BigDecimal exact =
        row.value(row.column(column), Quantities::amount).multiply(BigDecimal.valueOf(perUnit));
    return Math.max(Math.min(1, roundedUp), exact.longValue());
  }

  private static long amount(CsvRow row, String column, long perUnit) {
    return row.value(row.column(column), text -> whole(text, perUnit, 0));
  }

  private static long whole(String text, long perUnit, long least) {
    BigDecimal amount =
        Quantities.amount(text).multiply(BigDecimal.valueOf(perUnit)).setScale(0, RoundingMode.UP);
    if (amount.compareTo(BigDecimal.valueOf(least)) < 0
        || amount.compareTo(BigDecimal.valueOf(StagingTrace.MAX_AMOUNT)) > 0) {
      throw new InputException(
          "'" + text + "' must be from " + least + " to " + StagingTrace.MAX_AMOUNT / perUnit);
    }
    return amount.longValueExact();
  }

  /** Numbers the ids of one kind, in order. */
  private record Ids(String kind, Map<String, Integer> numbers) {
    Ids(String kind) {
      this(kind, new HashMap<>());
    }

    void add(CsvRow row) {
      if (numbers.putIfAbsent(row.required(0), numbers.size()) != null) {
        throw row.error("the " + kind + " " + row.text(0) + " is listed twice. Keep one");
      }
      if (numbers.size() > MAX_ROWS) {
        throw row.error("there are over " + MAX_ROWS + " rows. Import a part of them");
      }
    }

    int find(String id) {
      Integer number = numbers.get(id);
      if (number == null) {
        throw Names.unknown(kind, id, numbers.keySet().stream().sorted().limit(1000).toList());
      }
      return number;
    }

    List<Integer> findAll(String ids) {
      return numbers.containsKey(ids)
          ? List.of(find(ids))
          : Arrays.stream(StringUtils.split(ids, " ,;|")).map(this::find).distinct().toList();
    }
  }
}
