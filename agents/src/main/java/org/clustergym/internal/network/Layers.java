package org.clustergym.internal.network;

import java.util.Arrays;
import org.clustergym.env.Features;

/** A built-in network of any depth, pooled or not, in plain Java. */
final class Layers implements Forward {
  private final Architecture architecture;
  private final int hidden;
  private final float[] weights;
  private final float[] start;
  private final float[] pooled;
  private float[] units = {};
  private float[] below = {};

  Layers(Architecture architecture) {
    this.architecture = architecture;
    hidden = architecture.hidden();
    weights = new float[architecture.weights()];
    start = new float[hidden];
    pooled = new float[hidden];
  }

  @Override
  public void load(float[] newWeights) {
    System.arraycopy(newWeights, 0, weights, 0, weights.length);
  }

  @Override
  public void score(Features features, int rows, float[] into) {
    if (units.length < rows * hidden) {
      units = new float[2 * rows * hidden];
      below = new float[units.length];
    }
    int shared = architecture.sharedInputs();
    System.arraycopy(weights, architecture.biasesAt(), start, 0, hidden);
    add(features.shared(), 0, shared, 0, start, 0);
    apply(features.rows(), rows, architecture.machineInputs(), shared * hidden);
    for (int layer = 1, at = architecture.biasesAt() + hidden;
        layer < architecture.body().layers();
        layer++, at += (hidden + 1) * hidden) {
      System.arraycopy(weights, at + hidden * hidden, start, 0, hidden);
      if (layer == 1 && architecture.body().pooled()) {
        Arrays.fill(pooled, 0);
        for (int row = 0; row < rows; row++) {
          for (int unit = 0; unit < hidden; unit++) {
            pooled[unit] = Math.max(pooled[unit], units[row * hidden + unit]);
          }
        }
        add(pooled, 0, hidden, architecture.outputsAt() - hidden * hidden, start, 0);
      }
      System.arraycopy(units, 0, below, 0, rows * hidden);
      apply(below, rows, hidden, at);
    }
    for (int row = 0, outputsAt = architecture.outputsAt(); row < rows; row++) {
      float sum = 0;
      for (int unit = 0; unit < hidden; unit++) {
        sum += units[row * hidden + unit] * weights[outputsAt + unit];
      }
      into[row] = sum;
    }
  }

  /** One layer, whose sums begin at {@link #start}. */
  private void apply(float[] inputs, int rows, int width, int matrixAt) {
    for (int row = 0; row < rows; row++) {
      System.arraycopy(start, 0, units, row * hidden, hidden);
      add(inputs, row * width, width, matrixAt, units, row * hidden);
    }
    for (int i = 0; i < rows * hidden; i++) {
      units[i] = 0.5f * (units[i] + Math.abs(units[i]));
    }
  }

  /** Adds a vector times a matrix, four units at a time so that their sums stay in registers. */
  private void add(float[] vector, int from, int width, int matrixAt, float[] sums, int to) {
    for (int unit = 0; unit < hidden; unit += 4) {
      float a = 0;
      float b = 0;
      float c = 0;
      float d = 0;
      for (int input = 0, at = matrixAt + unit; input < width; input++, at += hidden) {
        float x = vector[from + input];
        a += x * weights[at];
        b += x * weights[at + 1];
        c += x * weights[at + 2];
        d += x * weights[at + 3];
      }
      sums[to + unit] += a;
      sums[to + unit + 1] += b;
      sums[to + unit + 2] += c;
      sums[to + unit + 3] += d;
    }
  }
}
