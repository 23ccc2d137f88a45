package org.clustergym.internal.scenario.log;

import java.util.Arrays;
import java.util.List;
import org.clustergym.internal.config.Config;
import org.clustergym.internal.placement.PowerOn;
import org.clustergym.internal.placement.Workload;
import org.clustergym.internal.sim.Work;
import org.clustergym.internal.store.RowReader;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.util.LongRows;

/** Reads a log's tasks into workloads. For one thread. */
final class LogTasks {
  private static final long[] NO_DETAIL = TaskDetail.of("");

  private final TraceStore store;
  private final Room room;
  private final RowReader tasks;
  private final RowReader details;
  private final double load;
  private final long fixedMicros;
  final PowerOn powerOn;
  private final long[] request;

  /** The row of the log behind each task of the last workload, in the order of their adding. */
  private final LongRows rows = new LongRows(2);

  LogTasks(TraceStore store, Config config, Room room) {
    this.store = store;
    this.room = room;
    tasks = store.newReader(Table.TASKS);
    details = store.newReader(Table.TASK_DETAILS);
    load = config.number("workload.load", 0.01, 100);
    fixedMicros = config.micros("episode.horizon_s", 0, Table.MAX_SECONDS);
    powerOn = PowerOn.of(config);
    request = new long[room.capacity[0].length];
  }

  boolean isPlaceable(long row) {
    System.arraycopy(tasks.get(row), CustomTask.REQUESTS, request, 0, request.length);
    return room.holds(groupAt(row), request);
  }

  List<Long> lastRequest() {
    return Arrays.stream(request).boxed().toList();
  }

  private long groupAt(long row) {
    return room.isConstrained() ? details.get(row)[TaskDetail.GROUP] : Table.BLANK;
  }

  long group(int origin) {
    return rows.get(origin, 1);
  }

  /** A {@link TaskDetail} row, in an array that the next call overwrites. */
  long[] detail(int origin) {
    return store.hasDetails() ? details.get(rows.get(origin, 0)) : NO_DETAIL;
  }

  private long arrival(long[] row, long origin) {
    return load == 1
        ? row[Table.TIME] - origin
        : Math.round((double) (row[Table.TIME] - origin) / load);
  }

  void fill(long first, long count, Workload into) {
    long origin = tasks.get(first)[Table.TIME];
    double workMicros = 0;
    long lastEnd = 1;
    for (long i = first; i < first + count; i++) {
      long[] row = tasks.get(i);
      workMicros += (double) row[CustomTask.DURATION] + powerOn.delayMicros();
      lastEnd = Math.max(lastEnd, arrival(row, origin) + row[CustomTask.DURATION]);
    }
    // Even run one at a time, every task has started by then.
    into.clear(
        fixedMicros > 0
            ? fixedMicros
            : Workload.farHorizon(
                (double) lastEnd + workMicros + (double) Table.MICROS_PER_SECOND));
    into.setOpenEnded(fixedMicros > 0 ? fixedMicros : lastEnd, CustomSource.TIME_SCALE_MICROS);
    into.setEndsWithWork(fixedMicros == 0);
    into.setCapacities(room.capacity);
    rows.truncate(0);
    for (long i = first; i < first + count; i++) {
      long[] row = tasks.get(i);
      if (arrival(row, origin) >= into.horizonMicros()) {
        break;
      } else if (isPlaceable(i)) {
        into.setRequests(
            into.add(
                arrival(row, origin),
                row[CustomTask.DURATION],
                row[CustomTask.PRIORITY],
                row[CustomTask.JOB],
                i,
                Workload.QUEUED),
            request);
        int added = rows.add();
        rows.set(added, 0, i);
        rows.set(added, 1, groupAt(i));
      } else {
        into.leaveOut();
      }
    }
    into.seal();
  }

  Work label(int origin, Work work) {
    long[] detail = detail(origin);
    int row = (int) rows.get(origin, 0);
    long[] task = tasks.get(row);
    return new Work(
        store.hasDetails() ? TaskDetail.id(detail) : work.id(),
        store.symbols().name(detail[TaskDetail.GROUP]),
        work.size(),
        work.submitSeconds(),
        work.waitSeconds(),
        work.runSeconds(),
        work.started(),
        detail[TaskDetail.RECORDED_WAIT] == Table.BLANK
            ? Double.NaN
            : Table.seconds(detail[TaskDetail.RECORDED_WAIT]),
        new Work.Logged(
            row,
            task[Table.TIME],
            store.symbols().name(detail[TaskDetail.USER]),
            Arrays.copyOfRange(task, CustomTask.REQUESTS, CustomTask.REQUESTS + request.length),
            false));
  }
}
