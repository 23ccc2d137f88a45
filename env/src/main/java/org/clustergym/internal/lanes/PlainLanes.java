package org.clustergym.internal.lanes;

import java.util.Arrays;

/** The operations on columns, a row at a time. */
final class PlainLanes implements Lanes {
  @Override
  public int lanes() {
    return 1;
  }

  @Override
  public void sumOfLeast(float[][] columns, float[] terms, int count, int rows) {
    int last = columns.length - 1;
    for (int row = 0; row < rows; row++) {
      float sum = 0;
      for (int at = 0; at < count * columns.length; at += columns.length) {
        int least =
            Math.min(
                bits(columns[1][row] * terms[at]), bits(columns[last][row] * terms[at + last - 1]));
        for (int column = 2; column < last; column++) {
          least = Math.min(least, bits(columns[column][row] * terms[at + column - 1]));
        }
        sum += Float.intBitsToFloat(Math.min(least, Operator.ONE)) * terms[at + last];
      }
      columns[0][row] = sum;
    }
  }

  private static int bits(float value) {
    return Float.floatToRawIntBits(value);
  }

  @Override
  public void layer(
      float[][] inputs, float[] weights, int at, float[] starts, float[][] units, int rows) {
    for (int unit = 0; unit < units.length; unit++) {
      float[] sums = units[unit];
      Arrays.fill(sums, 0, rows, starts[unit]);
      for (int input = 0; input < inputs.length; input++) {
        float[] x = inputs[input];
        float weight = weights[at + input * units.length + unit];
        for (int row = 0; row < rows; row++) {
          sums[row] += x[row] * weight;
        }
      }
      for (int row = 0; row < rows; row++) {
        sums[row] = twiceRelu(sums[row]) * 0.5f;
      }
    }
  }

  @Override
  public void lastLayer(
      float[][] inputs,
      float[] weights,
      int at,
      float[] starts,
      int width,
      int outputsAt,
      float[] scores,
      int rows) {
    for (int row = 0; row < rows; row++) {
      float sum = 0;
      for (int unit = 0; unit < width; unit += UNITS) {
        float a = starts[unit];
        float b = starts[unit + 1];
        float c = starts[unit + 2];
        float d = starts[unit + 3];
        float e = starts[unit + 4];
        float f = starts[unit + 5];
        float g = starts[unit + 6];
        float h = starts[unit + 7];
        for (int input = 0, w = at + unit; input < inputs.length; input++, w += width) {
          float x = inputs[input][row];
          h += x * weights[w + 7];
          a += x * weights[w];
          b += x * weights[w + 1];
          c += x * weights[w + 2];
          d += x * weights[w + 3];
          e += x * weights[w + 4];
          f += x * weights[w + 5];
          g += x * weights[w + 6];
        }
        int out = outputsAt + unit;
        sum +=
            (twiceRelu(a) * weights[out] + twiceRelu(b) * weights[out + 1])
                + (twiceRelu(c) * weights[out + 2] + twiceRelu(d) * weights[out + 3])
                + (twiceRelu(e) * weights[out + 4] + twiceRelu(f) * weights[out + 5])
                + (twiceRelu(g) * weights[out + 6] + twiceRelu(h) * weights[out + 7]);
      }
      scores[row] = sum * 0.5f;
    }
  }

  private static float twiceRelu(float x) {
    return x + Math.abs(x);
  }

  @Override
  public void addProduct(
      float[] a,
      int aAt,
      int rowStride,
      int termStride,
      int terms,
      float[] b,
      int bAt,
      int width,
      float[] sums,
      int sumsAt,
      int rows) {
    for (int row = 0; row < rows; row++) {
      for (int i = 0; i < width; i++) {
        float sum = sums[sumsAt + row * width + i];
        for (int term = 0, at = aAt + row * rowStride; term < terms; term++, at += termStride) {
          sum += b[bAt + term * width + i] * a[at];
        }
        sums[sumsAt + row * width + i] = sum;
      }
    }
  }
}
