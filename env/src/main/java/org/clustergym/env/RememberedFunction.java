package org.clustergym.env;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/** Applies a function to each choice whose argument differs from that of its row's last call. */
final class RememberedFunction implements Expression.Step {

  private final DoubleUnaryOperator function;

  /** For each row of the observation, its last argument and then the result. */
  private float[] last = {};

  RememberedFunction(DoubleUnaryOperator function) {

    this.function = function;
  }

  @Override
  public void run(Choices choices, float[][] slots) {
    if (last.length == 0) {
      last = new float[2 * choices.spec.rows()];
      Arrays.fill(last, Float.NaN);
    }
    // The loop that copies has no call in it, so that the JIT keeps it tight.
    for (int choice = copyKnown(choices, slots, 0);
        choice < choices.count;
        choice = copyKnown(choices, slots, choice + 1)) {
      int at = 2 * choices.rows[choice];
      last[at] = slots[1][choice];
      last[at + 1] = (float) function.applyAsDouble(last[at]);
      slots[0][choice] = last[at + 1];
    }
  }

  /** Returns the first choice from this one on whose argument is new. */
  private int copyKnown(Choices choices, float[][] slots, int from) {
    int choice = from;
    for (; choice < choices.count && last[2 * choices.rows[choice]] == slots[1][choice]; choice++) {
      slots[0][choice] = last[2 * choices.rows[choice] + 1];
    }
    return choice;
  }
}
