package org.clustergym.scenario;

import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;

/**
 * A store that a {@link org.clustergym.trace.TraceFormat} has filled with {@link
 * org.clustergym.trace.TraceSink#document}.
 *
 * @param document what the format kept
 * @param fingerprint identifies that data
 */
public record Trace<T>(T document, String fingerprint) {
  /**
   * Reads the store of this name.
   *
   * @param rows a kind of rows that the document counts, by which a store of another format is told
   * @throws org.clustergym.InputException if there is no such store, or it has no such rows
   */
  public static <T> Trace<T> read(String name, String rows, Class<T> type) {
    TraceStore store = TraceStore.open(Home.standard(), name).requiring(rows);
    return new Trace<>(store.document(type), store.manifest().fingerprint());
  }
}
