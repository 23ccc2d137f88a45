package org.clustergym.internal.network;

import org.clustergym.env.Features;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.network.Scorer;

/** Takes the choice that a network scores highest. */
public final class NetworkPolicy implements Scorer {
  private final Spec spec;

  private final Features features;
  private final Forward forward;
  private final float[] scores;
  private int choices;

  /** For a built-in network. */
  public NetworkPolicy(Spec spec, Architecture architecture) {
    this(
        spec,
        architecture,
        architecture.body().layers() == 1 ? new OneLayer(architecture) : new Layers(architecture));
  }

  public NetworkPolicy(Spec spec, Architecture architecture, Forward forward) {
    this.spec = spec;
    this.forward = forward;

    features = architecture.newFeatures(spec);
    scores = new float[features.mostRows()];
  }

  @Override
  public NetworkPolicy load(float[] weights) {
    forward.load(weights);
    return this;
  }

  @Override
  public int choices() {
    return choices;
  }

  @Override
  public int action(int choice) {
    return features.action(choice);
  }

  @Override
  public int choiceOf(int action) {
    int found = -1;
    for (int choice = 0; choice < choices; choice++) {
      if (action(choice) == action
          || (found < 0 && spec.machineOf(action(choice)) == spec.machineOf(action))) {
        found = choice;
      }
    }
    return found;
  }

  @Override
  public float[] inputs() {
    return features.wholeRows();
  }

  @Override
  public int act(Observation observation) {
    return hasChoice(observation) ? action(bestChoice(observation)) : observation.nextLegal(0);
  }

  /**
   * An action that it has no row for, such as a node just like an earlier one, gets the lowest
   * finite score.
   */
  @Override
  public double[] scores(Observation observation) {
    double[] byAction = observation.scoreLegal(action -> -Double.MAX_VALUE);
    score(observation);
    for (int choice = 0; choice < choices; choice++) {
      byAction[action(choice)] = scores[choice];
    }
    return byAction;
  }

  @Override
  public boolean hasChoice(Observation observation) {
    return observation.legalCount() > 1 || features.defers();
  }

  @Override
  public int bestChoice(Observation observation) {
    score(observation);
    int best = 0;
    for (int row = 1; row < choices; row++) {
      best = scores[row] > scores[best] ? row : best;
    }
    return best;
  }

  @Override
  public float[] score(Observation observation) {
    choices = features.read(observation);
    forward.score(features, choices, scores);
    return scores;
  }
}
