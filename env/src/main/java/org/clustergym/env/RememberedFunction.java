package org.clustergym.env;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/** Applies a function to each choice whose argument differs from that of its row's last call. */
final class RememberedFunction implements Expression.Step {
  private final DoubleUnaryOperator function;

  /** By environment: for each row of the observation, its last argument and then the result. */
  private float[][] remembered = {};

  RememberedFunction(DoubleUnaryOperator function) {
    this.function = function;
  }

  @Override
  public void run(Choices choices, float[][] slots) {
    float[] last = memoryOf(choices);
    // The loop that copies has no call in it, so that the JIT keeps it tight.
    for (int choice = copyKnown(last, choices, slots, 0);
        choice < choices.count;
        choice = copyKnown(last, choices, slots, choice + 1)) {
      int at = 2 * choices.rows[choice];
      last[at] = slots[1][choice];
      last[at + 1] = (float) function.applyAsDouble(last[at]);
      slots[0][choice] = last[at + 1];
    }
  }

  private float[] memoryOf(Choices choices) {
    int environment = choices.environment;
    if (environment >= remembered.length) {
      remembered = Arrays.copyOf(remembered, 2 * environment + 1);
    }
    if (remembered[environment] == null) {
      remembered[environment] = new float[2 * choices.spec.rows()];
      Arrays.fill(remembered[environment], Float.NaN);
    }
    return remembered[environment];
  }

  /** Returns the first choice from this one on whose argument is new. */
  private static int copyKnown(float[] last, Choices choices, float[][] slots, int from) {
    int choice = from;
    for (; choice < choices.count && last[2 * choices.rows[choice]] == slots[1][choice]; choice++) {
      slots[0][choice] = last[2 * choices.rows[choice] + 1];
    }
    return choice;
  }
}
