package org.clustergym.internal.learn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.clustergym.env.Env;
import org.clustergym.env.Observation;
import org.clustergym.internal.util.Rng;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.clustergym.learn.Learner;
import org.clustergym.network.Decision;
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
  private final Softmax softmax;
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
    softmax = new Softmax(config.number("ppo.temperature", 1e-6, 1e6));
    double creditSeconds = config.number("ppo.credit_s", 0, 1e12);
    creditMicros = creditSeconds == 0 ? Float.MAX_VALUE : (float) (1e6 * creditSeconds);
    costOffset = config.number("ppo.cost_offset", 1e-9, 1e12);
  }

  /** A decision that is kept for the update. */
  static final class Sample {
    final Decision decision;
    final int chosen;
    final double logChance;
    final float time;
    final double rewardBefore;
    double advantage;

    // As of its last update.
    double entropy;
    double divergence;

    Sample(Decision decision, int chosen, double logChance, float time, double rewardBefore) {
      this.decision = decision;
      this.chosen = chosen;
      this.logChance = logChance;
      this.time = time;
      this.rewardBefore = rewardBefore;
    }
  }

  record Rollout(List<Sample> samples, ReturnByTime earnings) {}

  @Override
  public Iteration iterate(Adam adam, long seed, double rateScale) {
    Rollout[] all = new Rollout[episodes * rollouts];
    // One thread plays all rollouts of an episode, and so draws it once.
    actors.forEach(
        episodes,
        1,
        (episode, env, policy) -> {
          policy.load(adam.weights());
          for (int i = episode * rollouts; i < (episode + 1) * rollouts; i++) {
            env.reset(seed, episode);
            all[i] = play(env, policy, new Rng(Rng.derive(seed, i)));
          }
          setAdvantages(Arrays.asList(all).subList(episode * rollouts, (episode + 1) * rollouts));
        });
    List<Sample> samples = new ArrayList<>();
    Arrays.stream(all).forEach(rollout -> samples.addAll(rollout.samples));
    double scale = Math.sqrt(mean(samples, each -> each.advantage * each.advantage)) + 1e-12;

    int minibatches = (samples.size() + minibatchSize - 1) / minibatchSize;
    Random shuffler = new Random(seed);
    for (int epoch = 0; epoch < epochs; epoch++) {
      // Each minibatch keeps the samples' own order, in which they lie in memory.
      List<List<Sample>> batches =
          Stream.<List<Sample>>generate(ArrayList::new).limit(minibatches).toList();
      samples.forEach(sample -> batches.get(shuffler.nextInt(minibatches)).add(sample));
      for (List<Sample> batch : batches) {
        if (!batch.isEmpty()) {
          adam.descend(gradient(adam.weights(), batch, scale), learningRate * rateScale);
        }
      }
    }
    return new Iteration(
        Arrays.stream(all).mapToLong(rollout -> rollout.earnings.steps()).sum(),
        mean(Arrays.asList(all), rollout -> rollout.earnings.total()),
        new TreeMap<>(
            Map.of(
                "entropy",
                mean(samples, each -> each.entropy),
                "approx_kl",
                mean(samples, each -> each.divergence))));
  }

  private static <T> double mean(List<T> items, ToDoubleFunction<T> value) {
    double sum = 0;
    for (T item : items) {
      sum += value.applyAsDouble(item);
    }
    return sum / Math.max(1, items.size());
  }

  private Rollout play(Env env, Scorer policy, Rng rng) {
    Observation observation = env.observation();
    float[] chances = {};
    Rollout rollout = new Rollout(new ArrayList<>(), new ReturnByTime());
    while (!env.done()) {
      float time = (float) env.nowMicros();
      int action = observation.nextLegal(0);
      if (policy.hasChoice(observation)) {
        float[] scores = policy.score(observation);
        chances = chances.length < scores.length ? new float[scores.length] : chances;
        double logSum = softmax.chances(scores, policy.choices(), chances);
        int chosen = Softmax.draw(chances, policy.choices(), rng);
        action = policy.action(chosen);
        if (rng.nextDouble() < keepFraction) {
          double logChance = softmax.logChance(scores[chosen], logSum);
          rollout.samples.add(
              new Sample(policy.decision(), chosen, logChance, time, rollout.earnings.total()));
        }
      }
      rollout.earnings.add(actors.step(env, action), time, (float) env.nowMicros());
    }
    return rollout;
  }

  /**
   * Advantages are relative to the episode's cost, so overloaded episodes do not drown the rest.
   */
  void setAdvantages(List<Rollout> group) {
    double cost = Math.abs(actors.cost(mean(group, rollout -> rollout.earnings.total())));
    for (Rollout rollout : group) {
      for (Sample sample : rollout.samples) {
        float end = sample.time + creditMicros;
        double advantage =
            rollout.earnings.total() - sample.rewardBefore - rollout.earnings.from(end);
        for (Rollout other : group) {
          if (other.earnings != rollout.earnings) {
            advantage -=
                (other.earnings.from(sample.time) - other.earnings.from(end)) / (group.size() - 1);
          }
        }
        sample.advantage = advantage / (cost + costOffset);
      }
    }
  }

  /** Of the mean over a batch of minus the clipped objective, less the entropy bonus. */
  float[] gradient(float[] weights, List<Sample> batch, double advantageScale) {
    double share = 1 / (softmax.temperature() * batch.size());
    return actors.gradient(
        weights,
        batch.stream().map(sample -> sample.decision).toList(),
        (position, scores, into) -> {
          Sample sample = batch.get(position);
          int choices = sample.decision.choices();
          double logSum = softmax.chances(scores, choices, into);
          double logRatio = softmax.logChance(scores[sample.chosen], logSum) - sample.logChance;
          double ratio = Math.exp(logRatio);
          boolean clipped = sample.advantage > 0 ? ratio > 1 + clipCoef : ratio < 1 - clipCoef;
          double gain = clipped ? 0 : ratio * sample.advantage / advantageScale;
          double entropy = 0;
          for (int choice = 0; choice < choices; choice++) {
            entropy -= into[choice] * softmax.logChance(scores[choice], logSum);
          }
          for (int choice = 0; choice < choices; choice++) {
            double surprise = softmax.logChance(scores[choice], logSum) + entropy;
            into[choice] *= (float) (share * (gain + entropyCoef * surprise));
          }
          into[sample.chosen] -= (float) (share * gain);
          sample.entropy = entropy;
          sample.divergence = ratio - 1 - logRatio;
        });
  }
}
