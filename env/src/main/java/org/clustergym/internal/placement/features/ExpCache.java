package org.clustergym.internal.placement.features;

import java.util.Arrays;
import org.clustergym.internal.lanes.StrictFloats;

/** exp(factor × x) behind a direct-mapped cache. */
final class ExpCache {
  /** Keeps exp finite on amounts far above a machine of the trace. */
  private static final double MAX_EXPONENT = 80;

  private final double factor;
  private final float[] arguments;
  private final float[] results;
  private final int shift;

  ExpCache(int entries, double factor) {
    this.factor = factor;
    arguments = new float[Integer.highestOneBit(2 * entries)];
    results = new float[arguments.length];
    Arrays.fill(results, 1);
    shift = Integer.numberOfLeadingZeros(arguments.length) + 1;
  }

  static float exp(double exponent) {
    return StrictFloats.exp(
        Math.abs(exponent) > MAX_EXPONENT ? Math.copySign(MAX_EXPONENT, exponent) : exponent);
  }

  float of(float x) {
    int slot = (Float.floatToRawIntBits(x) * 0x9E3779B9) >>> shift;
    if (arguments[slot] != x) {
      arguments[slot] = x;
      results[slot] = exp(factor * x);
    }
    return results[slot];
  }
}
