package org.clustergym.internal.store;

import java.util.ArrayList;
import java.util.List;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.RowBlock;
import org.clustergym.internal.trace.Table;

/**
 * How blobs lie in the Chronicle Map. A blob is cut into pages, because the map sizes its segments
 * for entries of similar size. A page is a CRC-32C, a byte that says whether more follow, and data.
 */
final class Pages {
  static final int HEADER_BYTES = Integer.BYTES + 1;
  static final int MAX_DATA_BYTES = 4096;

  // Kinds of blob, the top byte of a key. Those below 64 are the ids of the tables.
  private static final int ATTEMPTS = 64;
  private static final int CHECKPOINTS = 67;
  private static final int BEGINNINGS = 68;
  private static final int ATTACHMENTS = 71;

  static final long SYMBOLS = key(65, 0, 0);
  static final long DOCUMENT = key(69, 0, 0);
  static final long DETAILS = key(70, 0, 0);
  static final Series USAGE_INDEX = new Series(key(66, 0, 0), 3, 1024);

  /** Small blocks, since a simulation reads a few rows here and there. */
  static final Series HISTORY = new Series(key(Table.TASK_EVENTS.id(), 0, 0), History.WIDTH, 64);

  /** A table in numbered {@link RowBlock}s. */
  record Series(long firstKey, int width, int blockRows) {
    long key(long row) {
      return firstKey + ((row / blockRows) << 16);
    }
  }

  static {
    // Before any Chronicle class loads: it would report its use over the network.
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
  }

  private Pages() {}

  /** The key of a blob's first page; the following pages count up from it. */
  private static long key(int kind, int major, int minor) {
    return (long) kind << 56 | (long) major << 32 | (long) minor << 16;
  }

  static long attempts(int machine, int period) {
    return key(ATTEMPTS, machine, period);
  }

  static long attachment(String name) {
    return key(ATTACHMENTS, name.hashCode() & 0xff_ffff, 0);
  }

  static Series table(Table table) {
    return new Series(key(table.id(), 0, 0), table.width(), table == Table.TASK_USAGE ? 128 : 1024);
  }

  static Series checkpoint(int hour) {
    return new Series(key(CHECKPOINTS, hour, 0), 1, 512);
  }

  static Series beginnings(int hour) {
    return new Series(key(BEGINNINGS, hour, 0), History.BEGINNING_WIDTH, 128);
  }

  static ChronicleMapBuilder<byte[], byte[]> builder() {
    requireOpens();
    return ChronicleMap.of(byte[].class, byte[].class)
        .constantKeySizeBySample(new byte[Long.BYTES]);
  }

  /** Without these, Chronicle Map fails in a static initialiser and names no fix. */
  private static void requireOpens() {
    List<String> flags = new ArrayList<>();
    for (String open : StringUtils.split(Disk.resource("opens.txt"))) {
      Module module =
          ModuleLayer.boot()
              .findModule(StringUtils.substringBefore(open, '/'))
              .orElseThrow(
                  () ->
                      new InputException(
                          "trace stores need a full JDK, and this Java has no "
                              + open
                              + ". Point JAVA_HOME at one"));
      if (!module.isOpen(StringUtils.substringAfter(open, '/'), Pages.class.getModule())) {
        flags.add("--add-opens=" + open + "=ALL-UNNAMED");
      }
    }
    if (!flags.isEmpty()) {
      throw new InputException(
          "trace stores need parts of the JDK opened. Start Java with: " + String.join(" ", flags));
    }
  }
}
