package org.clustergym.internal.learn;

import org.clustergym.internal.lanes.Lanes;
import org.clustergym.internal.util.Rng;

/** Chances that grow exponentially with the scores. */
record Softmax(double temperature) {
  /** Writes each choice's chance. Returns what {@link #logChance} takes as {@code logSum}. */
  double chances(float[] scores, int choices, float[] into) {
    float best = scores[Lanes.firstOfMost(scores, 1, choices)];
    double sum = 0;
    for (int choice = 0; choice < choices; choice++) {
      into[choice] = (float) Math.exp((scores[choice] - best) / temperature);
      sum += into[choice];
    }
    float perSum = (float) (1 / sum);
    for (int choice = 0; choice < choices; choice++) {
      into[choice] *= perSum;
    }
    return best / temperature + Math.log(sum);
  }

  double logChance(float score, double logSum) {
    return score / temperature - logSum;
  }

  static int draw(float[] chances, int choices, Rng rng) {
    int chosen = 0;
    for (double rest = rng.nextDouble() - chances[0]; rest >= 0 && chosen < choices - 1; ) {
      rest -= chances[++chosen];
    }
    return chosen;
  }
}
