package org.clustergym.scenario;

import java.util.List;
import org.clustergym.env.Observation;
import org.clustergym.internal.util.Search;

/**
 * The scoring network's inputs, worked out from {@link Observation#values()} and the mask alone.
 * None grows with the number of machines. For one thread.
 */
public interface Features {
  List<String> sharedNames();

  List<String> rowNames();

  /** Fills {@link #shared} and a row for each choice, and returns how many those are. */
  int read(Observation observation);

  /** The inputs that are the same for every choice. */
  float[] shared();

  /** The inputs of each choice, row after row, in order of action. */
  float[] rows();

  int action(int row);

  /** The row of a legal action among the {@code count} that were read; -1 if it has none. */
  default int rowOf(Observation observation, int action, int count) {
    int row = Search.first(count, each -> action(each) >= action);
    return row < count && action(row) == action ? row : -1;
  }

  /** Writes the shared inputs, and then the action's own if it has a row, to [from, to). */
  default void copyRow(
      Observation observation, int action, int count, float[] into, int from, int to) {
    int row = rowOf(observation, action, count);
    int own = to - from - shared().length;
    System.arraycopy(shared(), 0, into, from, shared().length);
    if (row >= 0) {
      System.arraycopy(rows(), row * own, into, to - own, own);
    }
  }

  /** A copy of the first rows, each after the shared inputs. {@code own} is a row's width. */
  default float[] wholeRows(int count, int own) {
    int shared = shared().length;
    float[] whole = new float[count * (shared + own)];
    for (int row = 0; row < count; row++) {
      System.arraycopy(shared(), 0, whole, row * (shared + own), shared);
      System.arraycopy(rows(), row * own, whole, row * (shared + own) + shared, own);
    }
    return whole;
  }

  /** Whether there is a row for deferring. */
  default boolean defers() {
    return false;
  }
}
