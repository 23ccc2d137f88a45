package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.store.RowReader;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.Symbols;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.trace.batch.BatchFormat;
import org.clustergym.internal.util.LongRows;
import org.clustergym.internal.util.RadixSort;
import org.clustergym.internal.util.Search;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.StateCopy;

/** The jobs of a store that a cluster can run, and what the log says of them besides. */
final class JobsOfLog implements StateCopy.Fixed {
  /** What RLScheduler takes for a run time that the log does not give. */
  private static final long UNKNOWN_RUN_MICROS = 10 * Table.MICROS_PER_SECOND;

  /** Which of a log's jobs a cluster runs. */
  interface Admission {
    enum Verdict {
      RUNS,
      TOO_LARGE,
      /** By a limit. */
      FORBIDDEN,
      /** It could not run on the real cluster either, so leaving it out flatters no score. */
      LEFT_OUT
    }

    /** Asked once for each of the {@link LogRows}. */
    Verdict judge(int row);

    /** The nodes that a job was running on at the export; empty if it was not, or is not known. */
    default BitSet nodesAtExport(int row) {
      return new BitSet();
    }

    /** The time limit of a job whose user left that to the site; NEVER if the site has none. */
    default long longestMicros(int row) {
      return Table.NEVER;
    }
  }

  final Jobs jobs = new Jobs(0);
  private final TraceStore store;

  /** For each job, its position among the {@link LogRows}. */
  private final int[] storeRows;

  private final long[] numbers;

  /** For each job that is left out, how many that are kept come before it. */
  private final List<Integer> unplaceable = new ArrayList<>();

  private final List<Integer> unrun = new ArrayList<>();
  private int refused;
  private String firstRefused = "";
  private boolean hasEstimates;

  /**
   * @param shapes empty where the processors are pooled
   * @param byId RLScheduler's reading of an SWF log
   */
  JobsOfLog(
      TraceStore store,
      LongRows rows,
      Admission admission,
      List<Shape> shapes,
      boolean byId,
      double load) {
    this.store = store;
    storeRows = admit(rows, admission, byId);
    IntFunction<LongStream> column =
        which -> Arrays.stream(storeRows).mapToLong(row -> rows.get(row, which));
    IntFunction<int[]> small = which -> column.apply(which).mapToInt(Math::toIntExact).toArray();
    numbers = column.apply(LogRows.NUMBER).toArray();
    jobs.recordedWait = column.apply(LogRows.WAIT).toArray();
    jobs.submit = column.apply(LogRows.SUBMIT).map(micros -> atLoad(micros, load)).toArray();
    jobs.run = column.apply(LogRows.RUN).toArray();
    for (int job = 0; job < storeRows.length; job++) {
      long state = rows.get(storeRows[job], LogRows.STATE);
      jobs.run[job] = state == LogRows.UNRUN ? UNKNOWN_RUN_MICROS : jobs.run[job];
      if (state == LogRows.RUNNING) {
        jobs.nodesAtExport.put(job, admission.nodesAtExport(storeRows[job]));
      }
      jobs.pending.set(job, state == LogRows.PENDING);
    }
    jobs.processors = small.apply(LogRows.PROCESSORS);
    jobs.shapes = shapes;
    if (!shapes.isEmpty()) {
      jobs.shape = small.apply(LogRows.SHAPE);
      jobs.standing = small.apply(LogRows.SUBMITTER);
      jobs.held = column.apply(LogRows.HELD).map(micros -> atLoad(micros, load)).toArray();
      jobs.array = column.apply(LogRows.ARRAY).toArray();
    }
    Map<Long, Integer> users = new HashMap<>();
    jobs.user =
        column
            .apply(LogRows.USER)
            .mapToInt(user -> users.computeIfAbsent(user, unused -> users.size()))
            .toArray();
    jobs.users = users.size();
    long[] limits = column.apply(LogRows.ESTIMATE).toArray();
    Arrays.setAll(
        limits,
        job -> limits[job] == Table.NEVER ? admission.longestMicros(storeRows[job]) : limits[job]);
    setEstimates(limits, byId);
  }

  /** A moment of the log, once the times between arrivals are divided by the load. */
  static long atLoad(long micros, double load) {
    return load == 1 ? micros : Math.round((double) micros / load);
  }

  /** The rows of the jobs that run, in their order. */
  private int[] admit(LongRows rows, Admission admission, boolean byId) {
    boolean swf = store.manifest().traceFormat().equals(BatchFormat.SWF.name());
    int[] order = IntStream.range(0, rows.size()).toArray();
    RadixSort sort = new RadixSort();
    for (int column :
        byId
            ? List.of(LogRows.NUMBER)
            : swf ? List.of(LogRows.NUMBER, LogRows.SUBMIT) : List.of(LogRows.SUBMIT)) {
      sort.sort(
          order,
          order.length,
          IntStream.range(0, order.length).mapToLong(row -> rows.get(row, column)).toArray());
    }
    int count = 0;
    for (int row : order) {
      boolean noRunTime = rows.get(row, LogRows.STATE) == LogRows.UNRUN;
      if (noRunTime ? !byId : swf && rows.get(row, LogRows.RUN) == 0) {
        unrun.add(count);
        continue;
      }
      Admission.Verdict verdict = admission.judge(row);
      if (verdict == Admission.Verdict.RUNS) {
        order[count++] = row;
        continue;
      }
      unplaceable.add(count);
      if (verdict != Admission.Verdict.LEFT_OUT && refused++ == 0) {
        firstRefused =
            "the first, job %s, asks for more than %s"
                .formatted(
                    TaskDetail.id(newDetails().apply(row)),
                    verdict == Admission.Verdict.TOO_LARGE
                        ? "the nodes of its partition have"
                        : "a limit of the site allows");
      }
    }
    return Arrays.copyOf(order, count);
  }

  /** For one thread: the {@link TaskDetail} of one of the {@link LogRows}. */
  private IntFunction<long[]> newDetails() {
    boolean swf = store.manifest().traceFormat().equals(BatchFormat.SWF.name());
    RowReader ran = store.newReader(Table.TASK_DETAILS);
    RowReader others = store.newReader(swf ? Table.UNRUN_JOBS : Table.PENDING_JOBS);
    long ranRows = store.rows(Table.TASKS);
    return row -> row < ranRows ? ran.get(row) : others.get(row - ranRows);
  }

  /** A limit that was left to the site is the longest that the log has, as a limit or as a run. */
  private void setEstimates(long[] given, boolean keepsZero) {
    hasEstimates = Arrays.stream(given).anyMatch(micros -> micros > 0);
    long longest =
        LongStream.concat(Arrays.stream(given), Arrays.stream(jobs.run))
            .filter(micros -> micros != Table.NEVER)
            .max()
            .orElse(0);
    Arrays.setAll(
        given,
        job ->
            given[job] == Table.NEVER
                ? longest
                : given[job] > 0 || (keepsZero && given[job] == 0) ? given[job] : jobs.run[job]);
    jobs.estimate = given;
  }

  boolean hasEstimates() {
    return hasEstimates;
  }

  /** Refuses a log with jobs that the cluster could never run. */
  void requireAllPlaceable() {
    if (refused > 0) {
      throw Unplaceable.refusal(
          refused, (long) jobs.count() + unplaceable.size(), "jobs", firstRefused);
    }
  }

  long recordedWait(int job) {
    return jobs.recordedWait[job];
  }

  /** The position of the job with this id, or -1. */
  int positionOf(long number) {
    return ArrayUtils.indexOf(numbers, number);
  }

  double unplaceableAmong(int first, int end) {
    return among(unplaceable, first, end);
  }

  double unrunAmong(int first, int end) {
    return among(unrun, first, end);
  }

  private int among(List<Integer> positions, int first, int end) {
    return Search.first(positions.size(), i -> end < jobs.count() && positions.get(i) >= end)
        - Search.first(positions.size(), i -> positions.get(i) >= first);
  }

  record Named(String id, String partition, JobRecord.Logged logged) {}

  /** For one thread: what the log says of a job. Pooled processors are its only amount. */
  IntFunction<Named> newNames() {
    IntFunction<long[]> details = newDetails();
    Symbols symbols = store.symbols();
    return job -> {
      long[] detail = details.apply(storeRows[job]);
      return new Named(
          TaskDetail.id(detail),
          symbols.name(detail[TaskDetail.GROUP]),
          new JobRecord.Logged(
              storeRows[job],
              detail[Table.TIME],
              symbols.name(detail[TaskDetail.USER]),
              jobs.shapes.isEmpty() ? new long[] {jobs.processors[job]} : jobs.shapeOf(job).total(),
              jobs.pending.get(job)));
    };
  }
}
