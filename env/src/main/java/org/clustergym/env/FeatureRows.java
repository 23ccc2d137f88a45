package org.clustergym.env;

import java.nio.FloatBuffer;
import java.util.stream.IntStream;
import org.clustergym.Internal;

/**
 * The features of one decision row by row, on their way to the part {@code features}. That has a
 * row for each action, of zeros if it is illegal.
 */
@Internal
public final class FeatureRows {
  private final FeatureTable table;
  private final Expression[] columns;
  private final float[] zeros;

  /** The columns that differ from row to row. The last is repeated up to a multiple of four. */
  private final int[] unshared;

  /** The rows of the legal actions, with no gaps. */
  private float[] values = {};

  private int rows;

  /** A place for the part, which begins as zeros and is written by {@link #copyTo} alone. */
  public static final class Target {
    private final FloatBuffer floats;
    private final int offset;

    // The actions whose rows are not zeros, in the order of the table.
    private int[] actions = {};
    private int written;

    public Target(FloatBuffer floats, int offset) {
      this.floats = floats;
      this.offset = offset;
    }
  }

  public FeatureRows(FeatureTable table) {
    this.table = table;
    columns = table.inputs().stream().map(Features.Input::value).toArray(Expression[]::new);
    zeros = new float[columns.length];
    int[] own = IntStream.range(0, columns.length).filter(i -> !columns[i].shared).toArray();
    unshared =
        IntStream.range(0, (own.length + 3) & -4)
            .map(i -> own[Math.min(i, own.length - 1)])
            .toArray();
  }

  /**
   * Works the rows out. There are none before an episode, or once it is over.
   *
   * @param environment tells apart the environments that take turns. If there are several, the
   *     features must be {@link Features#isStateless stateless}
   */
  public void read(Observation seen, int environment) {
    rows = seen.isOver() ? 0 : table.read(seen, environment);
    int size = rows * columns.length;
    if (size > values.length) {
      values = new float[2 * size];
    }
    if (size > 0) {
      // The first row is copied to the others for its shared columns, and the rest are put over it.
      table.copyRow(0, values, 0);
      for (int done = columns.length; done < size; done *= 2) {
        System.arraycopy(values, 0, values, done, Math.min(done, size - done));
      }
      for (int i = 0; i < unshared.length; i += 4) {
        fill(unshared[i], unshared[i + 1], unshared[i + 2], unshared[i + 3]);
      }
    }
  }

  /** Four columns in one pass take half the time of four passes. */
  private void fill(int a, int b, int c, int d) {
    float[] ofA = columns[a].values;
    float[] ofB = columns[b].values;
    float[] ofC = columns[c].values;
    float[] ofD = columns[d].values;
    for (int row = 1, start = columns.length; row < rows; row++, start += columns.length) {
      values[start + a] = ofA[row];
      values[start + b] = ofB[row];
      values[start + c] = ofC[row];
      values[start + d] = ofD[row];
    }
  }

  /** Writes the rows that were last read, and clears those that are no longer legal. */
  public void copyTo(Target target, byte[] mask) {
    int width = columns.length;
    for (int row = 0; row < target.written; row++) {
      if (rows == 0 || mask[target.actions[row]] == 0) {
        target.floats.put(target.offset + target.actions[row] * width, zeros);
      }
    }
    target.written = rows;
    if (rows > target.actions.length) {
      target.actions = new int[2 * rows];
    }
    // The rows of neighbouring actions go in one piece.
    for (int first = 0, row = 0; row < rows; row++) {
      target.actions[row] = table.action(row);
      if (row == rows - 1 || table.action(row + 1) != table.action(row) + 1) {
        int to = target.offset + table.action(first) * width;
        target.floats.put(to, values, first * width, (row + 1 - first) * width);
        first = row + 1;
      }
    }
  }
}
