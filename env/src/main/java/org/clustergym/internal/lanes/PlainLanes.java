package org.clustergym.internal.lanes;

/** The operations on columns, a row at a time. */
final class PlainLanes implements Lanes {
  @Override
  public void apply(
      Operator operator,
      float[] x,
      float xFactor,
      float[] y,
      float yFactor,
      float before,
      float factor,
      float after,
      float[] into,
      int rows) {
    for (int row = 0; row < rows; row++) {
      into[row] = (operator.of(x[row] * xFactor, y[row] * yFactor) + before) * factor + after;
    }
  }

  @Override
  public void sumOfLeast(float[][] columns, float[] terms, int count, float[] into, int rows) {
    for (int row = 0; row < rows; row++) {
      float sum = 0;
      for (int term = 0, at = 0; term < count; term++) {
        // Floats of 0 or more are in the order of their bits, whose minimum needs no branch.
        int least = Operator.ONE;
        for (float[] column : columns) {
          least = Math.min(least, Float.floatToRawIntBits(column[row] * terms[at++]));
        }
        sum += Float.intBitsToFloat(least) * terms[at++];
      }
      into[row] = sum;
    }
  }

  @Override
  public void layer(
      float[][] inputs, float[] weights, int at, float[] starts, float[][] units, int rows) {
    for (int unit = 0; unit < units.length; unit += UNITS) {
      for (int row = 0; row < rows; row++) {
        float a = starts[unit];
        float b = starts[unit + 1];
        float c = starts[unit + 2];
        float d = starts[unit + 3];
        float e = starts[unit + 4];
        float f = starts[unit + 5];
        float g = starts[unit + 6];
        float h = starts[unit + 7];
        for (int input = 0, w = at + unit; input < inputs.length; input++, w += units.length) {
          float x = inputs[input][row];
          a += x * weights[w];
          b += x * weights[w + 1];
          c += x * weights[w + 2];
          d += x * weights[w + 3];
          e += x * weights[w + 4];
          f += x * weights[w + 5];
          g += x * weights[w + 6];
          h += x * weights[w + 7];
        }
        units[unit][row] = relu(a);
        units[unit + 1][row] = relu(b);
        units[unit + 2][row] = relu(c);
        units[unit + 3][row] = relu(d);
        units[unit + 4][row] = relu(e);
        units[unit + 5][row] = relu(f);
        units[unit + 6][row] = relu(g);
        units[unit + 7][row] = relu(h);
      }
    }
  }

  private static float relu(float x) {
    return 0.5f * (x + Math.abs(x));
  }

  @Override
  public void weightedSum(float[][] columns, float[] weights, int at, float[] into, int rows) {
    for (int row = 0; row < rows; row++) {
      float sum = 0;
      for (int first = 0; first < columns.length; first += UNITS) {
        float group = 0;
        for (int i = first; i < first + UNITS; i += 2) {
          group += columns[i][row] * weights[at + i] + columns[i + 1][row] * weights[at + i + 1];
        }
        sum += group;
      }
      into[row] = sum;
    }
  }

  @Override
  public void affine(
      float[] vector, float[] weights, int matrixAt, int biasesAt, int width, float[] sums) {
    for (int i = 0; i < width; i++) {
      float sum = weights[biasesAt + i];
      for (int input = 0; input < vector.length; input++) {
        sum += weights[matrixAt + input * width + i] * vector[input];
      }
      sums[i] = sum;
    }
  }

  @Override
  public int firstOfMost(float[] values, float sign, int rows) {
    int first = 0;
    float most = Float.NEGATIVE_INFINITY;
    for (int row = 0; row < rows; row++) {
      if (most < values[row] * sign) {
        most = values[row] * sign;
        first = row;
      }
    }
    return first;
  }
}
