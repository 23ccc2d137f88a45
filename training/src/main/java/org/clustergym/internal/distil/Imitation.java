package org.clustergym.internal.distil;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.internal.util.Workers;

/**
 * Fits sums of terms to a teacher's choices. A row's chance falls exponentially with its sum, as in
 * a conditional logit model. Terms are added one at a time, each the best for its symbols.
 */
final class Imitation {
  /** How many of the most promising terms are fitted in full, at each round. */
  private static final int TRIED = 10;

  private static final int NEWTON_STEPS = 5;

  /** Keeps the weights finite where the teacher is itself such a sum. */
  private static final double RIDGE = 1e-5;

  private final Examples examples;
  private final Workers workers;

  /** Of each row, under the last sum that was fitted. They say which rows are close calls. */
  private final double[] fittedChances;

  /** A sum, each of its terms divided by its spread, and the mean surprise at the choices. */
  private record Fit(WeightedSum sum, List<float[]> columns, double loss) {}

  Imitation(Examples examples, Workers workers) {
    this.examples = examples;
    this.workers = workers;
    fittedChances = new double[examples.rows()];
  }

  /** Ever longer sums, up to so many symbols. */
  List<WeightedSum> sums(List<Term> candidates, int mostSymbols) {
    List<WeightedSum> sums = new ArrayList<>();
    Fit fit = fitted(new WeightedSum(List.of(), new double[0], new double[0]), List.of());
    while (true) {
      Fit before = fit;
      List<Term> promising =
          promising(
              before,
              candidates.stream()
                  .filter(
                      term ->
                          WeightedSum.symbols(plus(before.sum.terms(), term)) <= mostSymbols
                              && !before.sum.terms().contains(term))
                  .toList());
      Fit[] longer = new Fit[promising.size()];
      workers.forEach(longer.length, (worker, i) -> longer[i] = withTerm(before, promising.get(i)));
      fit =
          IntStream.range(0, longer.length)
              .boxed()
              .max(
                  Comparator.comparingDouble(
                      i -> (before.loss - longer[i].loss) / (promising.get(i).symbols() + 3)))
              .map(i -> longer[i])
              .orElse(before);
      if (!(fit.loss < before.loss - 1e-4)) {
        return sums;
      }
      sums.add(fit.sum.with(fit.sum.weights()));
    }
  }

  /**
   * Drops the term that is missed least for its symbols, and lets the others stand in for it. This
   * is the optimal brain surgeon of Hassibi and Stork (1993).
   */
  WeightedSum shorter(WeightedSum sum) {
    double[] weights = sum.weights();
    List<float[]> columns =
        IntStream.range(0, weights.length)
            .mapToObj(i -> sum.terms().get(i).column(examples, sum.spreads()[i]))
            .toList();
    double[][] inverse = inverse(curvatures(columns, fittedChances));
    int dropped =
        IntStream.range(0, weights.length)
            .boxed()
            .min(
                Comparator.comparingDouble(
                    i ->
                        weights[i]
                            * weights[i]
                            / inverse[i][i]
                            / (sum.terms().get(i).symbols() + 3)))
            .orElseThrow();
    double share = weights[dropped] / inverse[dropped][dropped];
    return sum.with(
            IntStream.range(0, weights.length)
                .mapToDouble(i -> weights[i] - share * inverse[dropped][i])
                .toArray())
        .without(dropped);
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }

  /** By the score test, given the terms that there are. */
  private List<Term> promising(Fit fit, List<Term> terms) {
    double[] chances = fittedChances;
    chances(fit.columns, fit.sum.weights(), chances);
    double[][] inverse = inverse(curvatures(fit.columns, chances));
    List<float[]> known = fit.columns.stream().map(column -> centred(column, chances)).toList();
    double[] gains = new double[terms.size()];
    workers.forEach(
        gains.length,
        (worker, i) -> {
          float[] column = terms.get(i).column(examples, 1);
          double[] shared =
              known.stream().mapToDouble(other -> covariance(column, other)).toArray();
          double own = covariance(column, centred(column, chances));
          double left = own;
          for (int j = 0; j < shared.length; j++) {
            for (int k = 0; k < shared.length; k++) {
              left -= shared[j] * inverse[j][k] * shared[k];
            }
          }
          double slope = slope(column, chances);
          gains[i] =
              left < 1e-3 * own + 1e-10 ? 0 : slope * slope / left / (terms.get(i).symbols() + 3);
        });
    return IntStream.range(0, gains.length)
        .filter(i -> gains[i] > 0)
        .boxed()
        .sorted(Comparator.comparingDouble(i -> -gains[i]))
        .limit(TRIED)
        .map(terms::get)
        .toList();
  }

  private Fit withTerm(Fit fit, Term term) {
    double spread = examples.spread(term.column(examples, 1));
    float[] column = term.column(examples, spread);
    double[] spreads = ArrayUtils.add(fit.sum.spreads(), spread);
    return fitted(
        new WeightedSum(
            plus(fit.sum.terms(), term), spreads, Arrays.copyOf(fit.sum.weights(), spreads.length)),
        plus(fit.columns, column));
  }

  /** Newton's method from the sum's weights, with a step that is halved until it gains. */
  private Fit fitted(WeightedSum start, List<float[]> columns) {
    double[] chances = new double[examples.rows()];
    double[] weights = start.weights();
    double loss = chances(columns, weights, chances);
    for (int step = 0; step < NEWTON_STEPS; step++) {
      double[] from = weights;
      double[] slopes =
          IntStream.range(0, from.length)
              .mapToDouble(i -> slope(columns.get(i), chances) + RIDGE * from[i])
              .toArray();
      double[] direction = solve(curvatures(columns, chances), slopes);
      double before = loss;
      for (int halvings = 0; halvings == 0 || (loss > before && halvings < 12); halvings++) {
        double length = Math.scalb(1.0, -halvings);
        weights =
            IntStream.range(0, from.length)
                .mapToDouble(i -> from[i] - length * direction[i])
                .toArray();
        loss = chances(columns, weights, chances);
      }
    }
    return new Fit(new WeightedSum(start.terms(), start.spreads(), weights), columns, loss);
  }

  /** Writes each row's chance, and returns the loss. */
  private double chances(List<float[]> columns, double[] weights, double[] into) {
    Arrays.fill(into, 0);
    double loss = 0;
    for (int term = 0; term < weights.length; term++) {
      float[] column = columns.get(term);
      for (int row = 0; row < into.length; row++) {
        into[row] -= weights[term] * column[row];
      }
      loss += RIDGE / 2 * weights[term] * weights[term];
    }
    int[] starts = examples.starts();
    for (int decision = 0; decision < examples.decisions(); decision++) {
      int first = starts[decision];
      double best = Arrays.stream(into, first, starts[decision + 1]).max().orElseThrow();
      double behind = best - into[first];
      double sum = 0;
      for (int row = first; row < starts[decision + 1]; row++) {
        into[row] = Math.exp(into[row] - best);
        sum += into[row];
      }
      for (int row = first; row < starts[decision + 1]; row++) {
        into[row] /= sum;
      }
      loss += (behind + Math.log(sum)) / examples.decisions();
    }
    return loss;
  }

  /** The derivative of the loss by a column's weight. */
  private double slope(float[] column, double[] chances) {
    double sum = 0;
    for (int row = 0; row < column.length; row++) {
      sum -= chances[row] * column[row];
    }
    for (int decision = 0; decision < examples.decisions(); decision++) {
      sum += column[examples.starts()[decision]];
    }
    return sum / examples.decisions();
  }

  /** Each value less the mean of its decision, times its row's chance. */
  private float[] centred(float[] column, double[] chances) {
    int[] starts = examples.starts();
    float[] centred = new float[column.length];
    for (int decision = 0; decision < examples.decisions(); decision++) {
      // From the first row's value, so that a column that is level in a decision gives exactly 0.
      double first = column[starts[decision]];
      double mean = 0;
      for (int row = starts[decision]; row < starts[decision + 1]; row++) {
        mean += chances[row] * (column[row] - first);
      }
      for (int row = starts[decision]; row < starts[decision + 1]; row++) {
        centred[row] = (float) (chances[row] * (column[row] - first - mean));
      }
    }
    return centred;
  }

  /**
   * The second derivative by the weights of two columns, of which one is {@link #centred}. Most of
   * a fit's time goes here, so four sums run side by side.
   */
  private double covariance(float[] column, float[] centred) {
    double a = 0;
    double b = 0;
    double c = 0;
    double d = 0;
    int row = 0;
    for (; row < column.length - 3; row += 4) {
      a += (double) column[row] * centred[row];
      b += (double) column[row + 1] * centred[row + 1];
      c += (double) column[row + 2] * centred[row + 2];
      d += (double) column[row + 3] * centred[row + 3];
    }
    for (; row < column.length; row++) {
      a += (double) column[row] * centred[row];
    }
    return (a + b + c + d) / examples.decisions();
  }

  private double[][] curvatures(List<float[]> columns, double[] chances) {
    double[][] matrix = new double[columns.size()][columns.size()];
    for (int i = 0; i < matrix.length; i++) {
      float[] centred = centred(columns.get(i), chances);
      for (int j = 0; j <= i; j++) {
        matrix[i][j] = covariance(columns.get(j), centred) + (i == j ? RIDGE : 0);
        matrix[j][i] = matrix[i][j];
      }
    }
    return matrix;
  }

  private static double[][] inverse(double[][] matrix) {
    return IntStream.range(0, matrix.length)
        .mapToObj(
            term ->
                solve(
                    matrix,
                    IntStream.range(0, matrix.length)
                        .mapToDouble(i -> i == term ? 1 : 0)
                        .toArray()))
        .toArray(double[][]::new);
  }

  /** Gauss-Seidel, which converges since the matrix is positive definite. */
  private static double[] solve(double[][] matrix, double[] target) {
    double[] x = new double[target.length];
    for (int sweep = 0; sweep < 2000; sweep++) {
      for (int i = 0; i < x.length; i++) {
        double rest = target[i];
        for (int j = 0; j < x.length; j++) {
          rest -= matrix[i][j] * x[j];
        }
        x[i] += rest / matrix[i][i];
      }
    }
    return x;
  }
}
