package org.clustergym.trace;

import java.nio.file.Path;
import java.util.List;
import org.clustergym.internal.trace.Band;
import org.clustergym.internal.trace.Table;

/**
 * Reads one format of trace for {@code import}, and is found through {@link
 * java.util.ServiceLoader}. A format of your own needs only the first two methods, and gives what
 * it reads to a {@link LogWriter}.
 */
public interface TraceFormat {
  /** The word after {@code import}. Two formats of one name are an error. */
  String name();

  /** Reads the folder or file, as published, into the sink. */
  void read(Path path, TraceSink sink);

  /** The flags of {@code import} that it heeds. */
  default List<String> flags() {
    return List.of();
  }

  /** The highest priority that the format documents. */
  default int maxPriority() {
    return 0;
  }

  /** The tables without which a trace is of no use, unless it is a {@link TraceSink#document}. */
  default List<Table> required() {
    return List.of(Table.TASKS);
  }

  /** From the lowest up. */
  default List<Band> bands() {
    return List.of(new Band("all", 0));
  }

  /** Whether the order of the files' rows says which of two events of one time came first. */
  default boolean ordered() {
    return true;
  }
}
