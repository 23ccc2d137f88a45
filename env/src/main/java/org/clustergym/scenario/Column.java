package org.clustergym.scenario;

import org.clustergym.Internal;

/** Where the values of one declared column go. */
public final class Column implements StateCopy.Fixed {
  /** A column as a scenario has declared it. */
  @Internal
  public record Declared(String name, float low, float high, String unit, String meaning) {}

  private final Declared declared;
  private final int place;
  private float[] values = {};
  boolean read = true;
  private int offset;
  private int stride;

  @Internal
  public Column(Declared declared, int place) {
    this.declared = declared;
    this.place = place;
  }

  @Internal
  public void bind(float[] storage, int firstRowAt, int rowWidth) {
    values = storage;
    offset = firstRowAt + place;
    stride = rowWidth;
  }

  @Internal
  public Declared declared() {
    return declared;
  }

  /** Writes the value of a row, from 0, as a 32-bit float. */
  public void set(int row, double value) {
    values[offset + row * stride] = (float) value;
  }

  /** Writes 1 or 0. */
  public void set(int row, boolean value) {
    values[offset + row * stride] = value ? 1 : 0;
  }

  /**
   * False if nothing reads it, as under a formula that names only other columns. A scenario may
   * then save the work of writing it.
   */
  public boolean isRead() {
    return read;
  }

  /** The value that a row has now. */
  public float get(int row) {
    return values[offset + row * stride];
  }

  /** Its position within a row. */
  @Internal
  public int place() {
    return place;
  }
}
