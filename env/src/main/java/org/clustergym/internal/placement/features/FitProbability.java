package org.clustergym.internal.placement.features;

import java.util.List;
import org.clustergym.env.Expression;
import org.clustergym.internal.lanes.LanesInUse;

/**
 * Some kinds of waiting task, and a machine's chance to take one: exp(-SHARPNESS × its largest
 * shortfall). That is exp(-k × request) × exp(k × free), whose factors seldom change.
 */
final class FitProbability {
  static final double SHARPNESS = 25;

  private final ExpCache requestExp = new ExpCache(-SHARPNESS);
  private final int width;

  /** For each kind, the factor of each resource and then its weight. */
  private final float[] terms;

  private int kinds;

  FitProbability(int mostKinds, int resources) {
    width = resources + 1;
    terms = new float[mostKinds * width];
  }

  /** The weighted sum of the chances, from each machine's factor for each resource. */
  Expression of(List<Expression> freeExps) {
    return Expression.computed(
        (columns, rows) -> LanesInUse.get().sumOfLeast(columns, terms, kinds, rows), freeExps);
  }

  float factorOf(float request) {
    return requestExp.of(request);
  }

  void clear() {
    kinds = 0;
  }

  /** Begins a kind, which the next calls describe. */
  void addKind() {
    terms[++kinds * width - 1] = 0;
  }

  void setRequest(int resource, float request) {
    terms[(kinds - 1) * width + resource] = factorOf(request);
  }

  void addWeight(float weight) {
    terms[kinds * width - 1] += weight;
  }
}
