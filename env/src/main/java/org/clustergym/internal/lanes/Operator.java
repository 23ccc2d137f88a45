package org.clustergym.internal.lanes;

/**
 * An operation on up to three floats. Its plain form is the static method of its name. Its vector
 * form is a list of the Vector API's methods in postfix order, on x, y, z and constants. The two
 * give the same bits.
 */
public enum Operator {
  COPY("x"),
  ADD("x y add"),
  SUBTRACT("x y sub"),
  MULTIPLY("x y mul"),
  DIVIDE("x y div"),
  // Java's own min and max are several instructions each.
  MIN("x y y x lt blend"),
  MAX("x y x y lt blend"),
  EXCESS("0 x y sub y x lt blend"),
  ABOVE("0 1 y x lt blend"),
  SELECT("y z x 0 eq blend"),
  SQRT("x sqrt"),
  ABS("x abs"),
  LOG("x 1 add bitsAboveOne 0x1p-23 mul");

  /** The bits of the float 1. */
  static final int ONE = 0x3F80_0000;

  final String vectorForm;

  Operator(String vectorForm) {
    this.vectorForm = vectorForm;
  }

  static float copy(float x) {
    return x;
  }

  static float add(float x, float y) {
    return x + y;
  }

  static float subtract(float x, float y) {
    return x - y;
  }

  static float multiply(float x, float y) {
    return x * y;
  }

  static float divide(float x, float y) {
    return x / y;
  }

  static float min(float x, float y) {
    return y < x ? y : x;
  }

  static float max(float x, float y) {
    return x < y ? y : x;
  }

  static float excess(float x, float y) {
    return y < x ? x - y : 0;
  }

  static float above(float x, float y) {
    return y < x ? 1 : 0;
  }

  static float select(float x, float y, float z) {
    return x == 0 ? z : y;
  }

  static float sqrt(float x) {
    return (float) Math.sqrt(x);
  }

  static float abs(float x) {
    return Math.abs(x);
  }

  static float log(float x) {
    return (Float.floatToRawIntBits(1 + x) - ONE) * 0x1p-23f;
  }
}
