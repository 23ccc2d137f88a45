package org.clustergym.internal.learn;

import java.util.Map;
import java.util.TreeMap;

/**
 * The reward that one rollout collected, by simulated time. It is a baseline for the other rollouts
 * of its episode, which meet the same arrivals.
 */
final class ReturnByTime {
  /** Up to each moment at which the clock stopped. */
  private final TreeMap<Float, Double> byMicros = new TreeMap<>(Map.of(0f, 0.0));

  private double total;
  private long steps;

  /** Notes a step, which took the clock from one time to another. */
  void add(double reward, float fromMicros, float toMicros) {
    total += reward;
    steps++;
    if (toMicros > fromMicros) {
      byMicros.put(toMicros, total);
    }
  }

  double total() {
    return total;
  }

  long steps() {
    return steps;
  }

  /** What it collected from this time on. */
  double from(float micros) {
    Map.Entry<Float, Double> before = byMicros.floorEntry(micros);
    Map.Entry<Float, Double> after = byMicros.higherEntry(micros);
    if (after == null) {
      return micros > before.getKey() ? 0 : total - before.getValue();
    }
    double share = (micros - before.getKey()) / (after.getKey() - before.getKey());
    return total - (before.getValue() + share * (after.getValue() - before.getValue()));
  }
}
