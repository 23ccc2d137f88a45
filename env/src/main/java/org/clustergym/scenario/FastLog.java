package org.clustergym.scenario;

/** A logarithm for a network's inputs: quick, rough, and the same on every machine. */
public final class FastLog {
  private FastLog() {}

  /** log2(1 + x) for x from 0 up: exact at powers of two, and straight between them. */
  public static float of(float x) {
    return (Float.floatToRawIntBits(1 + x) - 0x3F80_0000) * 0x1p-23f;
  }
}
