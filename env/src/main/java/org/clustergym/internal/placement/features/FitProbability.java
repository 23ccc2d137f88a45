package org.clustergym.internal.placement.features;

import static java.lang.Math.min;

/**
 * Some kinds of waiting task, and a machine's chance to take one: exp(-SHARPNESS × its largest
 * shortfall). That is exp(-k × request) × exp(k × free), whose factors seldom change.
 */
final class FitProbability {
  static final double SHARPNESS = 25;

  private final int resources;
  private final float[] requestExps;
  private final float[] weights;
  private int kinds;

  FitProbability(int mostKinds, int resources) {
    this.resources = resources;
    requestExps = new float[mostKinds * resources];
    weights = new float[mostKinds];
  }

  void clear() {
    kinds = 0;
  }

  /** Begins a kind, which the next calls describe. */
  void addKind() {
    weights[kinds++] = 0;
  }

  void setRequestExp(int resource, float exp) {
    requestExps[(kinds - 1) * resources + resource] = exp;
  }

  void addWeight(float weight) {
    weights[kinds - 1] += weight;
  }

  /** The weighted sum of the chances, for a machine with these factors. */
  float of(float[] freeExps) {
    int last = resources - 1;
    float sum = 0;
    for (int kind = 0, at = 0; kind < kinds; kind++, at += resources) {
      // With up to two resources, as most clusters have, the inner loop is never entered.
      int least =
          min(order(requestExps[at] * freeExps[0]), order(requestExps[at + last] * freeExps[last]));
      for (int resource = 1; resource < last; resource++) {
        least = min(least, order(requestExps[at + resource] * freeExps[resource]));
      }
      sum += weights[kind] * Float.intBitsToFloat(min(least, order(1)));
    }
    return sum;
  }

  /** Floats of 0 or more are in the order of their bits, whose minimum is much quicker to take. */
  private static int order(float value) {
    return Float.floatToRawIntBits(value);
  }
}
