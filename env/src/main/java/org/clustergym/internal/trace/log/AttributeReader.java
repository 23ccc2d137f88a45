package org.clustergym.internal.trace.log;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.log.Attributes.Attribute;
import org.clustergym.trace.TraceSink;

/** Takes the columns that {@code --attribute} names into a store. */
final class AttributeReader {
  private final TraceSink sink;
  private final List<Attribute> named;
  private final long[] stored = new long[Table.TASK_ATTRIBUTES.width()];
  private List<Attribute> ofTasks = List.of();
  private int[] positions = {};

  AttributeReader(TraceSink sink) {
    this.sink = sink;
    named = sink.options().attributes().stream().map(Attribute::parse).toList();
    List<String> names = named.stream().map(Attribute::name).toList();
    if (named.size() > CustomTask.MAX_ATTRIBUTES) {
      throw new InputException(
          "--attribute names %d columns, and a log may have %d. Name fewer"
              .formatted(named.size(), CustomTask.MAX_ATTRIBUTES));
    }
    for (int i = 0; i < names.size(); i++) {
      if (MachinesFile.indexOf(names.get(i), names) != i) {
        throw new InputException("--attribute names " + names.get(i) + " twice. Keep one");
      }
      if (ColumnSurvey.isOutcome(names.get(i))) {
        throw new InputException(
            "--attribute %s would show a policy what becomes of a task. Name a column that was known at its submission, such as a prediction"
                .formatted(names.get(i)));
      }
    }
  }

  /** Those of these columns that are no attribute. */
  List<String> others(List<String> columns) {
    return columns.stream()
        .filter(column -> named.stream().noneMatch(each -> each.isAmong(List.of(column))))
        .toList();
  }

  /** Finds each attribute in either file or both, and stores those of the machines. */
  void begin(Path tasksFile, List<String> taskColumns, MachinesFile machines) {
    if (named.isEmpty()) {
      return;
    }
    ofTasks = among(taskColumns);
    positions =
        ofTasks.stream().mapToInt(each -> MachinesFile.indexOf(each.name(), taskColumns)).toArray();
    List<String> columns = machines.columns();
    List<Attribute> ofMachines = among(columns);
    for (Attribute each : named) {
      if (!ofTasks.contains(each) && !ofMachines.contains(each)) {
        throw new InputException(
            "%s:1: neither it nor the machines have a column %s. Give --attribute one of: %s"
                .formatted(
                    tasksFile,
                    each.name(),
                    String.join(
                        ", ",
                        Stream.concat(taskColumns.stream(), columns.stream())
                            .distinct()
                            .toList())));
      }
    }
    List<List<Double>> values = new ArrayList<>();
    machines.forEach(
        row ->
            values.add(
                ofMachines.stream()
                    .map(each -> each.of(row, MachinesFile.indexOf(each.name(), columns)))
                    .toList()));
    sink.attach(Attributes.LABEL, new Attributes(ofTasks, ofMachines, values));
  }

  private List<Attribute> among(List<String> columns) {
    return named.stream().filter(each -> each.isAmong(columns)).toList();
  }

  void addTask(CsvRow row, long submitMicros) {
    if (positions.length > 0) {
      stored[Table.TIME] = submitMicros;
      for (int i = 0; i < positions.length; i++) {
        stored[1 + i] = Double.doubleToLongBits(ofTasks.get(i).of(row, positions[i]));
      }
      sink.row(Table.TASK_ATTRIBUTES, stored);
    }
  }
}
