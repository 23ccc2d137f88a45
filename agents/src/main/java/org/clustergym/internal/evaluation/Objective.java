package org.clustergym.internal.evaluation;

import java.util.List;
import java.util.Map;
import org.clustergym.env.Env;
import org.clustergym.env.Measure;

/**
 * What a learner is rewarded by: the environment's reward, or none, less a cost at the episode's
 * end.
 *
 * @param weights of each measure in that cost
 */
public record Objective(MeasureSet measures, boolean withReward, Map<Measure, Double> weights) {
  public static Objective ofReturn(Measure score) {
    return new Objective(new MeasureSet(List.of(score)), true, Map.of());
  }

  /** Of a step that the environment has just rewarded with {@code own}. */
  public double reward(double own, Env env) {
    double reward = withReward ? own : 0;
    if (!weights.isEmpty() && env.done()) {
      Result.Episode episode = Result.Episode.of(env.result());
      for (Map.Entry<Measure, Double> term : weights.entrySet()) {
        reward -= term.getValue() * term.getKey().cost(measures.value(term.getKey(), episode));
      }
    }
    return reward;
  }

  public double cost(double total) {
    return withReward ? measures.score().costOfReturn(total) : -total;
  }
}
