package org.clustergym.internal.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.io.RowSorter;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.Symbols;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskEvent;
import org.clustergym.internal.trace.TaskUsage;
import org.clustergym.internal.util.Progress;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;
import org.jspecify.annotations.Nullable;

/** Turns a reader's rows into a store's data file, sorting on disk so that the heap stays flat. */
final class StoreBuilder implements TraceSink {
  private final Path scratch;
  private final TraceFormat format;
  private final ImportOptions options;
  private final Progress progress;
  private final Map<Table, RowSorter> sorters = new EnumMap<>(Table.class);
  private final Map<String, Long> skipped = new TreeMap<>();
  private final Map<String, Long> irregular = new TreeMap<>();
  private final Map<String, Long> tables = new LinkedHashMap<>();
  private @Nullable Object document;
  private @Nullable MachineDetails details;
  private final Map<String, Object> attachments = new TreeMap<>();
  private long epochSeconds;
  private final Symbols symbols = new Symbols();
  private long endMicros;
  private long maxPriority;

  StoreBuilder(Path scratch, TraceFormat format, ImportOptions options, Progress progress) {
    this.options = options;
    this.scratch = scratch;
    this.format = format;
    this.progress = progress;
    maxPriority = format.maxPriority();
    for (Table table : Table.values()) {
      // Sorting by every column leaves no trace of the order of files that have none.
      IntStream rest =
          format.ordered() || table == Table.TASK_EVENTS || table == Table.TASK_USAGE
              ? IntStream.empty()
              : IntStream.range(0, table.width());
      sorters.put(
          table,
          new RowSorter(
              scratch,
              table.width(),
              IntStream.concat(Arrays.stream(table.sortColumns()), rest).distinct().toArray()));
    }
  }

  @Override
  public void row(Table table, long[] row) {
    sorter(table).add(row);
    if (table == Table.TASK_EVENTS) {
      maxPriority = Math.max(maxPriority, row[TaskEvent.PRIORITY]);
      endMicros = row[Table.TIME] == Table.NEVER ? endMicros : Math.max(endMicros, row[Table.TIME]);
    }
  }

  @Override
  public void skipped(String reason) {
    skipped.merge(reason, 1L, Long::sum);
  }

  @Override
  public long symbol(String name) {
    return symbols.add(name);
  }

  @Override
  public void irregular(String rule, long count) {
    irregular.merge(rule, count, Long::sum);
  }

  @Override
  public void document(Object value, Map<String, Long> rows) {
    document = value;
    tables.putAll(new TreeMap<>(rows));
  }

  @Override
  public void details(MachineDetails machines) {
    details = machines;
  }

  @Override
  public void attach(String name, Object value) {
    attachments.put(name, value);
  }

  @Override
  public void epoch(long unixSeconds) {
    epochSeconds = unixSeconds;
  }

  @Override
  public Path scratch() {
    return scratch;
  }

  @Override
  public ImportOptions options() {
    return options;
  }

  Optional<Object> document() {
    return Optional.ofNullable(document);
  }

  @Override
  public Progress progress() {
    return progress;
  }

  long rows(Table table) {
    return sorter(table).rows();
  }

  private RowSorter sorter(Table table) {
    return requireNonNull(sorters.get(table));
  }

  Manifest build(Path dataFile, String formatName) throws IOException {
    try (BlobWriter blobs = new BlobWriter(scratch)) {
      List<long[]> machineEvents = new ArrayList<>();
      write(Table.MACHINE_EVENTS, blobs, row -> machineEvents.add(row.clone()));
      write(Table.JOB_EVENTS, blobs, row -> {});
      write(Table.MACHINE_ATTRIBUTES, blobs, row -> {});
      writeUsage(blobs);
      Stream.of(Table.GPU_NODES, Table.GPU_PODS, Table.TASKS)
          .filter(table -> rows(table) > 0)
          .forEach(table -> write(table, blobs, row -> {}));

      Machines machines = new Machines(machineEvents, format.ordered());
      AttemptIndexer indexer = new AttemptIndexer(machines, endMicros, scratch);
      ConstraintJoin constraints =
          new ConstraintJoin(sorter(Table.TASK_CONSTRAINTS).sorted(), symbols);
      HistoryWriter history =
          new HistoryWriter(blobs, endMicros, format.ordered(), constraints, indexer::accept);
      drain(Table.TASK_EVENTS, history::accept);
      history.finish();
      if (document != null) {
        blobs.put(Pages.DOCUMENT, Json.MAPPER.writeValueAsBytes(document));
      }
      String fingerprint = blobs.digestSoFar(details != null);
      // After the fingerprint, so that a log which is imported again still matches its earlier
      // runs.
      String detailsFingerprint = "";
      if (details != null) {
        write(Table.TASK_DETAILS, blobs, row -> {});
        write(Table.UNRUN_JOBS, blobs, row -> {});
        blobs.put(Pages.DETAILS, Json.MAPPER.writeValueAsBytes(details));
        writeAttachments(blobs);
        detailsFingerprint = blobs.digestSoFar(false);
      }

      if (epochSeconds != 0) {
        blobs.put(Pages.attachment(TraceStore.EPOCH), Json.MAPPER.writeValueAsBytes(epochSeconds));
      }
      blobs.put(Pages.SYMBOLS, Json.MAPPER.writeValueAsBytes(Map.of("names", symbols.names())));
      indexer.writeTo(blobs);
      blobs.build(dataFile, progress);
      irregular.putAll(indexer.irregular());
      Arrays.stream(Table.values())
          .filter(table -> rows(table) > 0 && !table.isDetail())
          .forEach(table -> tables.put(table.key(), rows(table)));
      return new Manifest(
          formatName,
          fingerprint,
          detailsFingerprint,
          dataFile.getFileName().toString(),
          Files.size(dataFile),
          tables,
          skipped,
          irregular,
          machines.count(),
          indexer.attempts(),
          endMicros,
          (int) maxPriority,
          List.of());
    }
  }

  /** A log with none is stored as before there were any, and so keeps its fingerprint. */
  private void writeAttachments(BlobWriter blobs) throws IOException {
    for (Map.Entry<String, Object> attachment : attachments.entrySet()) {
      blobs.put(
          Pages.attachment(attachment.getKey()),
          Json.MAPPER.writeValueAsBytes(attachment.getValue()));
    }
    if (!attachments.isEmpty() && rows(Table.SLURM_JOBS) > 0) {
      write(Table.SLURM_JOBS, blobs, row -> {});
      write(Table.PENDING_JOBS, blobs, row -> {});
    }
    if (rows(Table.TASK_ATTRIBUTES) > 0) {
      write(Table.TASK_ATTRIBUTES, blobs, row -> {});
    }
  }

  private void writeUsage(BlobWriter blobs) {
    RowWriter index = new RowWriter(blobs, Pages.USAGE_INDEX);
    int blockRows = Pages.table(Table.TASK_USAGE).blockRows();
    long[] seen = {0};
    write(
        Table.TASK_USAGE,
        blobs,
        row -> {
          if (seen[0]++ % blockRows == 0) {
            index.add(new long[] {row[TaskUsage.JOB], row[TaskUsage.INDEX], row[Table.TIME]});
          }
        });
    index.finish();
  }

  private void write(Table table, BlobWriter blobs, Consumer<long[]> alsoTo) {
    RowWriter writer = new RowWriter(blobs, Pages.table(table));
    drain(table, alsoTo.andThen(writer::add));
    writer.finish();
  }

  private void drain(Table table, Consumer<long[]> consumer) {
    long[] done = {0};
    sorter(table)
        .drain(
            row -> {
              consumer.accept(row);
              if (++done[0] % 4096 == 0 || done[0] == rows(table)) {
                progress.update("Sorting " + table.key(), done[0], rows(table));
              }
            });
  }
}
