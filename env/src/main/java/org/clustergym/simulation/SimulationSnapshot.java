package org.clustergym.simulation;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvWriter;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.trace.Table;
import org.jspecify.annotations.Nullable;

/** A moment of a {@link Simulation}: where each instance is, and how far its events have moved. */
public final class SimulationSnapshot {
  private static final Format<Header> FORMAT = Format.of("clustergym-simulation", Header.class);
  private static final String HEADER_FILE = "simulation.json";
  private static final String INSTANCES_FILE = "instances.csv";
  private static final CsvColumns COLUMNS =
      CsvColumns.named(
          "collection",
          "index",
          "state",
          "machine",
          "queued_at_micros",
          "shift_micros",
          "paused_at_micros",
          "history_row");

  record Header(
      String trace,
      String traceFingerprint,
      Simulation.Placer placer,
      long startMicros,
      long endMicros,
      long nowMicros) {
    Header at(long micros) {
      return new Header(trace, traceFingerprint, placer, startMicros, endMicros, micros);
    }
  }

  record Content(Header header, List<Timeline.Saved> instances) {}

  final Content content;

  SimulationSnapshot(Content content) {
    this.content = content;
  }

  /** Writes {@code instances.csv} and {@code simulation.json} to a new or empty folder. */
  public void write(Path folder) {
    String[] present = folder.toFile().list();
    if (present != null && present.length > 0) {
      throw new InputException(
          folder + " is not empty. Choose another folder, so that nothing is overwritten");
    }
    CsvWriter.write(
        folder.resolve(INSTANCES_FILE),
        COLUMNS,
        content.instances().stream()
            .map(
                saved ->
                    List.of(
                        saved.collection(),
                        saved.index(),
                        saved.state(),
                        CsvWriter.optional(saved.machine()),
                        saved.queuedAtMicros(),
                        saved.shiftMicros(),
                        CsvWriter.optional(saved.pausedAtMicros()),
                        saved.historyRow())));
    // Last, so that a folder which has it is whole.
    FORMAT.write(folder.resolve(HEADER_FILE), content.header());
  }

  /**
   * Reads a folder that {@link #write} filled. {@link Simulation#restore} checks it against the
   * trace.
   *
   * @throws InputException if a file is missing or damaged
   */
  public static SimulationSnapshot read(Path folder) {
    Header header = FORMAT.read(folder.resolve(HEADER_FILE));
    long maxMicros = Table.MAX_SECONDS * Table.MICROS_PER_SECOND;
    List<Timeline.Saved> instances = new ArrayList<>();
    CsvFile.read(
        folder.resolve(INSTANCES_FILE),
        COLUMNS,
        row ->
            instances.add(
                new Timeline.Saved(
                    row.integer(0, Long.MAX_VALUE),
                    (int) row.integer(1, Integer.MAX_VALUE),
                    row.choice(2, Timeline.Phase.class),
                    row.optionalInteger(3, Long.MAX_VALUE),
                    row.signedInteger(4, maxMicros),
                    row.signedInteger(5, maxMicros),
                    row.optionalInteger(6, maxMicros),
                    row.integer(7, Long.MAX_VALUE))),
        reason -> {});
    instances.sort(
        Comparator.comparingLong(Timeline.Saved::collection)
            .thenComparingInt(Timeline.Saved::index));
    return new SimulationSnapshot(new Content(header, instances));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SimulationSnapshot snapshot && content.equals(snapshot.content);
  }

  @Override
  public int hashCode() {
    return content.hashCode();
  }
}
