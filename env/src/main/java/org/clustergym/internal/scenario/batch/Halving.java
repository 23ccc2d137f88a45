package org.clustergym.internal.scenario.batch;

import java.util.stream.IntStream;

/**
 * Powers of a half. {@link StrictMath} would take half of a step's time, and {@link Math} may give
 * other bits on another processor.
 */
final class Halving {
  private static final int STEP_BITS = 8;
  private static final int STEPS = 1 << STEP_BITS;
  private static final double LOG_STEP = StrictMath.log(2) / STEPS;
  private static final double[] BY_STEP =
      IntStream.range(0, STEPS).mapToDouble(step -> StrictMath.exp(-step * LOG_STEP)).toArray();

  private Halving() {}

  /** What is left of 1 after so many halvings, from 0 up, to 15 digits. */
  static double after(double halvings) {
    if (halvings >= -Double.MIN_EXPONENT) {
      return 0;
    }
    double floor = Math.floor(halvings * STEPS);
    int steps = (int) Double.doubleToRawLongBits(floor + 0x1p52);
    double x = (floor - halvings * STEPS) * LOG_STEP;
    double rest = 1 + x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120)))));
    double whole =
        Double.longBitsToDouble((long) (Double.MAX_EXPONENT - (steps >> STEP_BITS)) << 52);
    return whole * BY_STEP[steps & (STEPS - 1)] * rest;
  }
}
