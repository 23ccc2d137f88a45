package org.clustergym.internal.network;

import java.util.Arrays;
import org.clustergym.env.Explainable;
import org.clustergym.env.Expression;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Features;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.lanes.Lanes;
import org.clustergym.network.Decision;
import org.clustergym.network.Scorer;

/** Takes the choice that a network scores highest. */
public final class NetworkPolicy implements Scorer, Explainable {
  private final Spec spec;

  private final FeatureTable features;
  private final Forward forward;

  /** In a network that learns, the shared ones come first. */
  private final Expression[] inputs;

  private final int shared;

  /** For a built-in network. */
  public NetworkPolicy(Spec spec, Architecture architecture) {
    this(spec, architecture.newFeatures(spec), architecture.body());
  }

  NetworkPolicy(Spec spec, FeatureTable features, NetworkShape shape) {
    this(spec, features, new Layers(features, shape));
  }

  public NetworkPolicy(Spec spec, FeatureTable features, Forward forward) {
    this.spec = spec;
    this.features = features;
    this.forward = forward;
    inputs = features.inputs().stream().map(Features.Input::value).toArray(Expression[]::new);
    shared = (int) Arrays.stream(inputs).filter(Expression::isShared).count();
  }

  @Override
  public NetworkPolicy load(float[] weights) {
    forward.load(weights);
    return this;
  }

  @Override
  public FeatureTable table() {
    return features;
  }

  @Override
  public float[] rescore() {
    return forward.score(features.rows());
  }

  @Override
  public int choices() {
    return features.rows();
  }

  @Override
  public int action(int choice) {
    return features.action(choice);
  }

  @Override
  public int choiceOf(int action) {
    int found = -1;
    for (int choice = 0; choice < choices(); choice++) {
      if (action(choice) == action
          || (found < 0 && spec.machineOf(action(choice)) == spec.machineOf(action))) {
        found = choice;
      }
    }
    return found;
  }

  @Override
  public Decision decision() {
    int choices = choices();
    float[] values = new float[shared + choices * (inputs.length - shared)];
    for (int input = 0; input < shared; input++) {
      values[input] = inputs[input].value();
    }
    for (int input = shared, at = shared; input < inputs.length; input++, at += choices) {
      System.arraycopy(inputs[input].values(), 0, values, at, choices);
    }
    return new Decision(choices, shared, values);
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
    float[] scores = score(observation);
    for (int choice = 0; choice < choices(); choice++) {
      byAction[action(choice)] = scores[choice];
    }
    return byAction;
  }

  @Override
  public boolean hasChoice(Observation observation) {
    return features.hasChoice(observation);
  }

  @Override
  public int bestChoice(Observation observation) {
    return Lanes.firstOfMost(score(observation), 1, choices());
  }

  @Override
  public float[] score(Observation observation) {
    return forward.score(features.read(observation));
  }
}
