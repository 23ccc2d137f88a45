package org.clustergym.env;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/** Applies a function to each choice whose argument differs from that of its row's last call. */
final class RememberedFunction implements Expression.Step {
  private final Expression argument;
  private final DoubleUnaryOperator function;

  /** For each row of the observation, its last argument and then the result. */
  private float[] last = {};

  RememberedFunction(Expression argument, DoubleUnaryOperator function) {
    this.argument = argument;
    this.function = function;
  }

  @Override
  public void run(Choices choices, Expression into) {
    if (last.length == 0) {
      last = new float[2 * choices.spec.rows()];
      Arrays.fill(last, Float.NaN);
    }
    for (int choice = 0; choice < choices.count; choice++) {
      int at = 2 * choices.rows[choice];
      float x = argument.values[choice];
      if (last[at] != x) {
        last[at] = x;
        last[at + 1] = (float) function.applyAsDouble(x);
      }
      into.values[choice] = last[at + 1];
    }
  }
}
