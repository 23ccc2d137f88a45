package org.clustergym.trace;

import java.nio.file.Path;
import java.util.Map;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Progress;

/**
 * Takes what a reader finds, in any order of time. Only {@link #skipped} and {@link #document} are
 * for formats of your own.
 */
public interface TraceSink {
  /** Takes a row laid out as the table's class says. The reader may reuse the array. */
  void row(Table table, long[] row);

  /** Counts a line that holds no event. */
  void skipped(String reason);

  /** The number that stands for a name that recurs, such as a user's; BLANK for an empty one. */
  long symbol(String name);

  /** Counts something that was kept, but by a rule of ours. */
  default void irregular(String rule) {
    irregular(rule, 1);
  }

  /** The same, for several at once. */
  void irregular(String rule, long count);

  /** Keeps what is no table of numbers, as JSON. It counts as these rows. At most one per trace. */
  void document(Object value, Map<String, Long> rows);

  /** Keeps what a log says of its machines besides their amounts. */
  void details(MachineDetails machines);

  /** Keeps more of a log that has {@link #details}, as JSON under a name. */
  void attach(String name, Object value);

  /** Says when time 0 of the trace was, in Unix time. It changes no episode, and no fingerprint. */
  void epoch(long unixSeconds);

  /** A folder for files that do not outlast the import. */
  Path scratch();

  /** The values of the {@link TraceFormat#flags} that the user gave. */
  ImportOptions options();

  /** Where a reader says how far it has come. It may be called from several threads. */
  Progress progress();
}
