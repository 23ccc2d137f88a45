package org.clustergym.internal.lanes;

/**
 * The floats that StrictMath gives, which are the same on every machine. Math is several times
 * quicker and at most an ulp of a double away, so it nearly always tells which float that is.
 */
public final class StrictFloats {
  private StrictFloats() {}

  public static float exp(double x) {
    double near = Math.exp(x);
    return (float) (isClear(near) ? near : StrictMath.exp(x));
  }

  public static float log(double x) {
    double near = Math.log(x);
    return (float) (isClear(near) ? near : StrictMath.log(x));
  }

  public static float pow(double base, double exponent) {
    double near = Math.pow(base, exponent);
    return (float) (isClear(near) ? near : StrictMath.pow(base, exponent));
  }

  private static boolean isClear(double near) {
    return (float) (near * (1 + 1e-15)) == (float) (near * (1 - 1e-15));
  }
}
