package org.clustergym.internal.placement.features;

import java.util.Arrays;
import org.clustergym.internal.lanes.StrictFloats;

/** exp(factor × x) behind a direct-mapped cache. */
final class ExpCache {
  /** Keeps exp finite on amounts far above a machine of the trace. */
  private static final double MAX_EXPONENT = 80;

  private static final int SLOT_BITS = 10;

  private final double factor;

  /** Each argument, and then its result. */
  private final float[] entries = new float[2 << SLOT_BITS];

  ExpCache(double factor) {
    this.factor = factor;
    Arrays.fill(entries, Float.NaN);
  }

  static float exp(double exponent) {
    return StrictFloats.exp(
        Math.abs(exponent) > MAX_EXPONENT ? Math.copySign(MAX_EXPONENT, exponent) : exponent);
  }

  float of(float x) {
    int at = 2 * ((Float.floatToRawIntBits(x) * 0x9E3779B9) >>> -SLOT_BITS);
    if (entries[at] != x) {
      entries[at] = x;
      entries[at + 1] = exp(factor * x);
    }
    return entries[at + 1];
  }
}
