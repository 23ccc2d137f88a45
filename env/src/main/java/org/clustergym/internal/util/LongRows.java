package org.clustergym.internal.util;

import java.util.Arrays;

/** A growing table of longs in one array. */
public final class LongRows {
  private final int width;
  private long[] cells = {};
  private int size;

  public LongRows(int width) {
    this.width = width;
  }

  public int size() {
    return size;
  }

  /** Forgets the rows from this one on. */
  public void truncate(int rows) {
    size = rows;
  }

  /** Adds a row of zeros, and returns its number. */
  public int add() {
    if (size * width == cells.length) {
      cells = Arrays.copyOf(cells, Math.multiplyExact(width, Math.max(64, size + size / 2)));
    }
    Arrays.fill(cells, size * width, (size + 1) * width, 0);
    return size++;
  }

  public long get(int row, int column) {
    return cells[row * width + column];
  }

  public void set(int row, int column, long value) {
    cells[row * width + column] = value;
  }

  /** Returns the new value. */
  public long increase(int row, int column, long by) {
    return cells[row * width + column] += by;
  }
}
