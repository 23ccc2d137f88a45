package org.clustergym.env;

/** A number for each choice, which {@link Features#write} sets row by row at each decision. */
public final class RowValues extends Expression {
  RowValues() {
    super(false);
  }

  /** Stores the value of a row, from 0, as a 32-bit float. */
  public void set(int row, double value) {
    values[row] = (float) value;
  }

  /** The value that a row has now. */
  public float get(int row) {
    return values[row];
  }
}
