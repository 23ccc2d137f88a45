package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.internal.sim.Memento;
import org.clustergym.internal.sim.Unplaceable;
import org.clustergym.internal.sim.Work;
import org.clustergym.internal.store.RowReader;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.Symbols;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.trace.batch.BatchFormat;
import org.clustergym.internal.util.LongRows;
import org.clustergym.internal.util.RadixSort;
import org.clustergym.internal.util.Search;
import org.jspecify.annotations.Nullable;

/** The jobs of a store that a cluster can run, and what the log says of them besides. */
final class JobsOfLog implements Memento.Fixed {
  /** What RLScheduler takes for a run time that the log does not give. */
  private static final long UNKNOWN_RUN_MICROS = 10 * Table.MICROS_PER_SECOND;

  // Columns of the rows that are read.
  private static final int ROW = 0;
  private static final int SUBMIT = 1;
  private static final int RUN = 2;
  private static final int ESTIMATE = 3;
  private static final int PROCESSORS = 4;
  private static final int USER = 5;
  private static final int NUMBER = 6;
  private static final int WAIT = 7;
  private static final int SHAPE = 8;

  private static final int UNRUN = -1;
  private static final int TOO_LARGE = -1;

  final Jobs jobs;
  private final TraceStore store;
  private final long[] storeRows;
  private final long[] numbers;
  private final long[] recordedWaits;

  /** For each job that is left out, how many that are kept come before it. */
  private final List<Integer> tooLarge = new ArrayList<>();

  private final List<Integer> unrun = new ArrayList<>();
  private String firstTooLarge = "";
  private boolean hasEstimates;

  /**
   * @param nodes null to pool the processors
   * @param byId RLScheduler's reading of an SWF log
   */
  JobsOfLog(
      TraceStore store, int processors, @Nullable NodeShapes nodes, boolean byId, double load) {
    this.store = store;
    boolean swf = store.manifest().traceFormat().equals(BatchFormat.SWF.name());
    LongRows rows = read(nodes);
    int[] order = IntStream.range(0, rows.size()).toArray();
    RadixSort sort = new RadixSort();
    for (int column : byId ? List.of(NUMBER) : swf ? List.of(NUMBER, SUBMIT) : List.of(SUBMIT)) {
      sort.sort(
          order,
          order.length,
          IntStream.range(0, order.length).mapToLong(row -> rows.get(row, column)).toArray());
    }
    int count = 0;
    for (int row : order) {
      long run = rows.get(row, RUN);
      if (run == UNRUN ? !byId : run == 0 && swf) {
        unrun.add(count);
      } else if (rows.get(row, PROCESSORS) > processors || rows.get(row, SHAPE) == TOO_LARGE) {
        tooLarge.add(count);
        firstTooLarge =
            firstTooLarge.isEmpty() && run != UNRUN
                ? TaskDetail.id(store.newReader(Table.TASK_DETAILS).get(rows.get(row, ROW)))
                : firstTooLarge;
      } else {
        order[count++] = row;
      }
    }
    int[] kept = Arrays.copyOf(order, count);
    IntFunction<LongStream> column =
        which -> Arrays.stream(kept).mapToLong(row -> rows.get(row, which));
    storeRows = column.apply(ROW).toArray();
    numbers = column.apply(NUMBER).toArray();
    recordedWaits = column.apply(WAIT).toArray();
    jobs = new Jobs(0);
    jobs.submit =
        column
            .apply(SUBMIT)
            .map(micros -> load == 1 ? micros : Math.round((double) micros / load))
            .toArray();
    jobs.run =
        column.apply(RUN).map(micros -> micros == UNRUN ? UNKNOWN_RUN_MICROS : micros).toArray();
    jobs.processors = column.apply(PROCESSORS).mapToInt(Math::toIntExact).toArray();
    jobs.shape = column.apply(SHAPE).mapToInt(Math::toIntExact).toArray();
    jobs.shapes.addAll(nodes == null ? List.of() : nodes.all());
    Map<Long, Integer> users = new HashMap<>();
    jobs.user =
        column
            .apply(USER)
            .mapToInt(user -> users.computeIfAbsent(user, unused -> users.size()))
            .toArray();
    jobs.users = users.size();
    setEstimates(column.apply(ESTIMATE).toArray(), byId);
  }

  private LongRows read(@Nullable NodeShapes nodes) {
    LongRows rows = new LongRows(SHAPE + 1);
    RowReader tasks = store.newReader(Table.TASKS);
    store.forEachRow(
        Table.TASK_DETAILS,
        detail -> {
          long[] task = tasks.get(rows.size());
          int row = add(rows, rows.size(), task[CustomTask.DURATION], detail);
          rows.set(row, SHAPE, nodes == null ? 0 : nodes.numberOf(task, detail).orElse(TOO_LARGE));
        });
    int ran = rows.size();
    store.forEachRow(
        Table.UNRUN_JOBS,
        detail -> rows.set(add(rows, ~(rows.size() - ran), UNRUN, detail), SHAPE, 0));
    return rows;
  }

  private static int add(LongRows rows, long storeRow, long run, long[] detail) {
    int row = rows.add();
    rows.set(row, ROW, storeRow);
    rows.set(row, SUBMIT, detail[Table.TIME]);
    rows.set(row, RUN, run);
    rows.set(row, ESTIMATE, detail[TaskDetail.ESTIMATE]);
    rows.set(row, PROCESSORS, detail[TaskDetail.PROCESSORS]);
    rows.set(row, USER, detail[TaskDetail.USER]);
    rows.set(row, NUMBER, detail[TaskDetail.NUMBER]);
    rows.set(row, WAIT, detail[TaskDetail.RECORDED_WAIT]);
    return row;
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
    if (!tooLarge.isEmpty()) {
      throw Unplaceable.refusal(
          tooLarge.size(),
          (long) jobs.count() + tooLarge.size(),
          "jobs",
          "the first, job "
              + firstTooLarge
              + ", asks for more than the nodes of its partition have");
    }
  }

  long recordedWait(int job) {
    return recordedWaits[job];
  }

  /** The position of the job with this id, or -1. */
  int positionOf(long number) {
    return ArrayUtils.indexOf(numbers, number);
  }

  double tooLargeAmong(int first, int end) {
    return among(tooLarge, first, end);
  }

  double unrunAmong(int first, int end) {
    return among(unrun, first, end);
  }

  private int among(List<Integer> positions, int first, int end) {
    return Search.first(positions.size(), i -> end < jobs.count() && positions.get(i) >= end)
        - Search.first(positions.size(), i -> positions.get(i) >= first);
  }

  record Named(String id, String partition, Work.Logged logged) {}

  /** For one thread: what the log says of a job. Pooled processors are its only amount. */
  IntFunction<Named> newNames() {
    RowReader ran = store.newReader(Table.TASK_DETAILS);
    RowReader others = store.newReader(Table.UNRUN_JOBS);
    Symbols symbols = store.symbols();
    long ranRows = store.rows(Table.TASK_DETAILS);
    return job -> {
      long row = storeRows[job];
      long[] detail = row >= 0 ? ran.get(row) : others.get(~row);
      return new Named(
          TaskDetail.id(detail),
          symbols.name(detail[TaskDetail.GROUP]),
          new Work.Logged(
              (int) (row >= 0 ? row : ranRows + ~row),
              detail[Table.TIME],
              symbols.name(detail[TaskDetail.USER]),
              jobs.shapes.isEmpty() ? new long[] {jobs.processors[job]} : total(jobs.shapeOf(job)),
              false));
    };
  }

  private static long[] total(Jobs.Shape shape) {
    long[] total = new long[shape.shares()[0].length];
    for (long[] share : shape.shares()) {
      Arrays.setAll(total, resource -> total[resource] + share[resource]);
    }
    return total;
  }
}
