package org.clustergym.trace;

import java.nio.file.Path;
import java.util.Map;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.io.RowSorter;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.Symbols;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Shapes;

/** Takes a user's tasks into a store, refusing a repeated id without holding the ids in memory. */
@Internal
public final class TaskTable {
  private final Path file;
  private final CustomCluster cluster;
  private final Shapes shapes;
  private final TraceSink sink;
  private final RowSorter ids;
  private final long[] row = new long[CustomTask.WIDTH];

  public TaskTable(Path file, CustomCluster cluster, MachineDetails machines, TraceSink sink) {
    sink.details(machines);
    this.file = file;
    this.cluster = cluster;
    this.sink = sink;
    shapes = cluster.shapes();
    ids = new RowSorter(sink.scratch(), 2, 0);
  }

  public void claimId(String id, long line) {
    ids.add(new long[] {Symbols.digest(id), line});
  }

  /**
   * {@code request} is in the cluster's whole amounts, and {@code detail} is from {@code
   * TaskDetail.of}. A format with more resources than the table has columns keeps the rest itself.
   */
  public void add(
      long submitMicros,
      long durationMicros,
      long priority,
      String job,
      long[] request,
      long[] detail) {
    detail[Table.TIME] = submitMicros;
    sink.row(Table.TASK_DETAILS, detail);
    row[Table.TIME] = submitMicros;
    row[CustomTask.DURATION] = durationMicros;
    row[CustomTask.PRIORITY] = priority;
    row[CustomTask.JOB] = Symbols.digest(job);
    System.arraycopy(
        request, 0, row, CustomTask.REQUESTS, Math.min(request.length, CustomTask.MAX_RESOURCES));
    sink.row(Table.TASKS, row);
    if (!shapes.anyHolds(request)) {
      sink.irregular("larger_than_every_machine");
    }
  }

  /** {@code ifRepeated} is what to do about an id that was claimed twice. */
  public void finish(String ifRepeated) {
    long[] last = {Table.BLANK, 0};
    ids.drain(
        id -> {
          if (id[0] == last[0]) {
            throw new InputException(
                "%s:%d: its id is that of line %d. %s".formatted(file, id[1], last[1], ifRepeated));
          }
          System.arraycopy(id, 0, last, 0, last.length);
        });
    sink.document(cluster, Map.of("machines", (long) cluster.machines().size()));
  }
}
