package org.clustergym.internal.network;

import org.clustergym.env.Features;

/** The default network, in plain Java: a call into DJL costs many times its arithmetic. */
final class OneLayer implements Forward {
  private final int sharedInputs;
  private final int biasesAt;
  private final int outputsAt;
  private final float[] weights;
  private final float[] sharedSums;

  /**
   * The weights of a row's own inputs, regrouped so that each block of hidden units is contiguous.
   */
  private final float[][] blocks;

  OneLayer(Architecture architecture) {
    sharedInputs = architecture.sharedInputs();
    biasesAt = architecture.biasesAt();
    outputsAt = architecture.outputsAt();
    weights = new float[architecture.weights()];
    sharedSums = new float[architecture.hidden()];
    blocks =
        new float[architecture.hidden() / Architecture.LANES]
            [architecture.machineInputs() * Architecture.LANES];
  }

  @Override
  public void load(float[] newWeights) {
    System.arraycopy(newWeights, 0, weights, 0, weights.length);
    for (int block = 0; block < blocks.length; block++) {
      for (int input = 0; input < blocks[block].length / Architecture.LANES; input++) {
        int from = (sharedInputs + input) * sharedSums.length + block * Architecture.LANES;
        System.arraycopy(
            weights, from, blocks[block], input * Architecture.LANES, Architecture.LANES);
      }
    }
  }

  @Override
  public void score(Features features, int rows, float[] into) {
    float[] shared = features.shared();
    int hidden = sharedSums.length;
    for (int unit = 0; unit < hidden; unit++) {
      float sum = weights[biasesAt + unit];
      for (int input = 0; input < shared.length; input++) {
        sum += shared[input] * weights[input * hidden + unit];
      }
      sharedSums[unit] = sum;
    }
    for (int row = 0; row < rows; row++) {
      float sum = 0;
      for (int block = 0; block < blocks.length; block++) {
        sum += scoreBlock(features.rows(), row, block);
      }
      into[row] = sum;
    }
  }

  /** Eight sums in local variables stay in registers, which an array of them would not. */
  private float scoreBlock(float[] rows, int row, int block) {
    float[] w = blocks[block];
    int inputs = w.length >> 3;
    int unit = block << 3;
    float h0 = sharedSums[unit];
    float h1 = sharedSums[unit + 1];
    float h2 = sharedSums[unit + 2];
    float h3 = sharedSums[unit + 3];
    float h4 = sharedSums[unit + 4];
    float h5 = sharedSums[unit + 5];
    float h6 = sharedSums[unit + 6];
    float h7 = sharedSums[unit + 7];
    for (int input = 0; input < inputs; input++) {
      float x = rows[row * inputs + input];
      int at = input * 8;
      h0 += x * w[at];
      h1 += x * w[at + 1];
      h2 += x * w[at + 2];
      h3 += x * w[at + 3];
      h4 += x * w[at + 4];
      h5 += x * w[at + 5];
      h6 += x * w[at + 6];
      h7 += x * w[at + 7];
    }
    int out = outputsAt + unit;
    return (relu(h0) * weights[out] + relu(h1) * weights[out + 1])
        + (relu(h2) * weights[out + 2] + relu(h3) * weights[out + 3])
        + (relu(h4) * weights[out + 4] + relu(h5) * weights[out + 5])
        + (relu(h6) * weights[out + 6] + relu(h7) * weights[out + 7]);
  }

  private static float relu(float x) {
    return 0.5f * (x + Math.abs(x));
  }
}
