package org.clustergym.env;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.clustergym.Internal;
import org.clustergym.internal.util.Search;
import org.clustergym.scenario.Column;

/**
 * An agent's inputs: some that all choices share, and a row for each choice. A subclass declares
 * each input once, and works it out from the observation alone. For one thread.
 *
 * <p>Keep each input near -2 to 2 on any size of cluster. Saved agents depend on the inputs' order.
 */
public abstract class Features {
  private final List<Column> sharedColumns = new ArrayList<>();
  private final List<Column> rowColumns = new ArrayList<>();
  private final int mostRows;
  private float[] shared = {};
  private float[] rows = {};
  private int[] actions = {};
  private int count;

  /** For decisions with at most so many choices. */
  protected Features(int mostRows) {
    this.mostRows = mostRows;
  }

  /** Declares an input that is the same for every choice. Write it as row 0. */
  protected final Column shared(String name, String meaning) {
    return declare(sharedColumns, name, meaning);
  }

  /** Declares an input of each choice. */
  protected final Column column(String name, String meaning) {
    return declare(rowColumns, name, meaning);
  }

  private static Column declare(List<Column> among, String name, String meaning) {
    among.add(
        new Column(
            new Column.Declared(name, -Float.MAX_VALUE, Float.MAX_VALUE, "", meaning),
            among.size()));
    return among.get(among.size() - 1);
  }

  /** Writes the shared inputs. Calls {@link #add} for each choice, in order, and writes its row. */
  protected abstract void write(Observation seen);

  /** Adds the row of a legal action, and returns its number. */
  protected final int add(int action) {
    actions[count] = action;
    return count++;
  }

  /** The same, with zeros in each of its columns. */
  protected final int addZeros(int action) {
    Arrays.fill(rows, count * rowColumns.size(), (count + 1) * rowColumns.size(), 0);
    return add(action);
  }

  /** Drops the rows that have been added. */
  protected final void clear() {
    count = 0;
  }

  /** Whether it has a row for the action that defers. */
  public boolean defers() {
    return false;
  }

  /** Works the inputs out, and returns how many rows there are. */
  @Internal
  public final int read(Observation seen) {
    allocate();
    count = 0;
    write(seen);
    return count;
  }

  /** Only a subclass that is whole has declared all its inputs. */
  private void allocate() {
    if (actions.length == 0) {
      actions = new int[mostRows];
      shared = new float[sharedColumns.size()];
      rows = new float[Math.multiplyExact(mostRows, rowColumns.size())];
      sharedColumns.forEach(column -> column.bind(shared, 0, 0));
      rowColumns.forEach(column -> column.bind(rows, 0, rowColumns.size()));
    }
  }

  @Internal
  public final int mostRows() {
    return mostRows;
  }

  @Internal
  public final List<Spec.Column> sharedColumns() {
    return sharedColumns.stream().map(Spec.Column::of).toList();
  }

  @Internal
  public final List<Spec.Column> rowColumns() {
    return rowColumns.stream().map(Spec.Column::of).toList();
  }

  @Internal
  public final List<String> sharedNames() {
    return sharedColumns().stream().map(Spec.Column::name).toList();
  }

  @Internal
  public final List<String> rowNames() {
    return rowColumns().stream().map(Spec.Column::name).toList();
  }

  /** The shared inputs that were last read. */
  @Internal
  public final float[] shared() {
    allocate();
    return shared;
  }

  /** The inputs of each choice, row after row. */
  @Internal
  public final float[] rows() {
    return rows;
  }

  @Internal
  public final int action(int row) {
    return actions[row];
  }

  /** The row of a legal action among those that were read; -1 if it has none. */
  @Internal
  public int rowOf(Observation seen, int action) {
    int row =
        action < count && actions[action] == action
            ? action
            : Search.first(count, each -> actions[each] >= action);
    return row < count && actions[row] == action ? row : -1;
  }

  /** Writes the shared inputs, and then the action's own if it has a row. */
  @Internal
  public final void copyRow(Observation seen, int action, float[] into, int at) {
    int row = rowOf(seen, action);
    System.arraycopy(shared, 0, into, at, shared.length);
    if (row >= 0) {
      System.arraycopy(rows, row * rowColumns.size(), into, at + shared.length, rowColumns.size());
    }
  }

  /** A copy of the rows that were read, each after the shared inputs. */
  @Internal
  public final float[] wholeRows() {
    int own = rowColumns.size();
    float[] whole = new float[count * (shared.length + own)];
    for (int row = 0, at = 0; row < count; row++, at += shared.length + own) {
      System.arraycopy(shared, 0, whole, at, shared.length);
      System.arraycopy(rows, row * own, whole, at + shared.length, own);
    }
    return whole;
  }
}
