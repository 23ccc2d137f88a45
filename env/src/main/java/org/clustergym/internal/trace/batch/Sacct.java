package org.clustergym.internal.trace.batch;

import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.io.Times;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.log.LogClock;
import org.jspecify.annotations.Nullable;

/** What Slurm's {@code sacct} prints: which of its rows are jobs that ran, and when. */
final class Sacct implements BatchLog {
  private static final String TIME_FIX =
      "Run sacct with SLURM_TIME_FORMAT=%s in its environment, which prints seconds";
  private static final Pattern DAY_ALONE = Pattern.compile("\\d{1,2} \\p{L}{3} \\d{4}");
  private static final Pattern MINUTES_AND_SECONDS = Pattern.compile("\\d+:\\d+");
  private static final String QUEUE_FILE = "squeue.txt";
  private static final int HEAD_CHARACTERS = 65_536;
  private static final long UNKNOWN = -1;
  private static final long[] NO_TIME = {};

  private final Path file;
  private final LogClock clock;
  private final String head;
  private final @Nullable List<CsvRow> jsonRows;
  private final JobSurvey survey = new JobSurvey();
  private @Nullable Map<String, SlurmRecord> queue;
  private boolean surveyed;
  private long logEndMicros;
  private boolean hidesGpus;

  Sacct(Path file, ImportOptions options) {
    this.file = file;
    clock = new LogClock(options, TIME_FIX);
    head = headOf(file);
    jsonRows = SacctJson.isJson(head) ? SacctJson.read(file) : null;
  }

  static String headOf(Path file) {
    try (Reader text = Disk.openText(file)) {
      StringWriter start = new StringWriter();
      IOUtils.copyLarge(text, start, 0, HEAD_CHARACTERS);
      return start.toString();
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  @Override
  public void scan(Consumer<BatchJob> jobs, Consumer<String> skipped, Consumer<String> irregular) {
    Consumer<BatchJob> each = surveyed ? jobs : jobs.andThen(survey::add);
    Consumer<CsvRow> rows = fields -> read(new SacctRow(fields), each, skipped, irregular);
    if (jsonRows != null) {
      jsonRows.forEach(rows);
    } else {
      SacctText.read(file, head, rows, skipped);
    }
    clock.requireNoDoubt(file);
    survey.endMicros = logEndMicros;
    surveyed = true;
  }

  @Override
  public Optional<JobSurvey> survey() {
    return Optional.of(survey);
  }

  @Override
  public String ifRepeated() {
    return "If they are jobs of two clusters, add Cluster to sacct's --format; else remove one";
  }

  @Override
  public boolean hidesGpus() {
    return hidesGpus;
  }

  @Override
  public BigDecimal machineMemory(String text) {
    return SacctRow.nodeMemory(text);
  }

  private void read(
      SacctRow row, Consumer<BatchJob> jobs, Consumer<String> skipped, Consumer<String> irregular) {
    CsvRow fields = row.fields();
    String id = fields.required(row.column("JobID", "JobIDRaw"));
    if (id.contains(".")) {
      skipped.accept("job_step");
      return;
    }
    if (logEndMicros == 0) {
      hidesGpus = !row.hasAny("AllocTRES", "ReqTRES", "AllocGRES", "ReqGRES");
      survey.showsEligible = row.hasAny("Eligible");
      survey.showsReservations = row.hasAny("Reservation");
      survey.hasLocalDates =
          fields.value(row.column("Submit"), Times::moment, TIME_FIX).form()
              == Times.Form.LOCAL_DATE;
    }
    String state = row.text("State").toUpperCase(Locale.ROOT);
    long[] submits = readings(row, fields.column("Submit"));
    logEndMicros = Math.max(logEndMicros, submits[0]);
    long elapsed = elapsed(row);
    if (neverStarted(row, state, elapsed)) {
      skipped.accept("never_started");
      if (state.startsWith("PENDING")) {
        readPending(row, id, submits, jobs);
      }
      return;
    }

    long[] ends = readingsIfKnown(row, "End");
    long[] starts = fitting(readingsIfKnown(row, "Start"), ends, elapsed);
    long arrival = arrival(row, submits, starts);
    long start = starts.length == 0 ? arrival : starts[0];
    boolean running =
        StringUtils.startsWithAny(state, "RUNNING", "SUSPENDED")
            || (row.hasAny("End") && ends.length == 0 && (state.isEmpty() || elapsed == UNKNOWN));
    long duration = elapsed;
    if (running) {
      irregular.accept("running_to_the_end");
      start = starts.length == 0 ? arrival : clock.choose(fields, fields.column("Start"), starts);
      duration = Math.max(elapsed, logEndMicros - start);
    } else if (elapsed == UNKNOWN) {
      if (starts.length == 0 || ends.length == 0) {
        throw fields.error(
            "nothing says how long the job ran. Add Elapsed, Start and End to sacct's --format");
      }
      duration =
          clock.choose(fields, fields.column("End"), ends)
              - clock.choose(fields, fields.column("Start"), starts);
      if (duration < 0) {
        irregular.accept("end_before_start");
      }
    } else if (starts.length > 0 && ends.length > 0 && ends[0] - start == elapsed) {
      clock.ranSteadily(start, ends[0]);
    }
    duration = Math.max(0, duration);
    logEndMicros =
        Math.max(logEndMicros, Math.max(start + duration, ends.length == 0 ? 0 : ends[0]));

    int nodes = row.nodes();
    Map<String, BigDecimal> totals = row.totals(nodes);
    if (!totals.containsKey(BatchJob.CPU)) {
      if (duration > 0) {
        throw fields.error(
            "the job ran, and no column gives its CPUs. Add AllocTRES or NCPUS to sacct's --format");
      }
      skipped.accept("never_started");
      return;
    }
    // Slurm reuses ids, each cluster has its own, and a requeued job has a row for each run.
    String name = id + " " + (starts.length == 0 ? submits[0] : start);
    jobs.accept(
        new BatchJob(
            String.join(" ", name, row.text("Cluster"), row.text("Submit")),
            name,
            fields.line(),
            arrival,
            duration,
            nodes,
            totals,
            facts(
                row,
                id,
                starts.length == 0
                    ? Table.BLANK
                    : Math.max(0, (start < arrival ? starts[starts.length - 1] : start) - arrival),
                totals),
            row.extras(
                running
                    ? BatchJob.State.RUNNING
                    : state.startsWith("PREEMPTED")
                        ? BatchJob.State.PREEMPTED
                        : BatchJob.State.ENDED,
                Table.BLANK,
                held(arrival, submits),
                running ? nodeList(row, id) : "")));
  }

  /** By id, the rows of an output of squeue beside the log, if one has bars, CPUS and NODES. */
  private Map<String, SlurmRecord> queue() {
    if (queue == null) {
      Path listing = file.resolveSibling(QUEUE_FILE);
      boolean usable =
          Files.isRegularFile(listing)
              && List.of(headOf(listing).lines().findFirst().orElse("").strip().split("\\|", -1))
                  .containsAll(List.of("JOBID", "CPUS", "NODES"));
      queue =
          (usable ? SlurmRecord.rows(listing, "JOBID") : List.<SlurmRecord>of())
              .stream()
                  .collect(Collectors.toMap(row -> row.text("JOBID"), row -> row, (a, b) -> a));
    }
    return queue;
  }

  private String nodeList(SacctRow row, String id) {
    SlurmRecord listed = row.hasAny("NodeList") ? null : queue().get(id);
    return listed == null ? row.text("NodeList") : listed.text("NODELIST", "NODELIST(REASON)");
  }

  private static long held(long arrival, long[] submits) {
    return Math.max(0, arrival - submits[submits.length - 1]);
  }

  private static BatchJob.Facts facts(
      SacctRow row, String id, long waitMicros, Map<String, BigDecimal> totals) {
    return new BatchJob.Facts(
        id,
        row.limitMicros(),
        row.text("User"),
        row.text("Partition"),
        waitMicros,
        totals.getOrDefault(BatchJob.CPU, BigDecimal.ONE).setScale(0, RoundingMode.UP).longValue());
  }

  /** Gives each task of a pending row, unless it is held or waits for another job. */
  private void readPending(SacctRow row, String id, long[] submits, Consumer<BatchJob> jobs) {
    PendingTasks tasks = row.fields().parsed(row.column("JobID", "JobIDRaw"), PendingTasks::of);
    boolean ineligible = row.hasAny("Eligible") && row.lacks("Eligible");
    boolean held =
        StringUtils.startsWithAny(row.text("Reason"), "Dependency", "JobHeld", "BeginTime");
    // An array's limit on its running tasks makes the others ineligible, but only for now.
    if (ineligible ? held || tasks.limit() == Table.BLANK : held && !row.hasAny("Eligible")) {
      return;
    }
    int nodes = row.nodes();
    Map<String, BigDecimal> totals = row.totals(nodes);
    if (!totals.containsKey(BatchJob.CPU)) {
      survey.pendingOfNoSize += surveyed ? 0 : tasks.ids().size();
      SlurmRecord listed = queue().get(id);
      if (listed == null) {
        return;
      }
      nodes = listed.parse(listed.text("NODES"), SacctRow::count).intValue();
      totals = Map.of(BatchJob.CPU, listed.parse(listed.text("CPUS"), SacctRow::count));
    }
    long arrival = ineligible ? logEndMicros : arrival(row, submits, NO_TIME);
    BatchJob.Extras extras =
        row.extras(BatchJob.State.PENDING, tasks.limit(), held(arrival, submits), "");
    for (String task : tasks.ids()) {
      jobs.accept(
          new BatchJob(
              task,
              id,
              row.fields().line(),
              arrival,
              BatchJob.UNRUN,
              nodes,
              totals,
              facts(row, task, Table.BLANK, totals),
              extras));
    }
  }

  /** Older Slurms give a job that was cancelled in the queue a Start, which equals its End. */
  private static boolean neverStarted(SacctRow row, String state, long elapsed) {
    boolean allocated = !row.text("AllocTRES").isEmpty();
    boolean unallocated = !allocated && row.hasAny("AllocTRES");
    if (state.startsWith("PENDING") || (row.hasAny("Start") && row.lacks("Start"))) {
      return elapsed <= 0 || unallocated;
    }
    boolean instant =
        elapsed == 0
            || (elapsed == UNKNOWN
                && row.hasAny("Start")
                && row.text("Start").equals(row.text("End")));
    return instant
        && !allocated
        && (unallocated || StringUtils.startsWithAny(state, "CANCELLED", "DEADLINE", "REVOKED"));
  }

  private static long elapsed(SacctRow row) {
    for (String name : new String[] {"ElapsedRaw", "Elapsed"}) {
      if (!row.lacks(name)) {
        return row.fields()
            .value(
                row.column(name),
                text ->
                    Times.duration(
                        MINUTES_AND_SECONDS.matcher(text).matches() ? "0:" + text : text));
      }
    }
    return UNKNOWN;
  }

  /** A job that waits for another, or for a set time, joins the queue only when it is eligible. */
  private long arrival(SacctRow row, long[] submits, long[] starts) {
    long latest = starts.length == 0 ? Long.MAX_VALUE : starts[starts.length - 1];
    long[] eligible = readingsIfKnown(row, "Eligible");
    boolean held =
        eligible.length > 0 && eligible[0] <= latest && eligible[eligible.length - 1] >= submits[0];
    long[] readings = held ? eligible : submits;
    if (readings.length > 1 && readings[1] > latest) {
      return readings[0];
    }
    return starts.length == 1 && ArrayUtils.contains(readings, latest)
        ? latest
        : clock.choose(row.fields(), row.column(held ? "Eligible" : "Submit"), readings);
  }

  /** Of two readings of a start, the one that the end and the elapsed time bear out. */
  private static long[] fitting(long[] starts, long[] ends, long elapsed) {
    if (starts.length < 2) {
      return starts;
    }
    long[] fitting =
        Arrays.stream(starts).filter(start -> ArrayUtils.contains(ends, start + elapsed)).toArray();
    return fitting.length == 0 ? starts : fitting;
  }

  private long[] readingsIfKnown(SacctRow row, String name) {
    return row.lacks(name) ? NO_TIME : readings(row, row.column(name));
  }

  private long[] readings(SacctRow row, int column) {
    String text = row.fields().text(column);
    // This is how SLURM_TIME_FORMAT=relative prints a moment of another year.
    if (DAY_ALONE.matcher(text).matches()) {
      throw row.fields()
          .error(Quantities.invalid(text, "a time of day too").getMessage() + ". " + TIME_FIX);
    }
    return clock.readings(row.fields(), column);
  }
}
