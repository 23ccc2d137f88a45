package org.clustergym.internal.lanes;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * The operations on columns, on the Vector API. A vector stays in a register only within one
 * compiled method, so the helpers here must remain small enough to be inlined.
 */
final class VectorLanes implements Lanes {
  private static final VectorSpecies<Float> SPECIES =
      FloatVector.SPECIES_PREFERRED.length() > PADDING
          ? FloatVector.SPECIES_512
          : FloatVector.SPECIES_PREFERRED;

  private static final float[] LANE_NUMBERS = {
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  };

  /** Not a constant, or the JIT would unroll loops that mostly run once or twice. */
  private final int lanes = SPECIES.length();

  private static FloatVector at(float[] column, int row) {
    return FloatVector.fromArray(SPECIES, column, row);
  }

  private static FloatVector all(float value) {
    return FloatVector.broadcast(SPECIES, value);
  }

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
    for (int row = 0; row < rows; row += lanes) {
      FloatVector a = at(x, row).mul(xFactor);
      FloatVector b = at(y, row).mul(yFactor);
      // Java's own min and max are several instructions each.
      FloatVector result =
          switch (operator) {
            case COPY -> a;
            case ADD -> a.add(b);
            case SUBTRACT -> a.sub(b);
            case MULTIPLY -> a.mul(b);
            case DIVIDE -> a.div(b);
            case MIN -> a.blend(b, b.lt(a));
            case MAX -> a.blend(b, a.lt(b));
            case EXCESS -> all(0).blend(a.sub(b), b.lt(a));
            case ABOVE -> all(0).blend(1f, b.lt(a));
            case SQRT -> a.sqrt();
            case ABS -> a.abs();
            case LOG ->
                ((FloatVector)
                        a.add(1f)
                            .reinterpretAsInts()
                            .sub(Operator.ONE)
                            .convert(VectorOperators.I2F, 0))
                    .mul(0x1p-23f);
          };
      result.add(before).mul(factor).add(after).intoArray(into, row);
    }
  }

  @Override
  public void sumOfLeast(float[][] columns, float[] terms, int count, float[] into, int rows) {
    for (int row = 0; row < rows; row += lanes) {
      FloatVector sum = all(0);
      for (int term = 0, at = 0; term < count; term++) {
        FloatVector least = all(1);
        for (float[] column : columns) {
          FloatVector product = at(column, row).mul(terms[at++]);
          least = least.blend(product, product.lt(least));
        }
        sum = sum.add(least.mul(terms[at++]));
      }
      sum.intoArray(into, row);
    }
  }

  @Override
  public void layer(
      float[][] inputs, float[] weights, int at, float[] starts, float[][] units, int rows) {
    for (int row = 0; row < rows; row += lanes) {
      for (int unit = 0; unit < units.length; unit += UNITS) {
        eightUnits(inputs, weights, at, starts, units, row, unit);
      }
    }
  }

  private static void eightUnits(
      float[][] inputs, float[] weights, int at, float[] starts, float[][] units, int row, int u) {
    FloatVector a = all(starts[u]);
    FloatVector b = all(starts[u + 1]);
    FloatVector c = all(starts[u + 2]);
    FloatVector d = all(starts[u + 3]);
    FloatVector e = all(starts[u + 4]);
    FloatVector f = all(starts[u + 5]);
    FloatVector g = all(starts[u + 6]);
    FloatVector h = all(starts[u + 7]);
    for (int input = 0, w = at + u; input < inputs.length; input++, w += units.length) {
      FloatVector x = at(inputs[input], row);
      h = h.add(x.mul(weights[w + 7]));
      a = a.add(x.mul(weights[w]));
      b = b.add(x.mul(weights[w + 1]));
      c = c.add(x.mul(weights[w + 2]));
      d = d.add(x.mul(weights[w + 3]));
      e = e.add(x.mul(weights[w + 4]));
      f = f.add(x.mul(weights[w + 5]));
      g = g.add(x.mul(weights[w + 6]));
    }
    a.add(a.abs()).mul(0.5f).intoArray(units[u], row);
    b.add(b.abs()).mul(0.5f).intoArray(units[u + 1], row);
    c.add(c.abs()).mul(0.5f).intoArray(units[u + 2], row);
    d.add(d.abs()).mul(0.5f).intoArray(units[u + 3], row);
    e.add(e.abs()).mul(0.5f).intoArray(units[u + 4], row);
    f.add(f.abs()).mul(0.5f).intoArray(units[u + 5], row);
    g.add(g.abs()).mul(0.5f).intoArray(units[u + 6], row);
    h.add(h.abs()).mul(0.5f).intoArray(units[u + 7], row);
  }

  @Override
  public void weightedSum(float[][] columns, float[] weights, int at, float[] into, int rows) {
    for (int row = 0; row < rows; row += lanes) {
      FloatVector sum = all(0);
      for (int first = 0; first < columns.length; first += UNITS) {
        FloatVector group = all(0);
        for (int i = first; i < first + UNITS; i += 2) {
          group =
              group.add(
                  at(columns[i], row)
                      .mul(weights[at + i])
                      .add(at(columns[i + 1], row).mul(weights[at + i + 1])));
        }
        sum = sum.add(group);
      }
      sum.intoArray(into, row);
    }
  }

  @Override
  public void affine(
      float[] vector, float[] weights, int matrixAt, int biasesAt, int width, float[] sums) {
    for (int i = 0; i < width; i += lanes) {
      FloatVector sum = at(weights, biasesAt + i);
      for (int input = 0; input < vector.length; input++) {
        sum = sum.add(at(weights, matrixAt + input * width + i).mul(vector[input]));
      }
      sum.intoArray(sums, i);
    }
  }

  @Override
  public int firstOfMost(float[] values, float sign, int rows) {
    FloatVector most = all(Float.NEGATIVE_INFINITY);
    for (int row = 0; row < rows; row += lanes) {
      FloatVector value = at(values, row).mul(sign);
      most = most.blend(value, most.lt(value).and(at(LANE_NUMBERS, 0).lt((float) (rows - row))));
    }
    float best = most.reduceLanes(VectorOperators.MAX) * sign;
    for (int row = 0; row < rows && best * sign > Float.NEGATIVE_INFINITY; row += lanes) {
      VectorMask<Float> found = at(values, row).eq(best);
      if (found.anyTrue()) {
        return row + found.firstTrue();
      }
    }
    return 0;
  }
}
