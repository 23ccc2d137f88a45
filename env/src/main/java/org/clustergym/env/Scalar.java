package org.clustergym.env;

/** A number that all choices share, which {@link Features#write} sets at each decision. */
public final class Scalar extends Expression {
  /** One that is 0 until it is set. */
  public Scalar() {
    super(true);
  }

  /** Stores it as a 32-bit float. */
  public void set(double newValue) {
    values[0] = (float) newValue;
  }

  /** The value that it has now. */
  public float get() {
    return values[0];
  }
}
