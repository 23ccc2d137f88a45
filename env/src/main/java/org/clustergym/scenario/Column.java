package org.clustergym.scenario;

import org.clustergym.Internal;
import org.clustergym.env.Spec;

/** Where the values of one declared column go. */
public final class Column implements StateCopy.Fixed {
  private final Spec.Column declared;
  private final int place;
  private float[] values = {};
  private int offset;
  private int stride;

  Column(Spec.Column declared, int place) {
    this.declared = declared;
    this.place = place;
  }

  void bind(float[] storage, int firstRowAt, int rowWidth) {
    values = storage;
    offset = firstRowAt + place;
    stride = rowWidth;
  }

  Spec.Column declared() {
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
