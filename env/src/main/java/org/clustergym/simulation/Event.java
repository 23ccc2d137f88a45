package org.clustergym.simulation;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvWriter;
import org.clustergym.internal.trace.Table;

/**
 * Something that happened in a simulation. A machine's event has {@link Amounts#UNKNOWN} for its
 * collection and index, and its capacity for {@code amounts}; an instance's has its request.
 */
public record Event(
    long micros, Type type, long collection, int index, long machine, Amounts amounts) {
  /** An instance's eleven, then a machine's three. */
  public enum Type {
    SUBMIT,
    SCHEDULE,
    EVICT,
    FAIL,
    FINISH,
    KILL,
    LOST,
    UPDATE_PENDING,
    UPDATE_RUNNING,
    QUEUE,
    ENABLE,
    MACHINE_ADD,
    MACHINE_REMOVE,
    MACHINE_UPDATE
  }

  private static final CsvColumns COLUMNS =
      CsvColumns.named("time_micros", "type", "collection", "index", "machine", "cpu", "memory");

  /** Amounts are written in the trace's unit, and unknown numbers as empty fields. */
  public static void writeCsv(List<Event> events, Path file) {
    CsvWriter.write(
        file,
        COLUMNS,
        events.stream()
            .map(
                event ->
                    List.of(
                        event.micros,
                        event.type,
                        CsvWriter.optional(event.collection),
                        CsvWriter.optional(event.index),
                        CsvWriter.optional(event.machine),
                        CsvWriter.millionths(event.amounts.cpu()),
                        CsvWriter.millionths(event.amounts.memory()))));
  }

  /**
   * Reads what {@link #writeCsv} wrote, in the file's order.
   *
   * @throws org.clustergym.InputException with the line of the first bad row
   */
  public static List<Event> readCsv(Path file) {
    List<Event> events = new ArrayList<>();
    CsvFile.read(
        file,
        COLUMNS,
        row ->
            events.add(
                new Event(
                    row.integer(0, Long.MAX_VALUE),
                    row.choice(1, Type.class),
                    row.optionalInteger(2, Long.MAX_VALUE),
                    (int) row.optionalInteger(3, Integer.MAX_VALUE),
                    row.optionalInteger(4, Long.MAX_VALUE),
                    new Amounts(
                        row.optionalMillionths(5, Table.UNIT),
                        row.optionalMillionths(6, Table.UNIT)))),
        reason -> {});
    return events;
  }
}
