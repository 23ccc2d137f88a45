package org.clustergym.internal.learn;

import org.clustergym.internal.util.Rng;

/** Draws a choice with a chance that grows exponentially with its score. For one thread. */
final class Softmax {
  private final double temperature;
  private final double[] odds;
  private double sum;

  Softmax(double temperature, int mostChoices) {
    this.temperature = temperature;
    odds = new double[mostChoices];
  }

  int draw(float[] scores, int choices, Rng rng) {
    float best = scores[0];
    for (int row = 1; row < choices; row++) {
      best = Math.max(best, scores[row]);
    }
    sum = 0;
    for (int row = 0; row < choices; row++) {
      odds[row] = Math.exp((scores[row] - best) / temperature);
      sum += odds[row];
    }
    int chosen = 0;
    for (double rest = rng.nextDouble() * sum - odds[0]; rest >= 0 && chosen < choices - 1; ) {
      rest -= odds[++chosen];
    }
    return chosen;
  }

  /** Of a choice in the last draw. */
  double logProbability(int choice) {
    return Math.log(odds[choice] / sum);
  }
}
