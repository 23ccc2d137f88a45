package org.clustergym.internal.lanes;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The operations on columns, on the Vector API. A vector stays in a register only within one
 * compiled method, so the helpers here must remain small enough to be inlined.
 */
final class VectorLanes implements Lanes {
  static final VectorSpecies<Float> SPECIES =
      FloatVector.SPECIES_PREFERRED.length() > PADDING
          ? FloatVector.SPECIES_512
          : FloatVector.SPECIES_PREFERRED;

  /** Not a constant, or the JIT would unroll loops that mostly run once or twice. */
  private final int lanes = SPECIES.length();

  private static FloatVector at(float[] column, int row) {
    return FloatVector.fromArray(SPECIES, column, row);
  }

  private static FloatVector all(float value) {
    return FloatVector.broadcast(SPECIES, value);
  }

  @Override
  public int lanes() {
    return lanes;
  }

  /** Floats of 0 or more are in the order of their bits, whose minimum is one instruction. */
  @Override
  public void sumOfLeast(float[][] columns, float[] terms, int count, int rows) {
    int last = columns.length - 1;
    for (int row = 0; row < rows; row += lanes) {
      FloatVector a = at(columns[1], row);
      FloatVector b = at(columns[last], row);
      FloatVector sum = all(0);
      for (int at = 0; at < count * columns.length; at += columns.length) {
        IntVector least =
            a.mul(terms[at])
                .reinterpretAsInts()
                .min(b.mul(terms[at + last - 1]).reinterpretAsInts());
        // With up to two resources, as most clusters have, this loop is never entered.
        for (int column = 2; column < last; column++) {
          least =
              least.min(
                  FloatVector.fromArray(SPECIES, columns[column], row)
                      .mul(terms[at + column - 1])
                      .reinterpretAsInts());
        }
        sum = sum.add(least.min(Operator.ONE).reinterpretAsFloats().mul(terms[at + last]));
      }
      sum.intoArray(columns[0], row);
    }
  }

  @Override
  public void layer(
      float[][] inputs, float[] weights, int at, float[] starts, float[][] units, int rows) {
    for (int row = 0; row < rows; row += lanes) {
      for (int unit = 0; unit < units.length; unit += 4) {
        FloatVector a = all(starts[unit]);
        FloatVector b = all(starts[unit + 1]);
        FloatVector c = all(starts[unit + 2]);
        FloatVector d = all(starts[unit + 3]);
        for (int input = 0, w = at + unit; input < inputs.length; input++, w += units.length) {
          FloatVector x = FloatVector.fromArray(SPECIES, inputs[input], row);
          d = d.add(x.mul(weights[w + 3]));
          a = a.add(x.mul(weights[w]));
          b = b.add(x.mul(weights[w + 1]));
          c = c.add(x.mul(weights[w + 2]));
        }
        a.add(a.abs()).mul(0.5f).intoArray(units[unit], row);
        b.add(b.abs()).mul(0.5f).intoArray(units[unit + 1], row);
        c.add(c.abs()).mul(0.5f).intoArray(units[unit + 2], row);
        d.add(d.abs()).mul(0.5f).intoArray(units[unit + 3], row);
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
    for (int row = 0; row < rows; row += lanes) {
      FloatVector sum = all(0);
      for (int unit = 0; unit < width; unit += UNITS) {
        FloatVector a = FloatVector.broadcast(SPECIES, starts[unit]);
        FloatVector b = FloatVector.broadcast(SPECIES, starts[unit + 1]);
        FloatVector c = FloatVector.broadcast(SPECIES, starts[unit + 2]);
        FloatVector d = FloatVector.broadcast(SPECIES, starts[unit + 3]);
        FloatVector e = FloatVector.broadcast(SPECIES, starts[unit + 4]);
        FloatVector f = FloatVector.broadcast(SPECIES, starts[unit + 5]);
        FloatVector g = FloatVector.broadcast(SPECIES, starts[unit + 6]);
        FloatVector h = FloatVector.broadcast(SPECIES, starts[unit + 7]);
        for (int input = 0, w = at + unit; input < inputs.length; input++, w += width) {
          FloatVector x = FloatVector.fromArray(SPECIES, inputs[input], row);
          // The last weight first, so that its range check covers the others.
          h = h.add(x.mul(weights[w + 7]));
          a = a.add(x.mul(weights[w]));
          b = b.add(x.mul(weights[w + 1]));
          c = c.add(x.mul(weights[w + 2]));
          d = d.add(x.mul(weights[w + 3]));
          e = e.add(x.mul(weights[w + 4]));
          f = f.add(x.mul(weights[w + 5]));
          g = g.add(x.mul(weights[w + 6]));
        }
        // The sum of x and its absolute value is twice the ReLU, and halving is exact.
        int out = outputsAt + unit;
        a = a.add(a.abs()).mul(weights[out]).add(b.add(b.abs()).mul(weights[out + 1]));
        c = c.add(c.abs()).mul(weights[out + 2]).add(d.add(d.abs()).mul(weights[out + 3]));
        e = e.add(e.abs()).mul(weights[out + 4]).add(f.add(f.abs()).mul(weights[out + 5]));
        g = g.add(g.abs()).mul(weights[out + 6]).add(h.add(h.abs()).mul(weights[out + 7]));
        sum = sum.add(a.add(c).add(e).add(g));
      }
      sum.mul(0.5f).intoArray(scores, row);
    }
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
    for (int i = 0; i < width; i += lanes) {
      int row = 0;
      // Three rows at a time, so that their sums do not wait for each other.
      for (int to = sumsAt + i; row + 3 <= rows; row += 3, to += 3 * width) {
        FloatVector x = FloatVector.fromArray(SPECIES, sums, to);
        FloatVector y = FloatVector.fromArray(SPECIES, sums, to + width);
        FloatVector z = FloatVector.fromArray(SPECIES, sums, to + 2 * width);
        for (int term = 0, from = aAt + row * rowStride; term < terms; term++, from += termStride) {
          FloatVector factors = FloatVector.fromArray(SPECIES, b, bAt + term * width + i);
          x = x.add(factors.mul(a[from]));
          y = y.add(factors.mul(a[from + rowStride]));
          z = z.add(factors.mul(a[from + 2 * rowStride]));
        }
        x.intoArray(sums, to);
        y.intoArray(sums, to + width);
        z.intoArray(sums, to + 2 * width);
      }
      for (; row < rows; row++) {
        FloatVector sum = FloatVector.fromArray(SPECIES, sums, sumsAt + row * width + i);
        for (int term = 0, from = aAt + row * rowStride; term < terms; term++, from += termStride) {
          sum = sum.add(FloatVector.fromArray(SPECIES, b, bAt + term * width + i).mul(a[from]));
        }
        sum.intoArray(sums, sumsAt + row * width + i);
      }
    }
  }
}
