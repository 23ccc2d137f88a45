package org.clustergym.internal.distil;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.env.Formula;

/**
 * A formula that adds terms up.
 *
 * @param weights of the terms once each is divided by its spread, so that they can be compared
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record WeightedSum(List<Term> terms, double[] spreads, double[] weights) {
  /** The leading term needs no weight, and each other one has a sign, a weight and a product. */
  static int symbols(List<Term> terms) {
    return terms.stream().mapToInt(term -> term.symbols() + 3).sum() - 3;
  }

  /** With weights of length 1. Only their direction decides. */
  WeightedSum with(double[] newWeights) {
    double length = Math.sqrt(Arrays.stream(newWeights).map(weight -> weight * weight).sum());
    return new WeightedSum(
        terms, spreads, Arrays.stream(newWeights).map(weight -> weight / length).toArray());
  }

  /** The terms' positions, the one that decides most first. */
  List<Integer> byWeight() {
    return IntStream.range(0, weights.length)
        .boxed()
        .sorted(Comparator.comparingDouble(term -> -Math.abs(weights[term])))
        .toList();
  }

  WeightedSum without(int term) {
    List<Term> kept =
        IntStream.range(0, weights.length).filter(i -> i != term).mapToObj(terms::get).toList();
    return new WeightedSum(kept, ArrayUtils.remove(spreads, term), weights)
        .with(ArrayUtils.remove(weights, term));
  }

  /** With a constant for each weight over its spread, in the terms' order. */
  Formula tunable() {
    return Formula.parse(
        IntStream.range(0, weights.length)
                .mapToObj(i -> "w" + i + " = 0; ")
                .collect(Collectors.joining())
            + IntStream.range(0, weights.length)
                .mapToObj(i -> "w%d * %s".formatted(i, terms.get(i).text()))
                .collect(Collectors.joining(" + ")));
  }

  /** As people would write it. It begins with a term that adds, if there is one. */
  Formula formula() {
    List<Integer> order = byWeight();
    int first = order.stream().filter(term -> weights[term] > 0).findFirst().orElse(order.get(0));
    double unit = Math.abs(weights[first]) / spreads[first];
    StringBuilder text =
        new StringBuilder(weights[first] < 0 ? "-" : "").append(terms.get(first).text());
    for (int term : order) {
      if (term != first) {
        String weight = Term.number(Math.abs(weights[term]) / spreads[term] / unit, 2);
        text.append(weights[term] < 0 ? " - " : " + ")
            .append(weight.equals("1") ? "" : weight + " * ")
            .append(terms.get(term).text());
      }
    }
    return Formula.parse(text.toString());
  }
}
