package org.clustergym.internal.lanes;

/** An operation on two floats. Those that need only one ignore the second. */
public enum Operator {
  COPY,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  MIN,
  MAX,
  EXCESS,
  ABOVE,
  SQRT,
  ABS,
  LOG;

  /** The bits of the float 1. */
  static final int ONE = 0x3F80_0000;

  /** The definition, which the vector form must match bit for bit. */
  public float of(float x, float y) {
    return switch (this) {
      case COPY -> x;
      case ADD -> x + y;
      case SUBTRACT -> x - y;
      case MULTIPLY -> x * y;
      case DIVIDE -> x / y;
      case MIN -> y < x ? y : x;
      case MAX -> x < y ? y : x;
      case EXCESS -> y < x ? x - y : 0;
      case ABOVE -> y < x ? 1 : 0;
      case SQRT -> (float) Math.sqrt(x);
      case ABS -> Math.abs(x);
      case LOG -> (Float.floatToRawIntBits(1 + x) - ONE) * 0x1p-23f;
    };
  }
}
