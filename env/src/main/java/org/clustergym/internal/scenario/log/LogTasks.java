package org.clustergym.internal.scenario.log;

import java.util.Arrays;
import java.util.List;
import org.clustergym.internal.placement.energy.PowerOn;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.internal.store.RowReader;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.trace.kubernetes.KubernetesLog;
import org.clustergym.internal.util.LongRows;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/** Reads a log's tasks into workloads. For one thread. */
final class LogTasks implements StateCopy.Fixed {
  private static final long[] NO_DETAIL = TaskDetail.of("");

  private final TraceStore store;
  private final Room room;

  /** Null unless it is a Kubernetes log. */
  final @Nullable PodLog pods;

  private final RowReader tasks;
  private final RowReader details;
  private final RowReader attributes;
  private final double load;
  private final long fixedMicros;
  private final long jitterMicros;
  final PowerOn powerOn;
  private final long[] request;

  /** The row of the log behind each task of the last workload, in the order of their adding. */
  private final LongRows rows = new LongRows(2);

  private long firstRow;
  private long originMicros;

  LogTasks(TraceStore store, Settings config, Room room, @Nullable PodLog pods) {
    this.pods = pods;
    jitterMicros = config.micros(ReplaySource.JITTER, 0, Table.MAX_SECONDS);
    this.store = store;
    this.room = room;
    tasks = store.newReader(Table.TASKS);
    details = store.newReader(Table.TASK_DETAILS);
    attributes = store.newReader(Table.TASK_ATTRIBUTES);
    load = config.number("workload.load", 0.01, 100);
    fixedMicros = config.micros("episode.horizon_s", 0, Table.MAX_SECONDS);
    powerOn = PowerOn.of(config);
    request = new long[room.capacity[0].length];
  }

  boolean isPlaceable(long row) {
    readRequest(row);
    return pods == null ? room.holds(groupAt(row), request) : pods.canRun(row);
  }

  /** Whether the log never saw it start. */
  boolean isPending(long row) {
    return pods != null && pods.pod(row).pending();
  }

  /** A pod may ask for more resources than the table has columns. */
  private void readRequest(long row) {
    if (pods == null) {
      System.arraycopy(tasks.get(row), CustomTask.REQUESTS, request, 0, request.length);
    } else {
      Arrays.setAll(request, pods.request(row)::get);
    }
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
    return store.hasDetails() ? details.get(row(origin)) : NO_DETAIL;
  }

  double attribute(int origin, int attribute) {
    return Double.longBitsToDouble(attributes.get(row(origin))[1 + attribute]);
  }

  /** The row of the log behind a task of the last workload. */
  long row(int origin) {
    return rows.get(origin, 0);
  }

  boolean beginsWithLog() {
    return firstRow == 0;
  }

  /** A time of the log as one of the last workload. */
  long onEpisodesClock(long logMicros) {
    return load == 1
        ? logMicros - originMicros
        : Math.round((double) (logMicros - originMicros) / load);
  }

  /** When a task really started, on the episode's clock. The log must say. */
  long recordedStartMicros(int origin) {
    long[] detail = detail(origin);
    return onEpisodesClock(detail[Table.TIME] + detail[TaskDetail.RECORDED_WAIT]);
  }

  private long arrival(long row, long seed) {
    return onEpisodesClock(tasks.get(row)[Table.TIME])
        + (jitterMicros == 0 ? 0 : Math.floorMod(Rng.derive(seed, row), jitterMicros + 1));
  }

  private long cutMicros(long row) {
    return pods == null ? KubernetesLog.NONE : pods.pod(row).cutMicros();
  }

  /** A pod that the log cuts off lasts from its arrival until then, at the most. */
  private long duration(long row, long arrival) {
    return cutMicros(row) == KubernetesLog.NONE
        ? tasks.get(row)[CustomTask.DURATION]
        : Math.max(1, onEpisodesClock(cutMicros(row)) - arrival);
  }

  /** {@code seed} moves the arrivals, if the settings ask for that. */
  void fill(long first, long count, long seed, Workload into) {
    firstRow = first;
    originMicros = tasks.get(first)[Table.TIME];
    double workMicros = pods == null ? 0 : (double) onEpisodesClock(pods.log.endMicros());
    long lastEnd = 1;
    for (long i = first; i < first + count; i++) {
      long arrival = arrival(i, seed);
      long duration = duration(i, arrival);
      workMicros +=
          (double) (cutMicros(i) == KubernetesLog.NONE ? duration : 0) + powerOn.delayMicros();
      lastEnd = Math.max(lastEnd, arrival + duration);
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
      long arrival = arrival(i, seed);
      if (arrival - jitterMicros >= into.horizonMicros()) {
        break;
      } else if (arrival < into.horizonMicros()) {
        add(i, arrival, into);
      }
    }
    into.seal();
  }

  private void add(long row, long arrival, Workload into) {
    if (!isPlaceable(row)) {
      into.leaveOut();
      return;
    }
    long duration = duration(row, arrival);
    long[] task = tasks.get(row);
    into.setRequests(
        into.add(
            arrival,
            duration,
            task[CustomTask.PRIORITY],
            task[CustomTask.JOB],
            row,
            Workload.QUEUED),
        request);
    int added = rows.add();
    rows.set(added, 0, row);
    rows.set(added, 1, groupAt(row));
  }

  JobRecord label(int origin, JobRecord work) {
    long[] detail = detail(origin);
    int row = (int) row(origin);
    readRequest(row);
    long[] task = tasks.get(row);
    return new JobRecord(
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
        new JobRecord.Logged(
            row,
            task[Table.TIME],
            store.symbols().name(detail[TaskDetail.USER]),
            request.clone(),
            isPending(row)));
  }
}
