package org.clustergym.internal.network;

import java.util.Arrays;
import org.clustergym.internal.lanes.Lanes;
import org.clustergym.internal.lanes.LanesInUse;
import org.clustergym.network.Decision;
import org.clustergym.network.Loss;

/**
 * The gradient of a loss for the default network, which has one layer. It works a decision at a
 * time, within the first-level cache, and so takes a fraction of DJL's time. For one thread.
 */
public final class Backpropagation {
  private final int hidden;

  /** The length of a row of weights or units here, which is padded with zeros. */
  private final int width;

  private final int inputs;
  private final float[] weights;
  private final float[] gradient;

  /** The sums before any input of a choice's own; later, the derivative by them. */
  private final float[] starts;

  /** A row for each choice: its units, and later the derivative by their sums. */
  private float[] units = {};

  private float[] scores = {};
  private float[] byScore = {};

  public Backpropagation(float[] flat, int hidden) {
    this.hidden = hidden;
    width = Lanes.padded(hidden);
    inputs = flat.length / hidden - 2;
    weights = new float[(inputs + 2) * width];
    gradient = new float[weights.length];
    starts = new float[width];
    for (int row = 0; row < inputs + 2; row++) {
      System.arraycopy(flat, row * hidden, weights, row * width, hidden);
    }
  }

  /** Adds the gradient of one decision's loss. */
  public void add(Decision decision, int position, Loss loss) {
    int choices = decision.choices();
    if (scores.length < choices) {
      scores = new float[2 * choices];
      byScore = new float[scores.length];
      units = new float[scores.length * width];
    }
    forward(decision, choices);
    Arrays.fill(byScore, 0, choices, 0);
    loss.derive(position, scores, byScore);
    for (int choice = 0; choice < choices; choice++) {
      if (byScore[choice] != 0) {
        backward(decision, choices);
        return;
      }
    }
  }

  private void forward(Decision decision, int choices) {
    int shared = decision.shared();
    System.arraycopy(weights, inputs * width, starts, 0, width);
    LanesInUse.get()
        .addProduct(decision.values(), 0, 0, 1, shared, weights, 0, width, starts, 0, 1);
    for (int choice = 0; choice < choices; choice++) {
      System.arraycopy(starts, 0, units, choice * width, width);
    }
    LanesInUse.get()
        .addProduct(
            decision.values(),
            shared,
            1,
            choices,
            inputs - shared,
            weights,
            shared * width,
            width,
            units,
            0,
            choices);
    for (int choice = 0, outputsAt = (inputs + 1) * width; choice < choices; choice++) {
      float sum = 0;
      for (int unit = 0; unit < hidden; unit++) {
        int at = choice * width + unit;
        units[at] = 0.5f * (units[at] + Math.abs(units[at]));
        sum += units[at] * weights[outputsAt + unit];
      }
      scores[choice] = sum;
    }
  }

  private void backward(Decision decision, int choices) {
    int shared = decision.shared();
    int outputsAt = (inputs + 1) * width;
    LanesInUse.get().addProduct(byScore, 0, 0, 1, choices, units, 0, width, gradient, outputsAt, 1);
    for (int unit = 0; unit < hidden; unit++) {
      int weight = Float.floatToRawIntBits(weights[outputsAt + unit]);
      float sum = 0;
      for (int choice = 0, at = unit; choice < choices; choice++, at += width) {
        // The weight where the unit is above 0, and else 0, with no branch.
        units[at] =
            byScore[choice]
                * Float.intBitsToFloat(weight & -Float.floatToRawIntBits(units[at]) >> 31);
        sum += units[at];
      }
      starts[unit] = sum;
      gradient[inputs * width + unit] += sum;
    }

    LanesInUse.get()
        .addProduct(decision.values(), 0, 1, 0, 1, starts, 0, width, gradient, 0, shared);
    LanesInUse.get()
        .addProduct(
            decision.values(),
            shared,
            choices,
            1,
            choices,
            units,
            0,
            width,
            gradient,
            shared * width,
            inputs - shared);
  }

  /** Adds what it has summed to a gradient that is laid out as the weights are. */
  public void addTo(float[] flat) {
    for (int i = 0; i < flat.length; i++) {
      flat[i] += gradient[i / hidden * width + i % hidden];
    }
  }
}
