package org.clustergym.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import net.openhft.chronicle.map.ChronicleMap;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.trace.Band;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.Symbols;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.LongRows;
import org.jspecify.annotations.Nullable;

/**
 * An imported trace, memory-mapped and shared by threads and processes. Its data never changes, so
 * each store is opened once and stays open as long as the process.
 */
public final class TraceStore {
  static final String EPOCH = "epoch";

  private static final Map<Path, TraceStore> OPEN = new ConcurrentHashMap<>();

  private final String name;
  private final Manifest manifest;
  private final ChronicleMap<byte[], byte[]> map;
  private final Machines machines;
  private final AttemptCache attempts;

  // Read on first use, as slices need none of them.
  private @Nullable Symbols symbols;
  private @Nullable Attributes attributes;
  private @Nullable LongRows usageIndex;

  private TraceStore(String name, Manifest manifest, Path data) {
    this.name = name;
    this.manifest = manifest;
    try {
      DataFile.damage(data, manifest)
          .ifPresent(
              cause -> {
                throw damaged(name, cause);
              });
    } catch (IOException e) {
      throw Disk.failure("read", data, e);
    }
    if (!Files.isWritable(data)) {
      throw new InputException(
          data
              + " must be writable, as readers keep their locks in it. Copy the store or change its mode");
    }
    try {
      map = Pages.builder().createPersistedTo(data.toFile());
    } catch (IOException | RuntimeException | AssertionError e) {
      throw e instanceof InputException refusal
          ? refusal
          : damaged(name, String.valueOf(e.getMessage()));
    }
    List<long[]> events = new ArrayList<>();
    reader(Pages.table(Table.MACHINE_EVENTS)).forEach(row -> events.add(row.clone()));
    machines =
        // A log has none, and so opens without the code of the format that it came from.
        new Machines(
            events, events.isEmpty() || TraceFormats.named(manifest.traceFormat()).ordered());
    attempts =
        new AttemptCache(
            machines.count(), Attempts.periodOf(manifest.endMicros(), manifest.endMicros()) + 1);
  }

  public static TraceStore open(Home home, String name) {
    Manifest manifest = home.manifest(name);
    Path data = home.store(name).resolve(manifest.dataFile()).toAbsolutePath();
    return OPEN.computeIfAbsent(data, file -> new TraceStore(name, manifest, file));
  }

  static InputException damaged(String name, String cause) {
    return new InputException(
        "the trace store '" + name + "' is damaged: " + cause + ". Import it again");
  }

  public String name() {
    return name;
  }

  public Manifest manifest() {
    return manifest;
  }

  public Machines machines() {
    return machines;
  }

  public Attempts newAttemptCursor() {
    return new Attempts(new BlobReader(map, name), attempts, manifest.endMicros());
  }

  public List<Band> bands() {
    return TraceFormats.named(manifest.traceFormat()).bands();
  }

  public RowReader newHistoryReader() {
    return reader(Pages.HISTORY);
  }

  /** The last hour that has a checkpoint. */
  public int lastHour() {
    return History.hourOf(manifest.endMicros());
  }

  /** The latest {@link History} row of each task that is alive just before this hour. */
  public void forEachAlive(int hour, LongConsumer rows) {
    reader(Pages.checkpoint(hour)).forEach(row -> rows.accept(row[0]));
  }

  /**
   * The lives that begin in this hour, in order of task, in an array that the consumer must not
   * keep.
   */
  public void forEachBeginning(int hour, Consumer<long[]> lives) {
    reader(Pages.beginnings(hour)).forEach(lives);
  }

  public synchronized Symbols symbols() {
    if (symbols == null) {
      Symbols read = new Symbols();
      String json = UTF_8.decode(new BlobReader(map, name).get(Pages.SYMBOLS)).toString();
      Json.parse(json, "the names of the store '" + name + "'")
          .path("names")
          .forEach(each -> read.add(each.asText()));
      symbols = read;
    }
    return symbols;
  }

  public synchronized Attributes attributes() {
    if (attributes == null) {
      attributes =
          new Attributes(reader(Pages.table(Table.MACHINE_ATTRIBUTES)), machines, symbols());
    }
    return attributes;
  }

  public long rows(Table table) {
    return manifest.tables().getOrDefault(table.key(), 0L);
  }

  public boolean has(Table table) {
    return rows(table) > 0;
  }

  /** This store, if it is of the kind that has the table. */
  public TraceStore requiring(Table table) {
    return requiring(table.key());
  }

  public TraceStore requiring(String rows) {
    if (!manifest.tables().containsKey(rows)) {
      throw new InputException(
          "this needs a trace with %s, and the store '%s' is of the format %s. Choose another"
              .formatted(rows, name, manifest.traceFormat()));
    }
    return this;
  }

  /** What the trace's reader kept besides tables. */
  public <T> T document(Class<T> type) {
    return json(Pages.DOCUMENT, type);
  }

  /** Whether it has {@link Table#TASK_DETAILS}, as a log does unless its store is of version 1. */
  public boolean hasDetails() {
    return !manifest.detailsFingerprint().isEmpty();
  }

  public MachineDetails machineDetails() {
    return hasDetails() ? json(Pages.DETAILS, MachineDetails.class) : MachineDetails.NONE;
  }

  /** What the trace's reader attached under this name. Stores of earlier releases have nothing. */
  public <T> Optional<T> attachment(String label, Class<T> type) {
    long key = Pages.attachment(label);
    return new BlobReader(map, name).has(key) ? Optional.of(json(key, type)) : Optional.empty();
  }

  /** The Unix time of the trace's time 0, where its clock is its own and it says so; else 0. */
  public long epochSeconds() {
    return attachment(EPOCH, Long.class).orElse(0L);
  }

  private <T> T json(long key, Class<T> type) {
    ByteBuffer json = new BlobReader(map, name).get(key);
    try {
      return Json.STREAM.readValue(new ByteBufferBackedInputStream(json), type);
    } catch (IOException e) {
      throw damaged(name, String.valueOf(e.getMessage()));
    }
  }

  public RowReader newReader(Table table) {
    return reader(Pages.table(table));
  }

  /** Gives each row in an array that the consumer must not keep. */
  public void forEachRow(Table table, Consumer<long[]> consumer) {
    reader(Pages.table(table)).forEach(consumer);
  }

  public synchronized Usage newUsageReader() {
    if (usageIndex == null) {
      LongRows index = new LongRows(Pages.USAGE_INDEX.width());
      reader(Pages.USAGE_INDEX)
          .forEach(
              first -> {
                int row = index.add();
                IntStream.range(0, first.length)
                    .forEach(column -> index.set(row, column, first[column]));
              });
      usageIndex = index;
    }
    return new Usage(reader(Pages.table(Table.TASK_USAGE)), usageIndex);
  }

  private RowReader reader(Pages.Series series) {
    return new RowReader(new BlobReader(map, name), series);
  }
}
