package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.clustergym.internal.store.RowReader;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.SlurmJob;
import org.clustergym.internal.trace.Symbols;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.trace.batch.UnevenShares;
import org.clustergym.internal.util.LongRows;
import org.jspecify.annotations.Nullable;

/** Every job of a store as a row of numbers: first those that ran, then those that did not. */
final class LogRows {
  static final int SUBMIT = 0;
  static final int RUN = 1;
  static final int ESTIMATE = 2;
  static final int PROCESSORS = 3;
  static final int USER = 4;
  static final int NUMBER = 5;
  static final int WAIT = 6;

  /** {@link #ENDED}, {@link #RUNNING}, {@link #PENDING} or {@link #UNRUN}. */
  static final int STATE = 7;

  // These are 0 where processors are pooled.
  static final int SHAPE = 8;
  static final int SUBMITTER = 9;
  static final int ARRAY = 10;
  static final int HELD = 11;

  static final long ENDED = 0;
  static final long RUNNING = 1;
  static final long PENDING = 2;

  /** Of a job of an SWF log that has no run time. */
  static final long UNRUN = 3;

  /** The shape of a job that the empty cluster would not take. */
  static final int TOO_LARGE = -1;

  final LongRows rows = new LongRows(HELD + 1);
  final List<Submitter> submitters = new ArrayList<>();

  /** By row, Slurm's list of the nodes that a job was running on at the export. */
  final Map<Integer, String> nodeLists = new HashMap<>();

  private final Symbols symbols;
  private final @Nullable NodeShapes nodes;
  private final Map<Submitter, Integer> numbers = new HashMap<>();
  private final Map<Long, Long> arrayLimits = new HashMap<>();

  /**
   * @param hasSite whether the store has the tables that come with a Slurm site
   * @param nodes null to pool the processors
   */
  LogRows(TraceStore store, boolean hasSite, @Nullable NodeShapes nodes) {
    this.nodes = nodes;
    symbols = store.symbols();
    List<long[]> pending = new ArrayList<>();
    if (hasSite) {
      store.forEachRow(Table.PENDING_JOBS, row -> pending.add(row.clone()));
    }
    pending.stream()
        .map(LogRows::slurmPart)
        .filter(slurm -> slurm[SlurmJob.ARRAY_LIMIT] != Table.BLANK)
        .forEach(slurm -> arrayLimits.put(slurm[SlurmJob.ARRAY], slurm[SlurmJob.ARRAY_LIMIT]));
    RowReader tasks = store.newReader(Table.TASKS);
    RowReader slurmJobs = store.newReader(Table.SLURM_JOBS);
    long[] none = Table.SLURM_JOBS.blankRow();
    store.forEachRow(
        Table.TASK_DETAILS,
        detail -> {
          long[] task = tasks.get(rows.size());
          long[] slurm = hasSite ? slurmJobs.get(rows.size()) : none;
          add(detail, task[CustomTask.DURATION], slurm[SlurmJob.RUNNING] == 1 ? RUNNING : ENDED);
          if (nodes != null) {
            int end = CustomTask.REQUESTS + nodes.capacity[0].length;
            long[] largest = Arrays.copyOfRange(task, CustomTask.REQUESTS, end);
            place(nodes, detail, slurm, largest, symbols.name(slurm[SlurmJob.SHARES]));
          }
        });
    store.forEachRow(Table.UNRUN_JOBS, detail -> add(detail, 0, UNRUN));
    pending.forEach(this::addPending);
  }

  private static long[] slurmPart(long[] pending) {
    return Arrays.copyOfRange(pending, TaskDetail.WIDTH, pending.length);
  }

  private void addPending(long[] detail) {
    add(detail, 0, PENDING);
    if (nodes != null) {
      long[] slurm = slurmPart(detail);
      String listed = symbols.name(slurm[SlurmJob.SHARES]);
      long[][] shares = UnevenShares.parse(listed);
      place(nodes, detail, slurm, shares[0], shares.length > 1 ? listed : "");
    }
  }

  private void add(long[] detail, long run, long state) {
    int row = rows.add();
    rows.set(row, SUBMIT, detail[Table.TIME]);
    rows.set(row, RUN, run);
    rows.set(row, ESTIMATE, detail[TaskDetail.ESTIMATE]);
    rows.set(row, PROCESSORS, detail[TaskDetail.PROCESSORS]);
    rows.set(row, USER, detail[TaskDetail.USER]);
    rows.set(row, NUMBER, detail[TaskDetail.NUMBER]);
    rows.set(row, WAIT, detail[TaskDetail.RECORDED_WAIT]);
    rows.set(row, STATE, state);
  }

  /** Completes the last row. */
  private void place(NodeShapes on, long[] detail, long[] slurm, long[] largest, String listed) {
    int row = rows.size() - 1;
    String partition = symbols.name(detail[TaskDetail.GROUP]);
    int lane = on.laneOf(partition, symbols.name(slurm[SlurmJob.RESERVATION]));
    rows.set(
        row,
        SHAPE,
        on.numberOf(largest, listed, detail, lane, slurm[SlurmJob.LEAST_NODES]).orElse(TOO_LARGE));
    if (slurm[SlurmJob.NODE_LIST] != Table.BLANK) {
      nodeLists.put(row, symbols.name(slurm[SlurmJob.NODE_LIST]));
    }
    long array = slurm[SlurmJob.ARRAY];
    rows.set(row, ARRAY, array);
    rows.set(row, HELD, Math.max(0, slurm[SlurmJob.HELD]));
    // The tasks that have ended became eligible under the limit, so their arrivals show it.
    long arrayLimit =
        rows.get(row, STATE) == ENDED ? Table.BLANK : arrayLimits.getOrDefault(array, Table.BLANK);
    Submitter submitter =
        new Submitter(
            symbols.name(detail[TaskDetail.USER]),
            symbols.name(slurm[SlurmJob.ACCOUNT]),
            symbols.name(slurm[SlurmJob.QOS]),
            partition,
            arrayLimit == Table.BLANK ? Table.BLANK : array,
            arrayLimit);
    rows.set(
        row,
        SUBMITTER,
        numbers.computeIfAbsent(
            submitter,
            added -> {
              submitters.add(added);
              return submitters.size() - 1;
            }));
  }
}
