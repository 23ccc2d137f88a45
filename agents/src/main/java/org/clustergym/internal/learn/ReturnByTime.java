package org.clustergym.internal.learn;

import java.util.Arrays;

/**
 * The reward that one rollout collected, by simulated time. It is a baseline for the other rollouts
 * of its episode, which meet the same arrivals. For one thread.
 */
final class ReturnByTime {
  // The moments at which the clock stopped, and the reward up to each.
  private float[] micros = new float[64];
  private double[] totals = new double[micros.length];
  private int moments = 1;

  /** The moment of the last look-up. The next is mostly just after it. */
  private int cursor;

  private double total;
  private long steps;

  /** Notes a step, which took the clock from one time to another. */
  void add(double reward, float fromMicros, float toMicros) {
    total += reward;
    steps++;
    if (toMicros > fromMicros) {
      if (moments == micros.length) {
        micros = Arrays.copyOf(micros, 4 * moments);
        totals = Arrays.copyOf(totals, micros.length);
      }
      micros[moments] = toMicros;
      totals[moments++] = total;
    }
  }

  double total() {
    return total;
  }

  long steps() {
    return steps;
  }

  /** What it collected from this time on. Between two moments, reward accrues evenly. */
  double from(float time) {
    if (time >= micros[moments - 1]) {
      return time > micros[moments - 1] ? 0 : total - totals[moments - 1];
    }
    while (micros[cursor] > time) {
      cursor--;
    }
    while (micros[cursor + 1] <= time) {
      cursor++;
    }
    double share = (time - micros[cursor]) / (micros[cursor + 1] - micros[cursor]);
    return total - (totals[cursor] + share * (totals[cursor + 1] - totals[cursor]));
  }
}
