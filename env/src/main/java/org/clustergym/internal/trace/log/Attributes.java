package org.clustergym.internal.trace.log;

import java.util.List;
import java.util.Locale;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.io.Times;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.Table;

/**
 * The columns of a log that policies see, though they are no resource. Tasks' values are in {@link
 * Table#TASK_ATTRIBUTES}.
 *
 * @param machineValues for each machine, its value of each of {@code ofMachines}
 */
public record Attributes(
    List<Attribute> ofTasks, List<Attribute> ofMachines, List<List<Double>> machineValues) {
  /** The name of the store's attachment. */
  public static final String LABEL = "attributes";

  private static final double LARGEST = 1e15;

  /**
   * One column.
   *
   * @param duration whether it is a time in seconds, which for a task runs down from its start
   */
  public record Attribute(String name, boolean duration) {
    /** From NAME or NAME=duration. */
    static Attribute parse(String typed) {
      String[] parts = typed.split("=", 2);
      if (parts[0].isBlank()
          || (parts.length == 2 && !parts[1].strip().toLowerCase(Locale.ROOT).equals("duration"))) {
        throw new InputException(
            "--attribute '%s' is not NAME or NAME=duration. Write it as one of those"
                .formatted(typed));
      }
      return new Attribute(ImportOptions.word(parts[0].strip()), parts.length == 2);
    }

    boolean isAmong(List<String> columns) {
      return MachinesFile.indexOf(name, columns) >= 0;
    }

    double of(CsvRow row, int column) {
      return duration
          ? Table.seconds(row.value(column, Times::duration))
          : row.value(
              column,
              text -> Quantities.number(text, -LARGEST, LARGEST),
              CsvRow.CORRECT_IT + ", or for a time write --attribute " + name + "=duration");
    }
  }
}
