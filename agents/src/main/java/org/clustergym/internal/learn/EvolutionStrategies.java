package org.clustergym.internal.learn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.clustergym.env.Env;
import org.clustergym.env.Policy;
import org.clustergym.internal.util.Rng;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.clustergym.learn.Learner;
import org.clustergym.scenario.Settings;

/**
 * Evolution strategies with antithetic pairs (Salimans et al., 2017, arXiv:1703.03864).
 *
 * <p>Episodes differ far more than policies do, so both members of a pair play the same episode,
 * and only their difference counts.
 */
final class EvolutionStrategies implements Learner {
  private final Actors actors;
  private final int pairs;
  private final double firstSigma;
  private final double finalSigmaScale;
  private final double learningRate;
  private final double weightDecay;
  private final double costOffset;
  private final double clip;

  EvolutionStrategies(Settings config, Actors actors) {
    this.actors = actors;
    pairs = config.integer("es.pairs", 1, 10_000);
    firstSigma = config.number("es.sigma", 1e-6, 100);
    finalSigmaScale = config.number("es.final_sigma_scale", 1e-3, 1);
    learningRate = config.number("es.learning_rate", 0, 100);
    weightDecay = config.number("es.weight_decay", 0, 100);
    costOffset = config.number("es.cost_offset", 1e-9, 1e12);
    clip = config.number("es.clip", 1e-9, 1e9);
  }

  @Override
  public Iteration iterate(Adam adam, long seed, double rateScale) {
    float[] weights = adam.weights();
    double sigma = firstSigma * (1 - (1 - finalSigmaScale) * (1 - rateScale));
    float[][] noise = new float[pairs][];
    Rollout[] up = new Rollout[pairs];
    Rollout[] down = new Rollout[pairs];
    LongAdder steps = new LongAdder();
    actors.forEachPlayedByScorer(
        pairs,
        (pair, env, policy) -> {
          noise[pair] = gaussian(Rng.derive(seed, pair), weights.length);
          env.reset(seed, pair);
          up[pair] = play(env, policy.load(perturbed(weights, noise[pair], sigma)), steps);
          env.reset(seed, pair);
          down[pair] = play(env, policy.load(perturbed(weights, noise[pair], -sigma)), steps);
        });

    // The logarithm keeps the few overloaded episodes from deciding every update.
    float[] differences = new float[pairs];
    for (int pair = 0; pair < pairs; pair++) {
      differences[pair] =
          (float) StrictMath.log(positive(up[pair].cost) / positive(down[pair].cost));
    }
    try (NDManager manager = actors.newManager()) {
      NDArray difference = manager.create(differences);
      NDArray scale = difference.square().mean().sqrt();
      NDArray gradient =
          difference
              .div(scale.add(1e-12))
              .clip(-clip, clip)
              .matMul(manager.create(noise))
              .divi(pairs);
      adam.descend(
          gradient.addi(manager.create(weights).muli(weightDecay)), learningRate * rateScale);
      double meanReturn =
          Stream.of(up, down)
              .flatMap(Arrays::stream)
              .mapToDouble(Rollout::total)
              .average()
              .orElseThrow();
      return new Iteration(
          steps.sum(),
          meanReturn,
          new TreeMap<>(Map.of("pair_difference", (double) scale.getFloat())));
    }
  }

  /** Rises with the cost, which a reward of the user's own can take below 0. */
  private double positive(double cost) {
    return cost >= 0 ? cost + costOffset : costOffset * costOffset / (costOffset - cost);
  }

  private record Rollout(double total, double cost) {}

  private Rollout play(Env env, Policy policy, LongAdder totalSteps) {
    double total = 0;
    long steps = 0;
    for (; !env.done(); steps++) {
      total += actors.step(env, policy.act(env.observation()));
    }
    totalSteps.add(steps);
    return new Rollout(total, actors.cost(total));
  }

  private static float[] gaussian(long seed, int length) {
    Rng rng = new Rng(seed);
    float[] noise = new float[length];
    for (int i = 0; i < length; i++) {
      noise[i] = (float) rng.nextGaussian();
    }
    return noise;
  }

  private static float[] perturbed(float[] weights, float[] noise, double scale) {
    float[] result = new float[weights.length];
    for (int i = 0; i < result.length; i++) {
      result[i] = (float) (weights[i] + scale * noise[i]);
    }
    return result;
  }
}
