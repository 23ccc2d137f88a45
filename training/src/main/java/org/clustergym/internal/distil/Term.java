package org.clustergym.internal.distil;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/**
 * A term of a formula, less its weight.
 *
 * @param features those that it reads, by position
 * @param value in each row of the examples
 */
record Term(String text, int symbols, List<Integer> features, IntToDoubleFunction value) {
  /** Each feature, its absolute value, its parts above and below a quartile, and each product. */
  static List<Term> candidates(Examples examples, List<String> names) {
    float[][] columns = examples.columns();
    List<Term> terms = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      float[] x = columns[i];
      if (examples.spread(x) < 1e-5) {
        continue;
      }
      String name = names.get(i);
      List<Integer> own = List.of(i);
      terms.add(new Term(name, 1, own, row -> x[row]));
      terms.add(new Term("abs(" + name + ")", 2, own, row -> Math.abs(x[row])));
      float[] sorted = x.clone();
      Arrays.sort(sorted);
      for (int quartile = 1; quartile <= 3; quartile++) {
        String knot = number(sorted[sorted.length / 4 * quartile], 2);
        float at = Float.parseFloat(knot);
        terms.add(
            new Term("max(%s, %s)".formatted(name, knot), 3, own, row -> Math.max(x[row], at)));
        terms.add(
            new Term("min(%s, %s)".formatted(name, knot), 3, own, row -> Math.min(x[row], at)));
      }
      for (int j = 0; j < columns.length; j++) {
        float[] y = columns[j];
        if (j >= i || examples.spread(y) < 1e-5) {
          terms.add(
              new Term(name + " * " + names.get(j), 3, List.of(i, j), row -> x[row] * y[row]));
        }
      }
    }
    return terms;
  }

  /** With so many significant digits. */
  static String number(double value, int digits) {
    return new BigDecimal(value)
        .round(new MathContext(digits))
        .stripTrailingZeros()
        .toPlainString();
  }

  float[] column(Examples examples, double unit) {
    float[] column = new float[examples.rows()];
    for (int row = 0; row < column.length; row++) {
      column[row] = (float) (value.applyAsDouble(row) / unit);
    }
    return column;
  }
}
