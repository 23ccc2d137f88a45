package org.clustergym.internal.lanes;

/**
 * The operations on whole columns that features and networks are built from. Each has a plain form
 * and one on the Vector API. The two give the same bits: a row is a lane, and no multiplication is
 * fused with an addition.
 *
 * <p>A column's length is a multiple of {@link #PADDING}. What lies past its rows means nothing.
 */
public interface Lanes {
  /** The most lanes that a vector may have. */
  int PADDING = 16;

  /** A layer of a network is worked out for this many units at a time. */
  int UNITS = 8;

  /** The length of a column with room for so many rows. */
  static int padded(int rows) {
    return (rows + PADDING - 1) & -PADDING;
  }

  /** How many rows it works on at once. */
  int lanes();

  /**
   * Sets the first column to a weighted sum of terms. A term is the least of 1 and of each other
   * column times a factor.
   *
   * @param terms for each term, its factor for each column and then its weight
   */
  void sumOfLeast(float[][] columns, float[] terms, int count, int rows);

  /**
   * A layer with ReLU. A unit's sum begins at its entry of {@code starts}, and takes the inputs in
   * order.
   *
   * @param weights from {@code at} on, a row for each input with a weight for each unit
   * @param units a column for each, and a multiple of {@link #UNITS}
   */
  void layer(float[][] inputs, float[] weights, int at, float[] starts, float[][] units, int rows);

  /**
   * The same layer, whose {@code width} units are summed by the weights from {@code outputsAt} on.
   * Each group of {@link #UNITS} is summed in pairs.
   */
  void lastLayer(
      float[][] inputs,
      float[] weights,
      int at,
      float[] starts,
      int width,
      int outputsAt,
      float[] scores,
      int rows);

  /**
   * Adds the product of two matrices to some rows of sums. The second matrix and the sums lie row
   * by row. Here a row's {@code width} sums are the lanes, so it must be padded unless it is the
   * only one, and then the arrays must.
   */
  void addProduct(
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
      int rows);

  /** The first row with the greatest value, or with a sign of -1 the least. */
  static int firstOfMost(float[] values, float sign, int rows) {
    // Integers in the floats' order have a maximum that needs no branch.
    int most = Integer.MIN_VALUE;
    for (int row = 0; row < rows; row++) {
      most = Math.max(most, ordered(values[row] * sign));
    }
    int first = 0;
    while (first < rows - 1 && ordered(values[first] * sign) != most) {
      first++;
    }
    return first;
  }

  private static int ordered(float value) {
    int bits = Float.floatToRawIntBits(value + 0);
    return bits ^ (bits >> 31 >>> 1);
  }
}
