package org.clustergym.internal.engine;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import org.clustergym.InputException;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;

/**
 * Takes the legal action that a model file scores highest, the first on a tie.
 *
 * @param model runs once on an observation, and then gives the score of any action
 */
record ModelPolicy(Path file, Function<Observation, IntToDoubleFunction> model) implements Policy {
  @Override
  public double[] scores(Observation seen) {
    double[] scores = seen.scoreLegal(model.apply(seen));
    if (Arrays.stream(scores).anyMatch(Double::isNaN)) {
      throw new InputException(file + " gave NaN as the score of a legal action. Train it again");
    }
    return scores;
  }

  @Override
  public int act(Observation seen) {
    double[] scores = scores(seen);
    int best = seen.nextLegal(0);
    for (int action = best; action < scores.length; action++) {
      best = scores[action] > scores[best] ? action : best;
    }
    return best;
  }
}
