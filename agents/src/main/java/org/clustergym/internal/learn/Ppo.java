package org.clustergym.internal.learn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.training.GradientCollector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.clustergym.env.Env;
import org.clustergym.env.Observation;
import org.clustergym.internal.util.Rng;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.clustergym.learn.Learner;
import org.clustergym.network.Scorer;
import org.clustergym.scenario.Settings;

/**
 * Proximal policy optimisation (Schulman et al., 2017, arXiv:1707.06347), with a softmax over the
 * legal machines only.
 *
 * <p>There is no critic. What lies ahead depends on arrivals that no observation shows, so each
 * episode is played several times, and a decision's baseline is the return that the other rollouts
 * collected from the same moment of simulated time on.
 */
final class Ppo implements Learner {
  private final Actors actors;
  private final int episodes;
  private final int rollouts;
  private final double keepFraction;
  private final int epochs;
  private final int minibatchSize;
  private final double learningRate;
  private final double clipCoef;
  private final double entropyCoef;
  private final double temperature;
  private final float creditMicros;
  private final double costOffset;

  Ppo(Settings config, Actors actors) {
    this.actors = actors;
    episodes = config.integer("ppo.episodes", 1, 10_000);
    rollouts = config.integer("ppo.rollouts", 2, 1000);
    keepFraction = config.number("ppo.keep_fraction", 1e-6, 1);
    epochs = config.integer("ppo.epochs", 1, 100);
    minibatchSize = config.integer("ppo.minibatch_size", 1, 100_000);
    learningRate = config.number("ppo.learning_rate", 0, 100);
    clipCoef = config.number("ppo.clip_coef", 0, 1);
    entropyCoef = config.number("ppo.entropy_coef", 0, 100);
    temperature = config.number("ppo.temperature", 1e-6, 1e6);
    double creditSeconds = config.number("ppo.credit_s", 0, 1e12);
    creditMicros = creditSeconds == 0 ? Float.MAX_VALUE : (float) (1e6 * creditSeconds);
    costOffset = config.number("ppo.cost_offset", 1e-9, 1e12);
  }

  /**
   * A decision kept for the update: the network's inputs for each legal machine, and the choice.
   */
  private static final class Sample {
    final float[] inputs;
    final int chosen;
    final double logProbability;
    final float time;
    final double rewardBefore;
    double advantage;

    Sample(float[] inputs, int chosen, double logProbability, float time, double rewardBefore) {
      this.inputs = inputs;
      this.chosen = chosen;
      this.logProbability = logProbability;
      this.time = time;
      this.rewardBefore = rewardBefore;
    }
  }

  private record Rollout(List<Sample> samples, ReturnByTime earnings) {}

  @Override
  public Iteration iterate(Adam adam, long seed, double rateScale) {
    Rollout[][] groups = new Rollout[episodes][rollouts];
    actors.forEach(
        episodes,
        rollouts,
        (index, env, policy) -> {
          env.reset(seed, index / rollouts);
          groups[index / rollouts][index % rollouts] =
              play(env, policy.load(adam.weights()), new Rng(Rng.derive(seed, index)));
        });
    Arrays.stream(groups).forEach(this::setAdvantages);
    List<Rollout> all = Arrays.stream(groups).flatMap(Arrays::stream).toList();
    List<Sample> samples = new ArrayList<>();
    all.forEach(rollout -> samples.addAll(rollout.samples));
    double scale =
        Math.sqrt(samples.stream().mapToDouble(s -> s.advantage * s.advantage).average().orElse(0));
    samples.forEach(sample -> sample.advantage /= scale + 1e-12);

    SortedMap<String, Double> extras = new TreeMap<>(Map.of("entropy", 0.0, "approx_kl", 0.0));
    int minibatches = (samples.size() + minibatchSize - 1) / minibatchSize;
    Random shuffler = new Random(seed);
    for (int epoch = 0; epoch < epochs; epoch++) {
      Collections.shuffle(samples, shuffler);
      for (int i = 0; i < minibatches; i++) {
        List<Sample> batch =
            samples.subList(
                (int) ((long) samples.size() * i / minibatches),
                (int) ((long) samples.size() * (i + 1) / minibatches));
        update(adam, batch, learningRate * rateScale)
            .forEach(
                (name, value) -> extras.merge(name, value / (epochs * minibatches), Double::sum));
      }
    }
    return new Iteration(
        all.stream().mapToLong(r -> r.earnings.steps()).sum(),
        all.stream().mapToDouble(r -> r.earnings.total()).average().orElseThrow(),
        extras);
  }

  private Rollout play(Env env, Scorer policy, Rng rng) {
    Observation observation = env.observation();
    Softmax softmax = new Softmax(temperature, env.spec().actions());
    Rollout rollout = new Rollout(new ArrayList<>(), new ReturnByTime());
    while (!env.done()) {
      float time = (float) env.nowMicros();

      int action = observation.nextLegal(0);
      if (policy.hasChoice(observation)) {
        int chosen = softmax.draw(policy.score(observation), policy.choices(), rng);
        action = policy.action(chosen);
        if (rng.nextDouble() < keepFraction) {
          rollout.samples.add(
              new Sample(
                  policy.inputs(),
                  chosen,
                  softmax.logProbability(chosen),
                  time,
                  rollout.earnings.total()));
        }
      }
      rollout.earnings.add(actors.step(env, action), time, (float) env.nowMicros());
    }
    return rollout;
  }

  /**
   * Advantages are relative to the episode's cost, so overloaded episodes do not drown the rest.
   */
  private void setAdvantages(Rollout[] group) {
    double cost =
        Math.abs(
            actors.cost(
                Arrays.stream(group)
                    .mapToDouble(rollout -> rollout.earnings.total())
                    .average()
                    .orElseThrow()));
    for (Rollout rollout : group) {
      for (Sample sample : rollout.samples) {
        float end = sample.time + creditMicros;
        double advantage =
            rollout.earnings.total() - sample.rewardBefore - rollout.earnings.from(end);
        for (Rollout other : group) {
          if (other.earnings != rollout.earnings) {
            advantage -=
                (other.earnings.from(sample.time) - other.earnings.from(end)) / (rollouts - 1);
          }
        }
        sample.advantage = advantage / (cost + costOffset);
      }
    }
  }

  /** One gradient step on the clipped objective. */
  private Map<String, Double> update(Adam adam, List<Sample> batch, double rate) {
    int size = batch.size();
    float[] oldLogProbability = new float[size];
    float[] advantages = new float[size];
    long[] chosen = new long[size];
    for (int i = 0; i < size; i++) {
      oldLogProbability[i] = (float) batch.get(i).logProbability;
      advantages[i] = (float) batch.get(i).advantage;
      chosen[i] = batch.get(i).chosen;
    }
    try (NDManager manager = actors.newManager()) {
      NDArray weights = manager.create(adam.weights());
      weights.setRequiresGradient(true);
      Map<String, Double> measured;
      try (GradientCollector collector = manager.getEngine().newGradientCollector()) {
        NDArray logProbabilities =
            actors
                .scores(weights, batch.stream().map(sample -> sample.inputs).toList())
                .div(manager.create(temperature))
                .logSoftmax(1);
        NDArray logRatio =
            Actors.pick(logProbabilities, manager.create(chosen))
                .sub(manager.create(oldLogProbability));
        NDArray ratio = logRatio.exp();
        NDArray advantage = manager.create(advantages);
        NDArray objective =
            ratio
                .mul(advantage)
                .minimum(ratio.clip(1 - clipCoef, 1 + clipCoef).mul(advantage))
                .mean();
        NDArray entropy =
            logProbabilities.exp().mul(logProbabilities).sum().div(manager.create(-size));
        collector.backward(objective.add(entropy.mul(manager.create(entropyCoef))).neg());
        measured =
            Map.of(
                "entropy",
                (double) entropy.getFloat(),
                "approx_kl",
                (double) ratio.sub(manager.create(1)).sub(logRatio).mean().getFloat());
      }
      adam.descend(weights.getGradient(), rate);
      return measured;
    }
  }
}
