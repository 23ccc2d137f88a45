package org.clustergym.internal.network;

import java.nio.file.Path;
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
public record ModelPolicy(Path file, Function<Observation, IntToDoubleFunction> model)
    implements Policy {
  @Override
  public double[] scores(Observation seen) {
    IntToDoubleFunction score = model.apply(seen);
    return seen.scoreLegal(action -> checked(score.applyAsDouble(action)));
  }

  @Override
  public int act(Observation seen) {
    IntToDoubleFunction score = model.apply(seen);
    int best = seen.nextLegal(0);
    double bestScore = Double.NEGATIVE_INFINITY;
    for (int action = best; action < seen.spec().actions(); action = seen.nextInView(action)) {
      if (seen.actionMask()[action] != 0 && checked(score.applyAsDouble(action)) > bestScore) {
        best = action;
        bestScore = score.applyAsDouble(action);
      }
    }
    return best;
  }

  private double checked(double score) {
    if (Double.isNaN(score)) {
      throw new InputException(file + " gave NaN as the score of a legal action. Train it again");
    }
    return score;
  }
}
