package org.clustergym.trace;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.Extent;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.TaskDetail;

/**
 * Stores machines and tasks as a log that {@code Custom-v0} plays, for a {@link TraceFormat} of
 * your own. Amounts are by the name of their resource, and keep six decimals. One that is absent is
 * 0.
 */
public final class LogWriter {
  private static final double MAX_SECONDS = 1e10;

  private final List<String> resources;
  private final CustomCluster cluster;
  private final TaskTable table;
  private long tasks;

  /** {@code file} is what errors name. */
  public LogWriter(TraceSink sink, Path file, List<Map<String, Double>> machines) {
    resources =
        machines.stream()
            .flatMap(machine -> machine.keySet().stream())
            .distinct()
            .sorted()
            .toList();
    if (resources.isEmpty() || resources.size() > CustomTask.MAX_RESOURCES) {
      throw new InputException(
          "%s: its machines have %d resources, and there must be 1 to %d"
              .formatted(file, resources.size(), CustomTask.MAX_RESOURCES));
    }
    Extent finest = new Extent();
    finest.add(new BigDecimal("0.000001"));
    cluster =
        CustomCluster.of(
            resources,
            machines.stream().map(this::amounts).toList(),
            Collections.nCopies(resources.size(), finest));
    table = new TaskTable(file, cluster, MachineDetails.NONE, sink);
  }

  /** Adds a task, in any order of time. A higher priority goes first. */
  public void task(
      String job,
      double submitSeconds,
      double durationSeconds,
      long priority,
      Map<String, Double> request) {
    tasks++;
    if (!(submitSeconds >= 0
            && submitSeconds <= MAX_SECONDS
            && durationSeconds >= 0
            && durationSeconds <= MAX_SECONDS)
        || Math.abs((double) priority) > 0x1p53) {
      throw new InputException(
          "task %d: its times must be from 0 to %.0f s, and its priority within 2^53"
              .formatted(tasks, MAX_SECONDS));
    }
    request.forEach(
        (name, amount) -> {
          if (amount != 0 && !resources.contains(name)) {
            throw new InputException(
                "task %d asks for %s, and the machines have only %s"
                    .formatted(tasks, name, resources));
          }
        });
    List<BigDecimal> amounts = amounts(request);
    table.add(
        Math.round(1e6 * submitSeconds),
        Math.round(1e6 * durationSeconds),
        priority,
        job,
        IntStream.range(0, amounts.size())
            .mapToLong(i -> cluster.amount(i, amounts.get(i)))
            .toArray(),
        TaskDetail.of(Long.toString(tasks)));
  }

  /** Call once, after the last task. */
  public void finish() {
    table.finish("");
  }

  private List<BigDecimal> amounts(Map<String, Double> named) {
    return resources.stream()
        .map(name -> Quantities.amount(named.getOrDefault(name, 0.0).toString()))
        .toList();
  }
}
