package org.clustergym.internal.distil;

import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.clustergym.env.FormulaPolicy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.learn.Learners;
import org.clustergym.internal.network.Forward;
import org.clustergym.internal.network.NetworkPolicy;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Workers;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.clustergym.learn.Learner;
import org.clustergym.network.Scorer;
import org.clustergym.scenario.Settings;

/**
 * Improves the weights of a sum by playing the train split, with the learner {@code es}.
 *
 * @param typicalCost of an episode, for {@code es.cost_offset}
 */
record Practice(Scenario scenario, Workers workers, long seed, double typicalCost) {
  /**
   * Hands over the sum when half of the work is done, and at each quarter after that.
   *
   * @param doneAfter the share of the work that is done after so many iterations
   */
  WeightedSum improve(
      WeightedSum start, IntToDoubleFunction doneAfter, Consumer<WeightedSum> offer) {
    Settings config =
        Learners.defaults("es")
            .with(
                Map.of(
                    "es.pairs",
                    24,
                    "es.sigma",
                    0.15,
                    "es.final_sigma_scale",
                    0.4,
                    "es.learning_rate",
                    0.03,
                    "es.cost_offset",
                    Math.max(1e-9, typicalCost / 2)));
    Actors actors = new Actors(scenario, config, spec -> scorer(start, spec), workers);
    Learner learner = Learners.create(config, actors);
    float[] first = new float[start.weights().length];
    IntStream.range(0, first.length).forEach(i -> first[i] = (float) start.weights()[i]);
    Adam adam = new Adam(Adam.State.initial(first));
    WeightedSum sum = start;
    double done = 0;
    for (int iteration = 1, quarters = 2; done < 1 && first.length > 1; iteration++) {
      learner.iterate(adam, Rng.derive(Rng.derive(seed, first.length), iteration), 1 - 0.9 * done);
      done = doneAfter.applyAsDouble(iteration);
      sum = start.with(adam.state().weights().stream().mapToDouble(weight -> weight).toArray());
      if (4 * done >= quarters) {
        quarters = (int) (4 * done) + 1;
        offer.accept(sum);
      }
    }
    return sum;
  }

  private Scorer scorer(WeightedSum sum, Spec spec) {
    FormulaPolicy formula = sum.tunable().newScorer(scenario, spec);
    return new NetworkPolicy(
        spec,
        formula.table(),
        new Forward() {
          @Override
          public void load(float[] weights) {
            float[] constants = new float[weights.length];
            IntStream.range(0, weights.length)
                .forEach(i -> constants[i] = (float) (weights[i] / sum.spreads()[i]));
            formula.load(constants);
          }

          @Override
          public float[] score(int rows) {
            return formula.rescore();
          }
        });
  }
}
