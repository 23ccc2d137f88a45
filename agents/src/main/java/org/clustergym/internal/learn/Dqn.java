package org.clustergym.internal.learn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.training.GradientCollector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.clustergym.env.Env;
import org.clustergym.internal.network.Floats;
import org.clustergym.internal.util.Rng;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.clustergym.learn.Learner;
import org.clustergym.network.Scorer;
import org.clustergym.scenario.Settings;

/**
 * Double DQN (van Hasselt et al., 2015, arXiv:1509.06461) with n-step targets. A machine's score is
 * its Q-value, and both the behaviour and the target choose among the legal machines only.
 *
 * <p>One choice changes an episode's return far less than chance does. So rewards are taken
 * relative to earlier rollouts of the same episode, and the target widens the gap between the best
 * choice and the others (advantage learning: Bellemare et al., 2016, arXiv:1512.04860).
 *
 * <p>The replay memory and the target network last one iteration, so that a run resumes exactly.
 */
final class Dqn implements Learner {
  private static final int[] ROWS = {1};

  private final Actors actors;
  private final int episodes;
  private final int rollouts;
  private final int samples;
  private final int updates;
  private final int minibatchSize;
  private final double learningRate;
  private final double gamma;
  private final int nStep;
  private final double epsilon;
  private final double temperature;
  private final double actionGap;
  private final double valueRate;
  private final double costOffset;

  Dqn(Settings config, Actors actors) {
    this.actors = actors;
    episodes = config.integer("dqn.episodes", 1, 10_000);
    rollouts = config.integer("dqn.rollouts", 1, 1000);
    samples = config.integer("dqn.samples", 1, 1_000_000);
    updates = config.integer("dqn.updates", 1, 100_000);
    minibatchSize = config.integer("dqn.minibatch_size", 1, 100_000);
    learningRate = config.number("dqn.learning_rate", 0, 100);
    gamma = config.number("dqn.gamma", 0, 1);
    nStep = config.integer("dqn.n_step", 1, 1000);
    epsilon = config.number("dqn.epsilon", 0, 1);
    temperature = config.number("dqn.temperature", 1e-6, 1e6);
    actionGap = config.number("dqn.action_gap", 0, 1);
    valueRate = config.number("dqn.value_rate", 0, 1);
    costOffset = config.number("dqn.cost_offset", 1e-9, 1e12);
  }

  /** A choice, the discounted rewards that followed, and the state to bootstrap from. */
  static final class Transition {
    final float[] inputs;
    final int chosen;
    float[] nextInputs;
    double reward;

    /**
     * Of the next state's value: 0 once the episode has terminated, but not if it was truncated.
     */
    double discount = 1;

    Transition(float[] inputs, int chosen) {
      this.inputs = inputs;
      this.chosen = chosen;
      nextInputs = inputs;
    }
  }

  record Rollout(List<Transition> transitions, ReturnByTime earnings) {}

  @Override
  public Iteration iterate(Adam adam, long seed, double rateScale) {
    float[] target = adam.weights();
    Rollout[][] groups = new Rollout[episodes][rollouts];
    actors.forEach(
        episodes,
        1,
        (index, env, policy) -> {
          Rng rng = new Rng(Rng.derive(seed, index));
          List<ReturnByTime> earlier = new ArrayList<>();
          for (int i = 0; i < rollouts; i++) {
            env.reset(seed, index);
            groups[index][i] = play(env, policy.load(target), epsilon * rateScale, rng, earlier);
            earlier.add(groups[index][i].earnings);
          }
        });
    // The first of several rollouts has nothing to be compared with.
    List<Transition> memory =
        Arrays.stream(groups)
            .flatMap(group -> Arrays.stream(group).skip(rollouts > 1 ? 1 : 0))
            .flatMap(rollout -> rollout.transitions.stream())
            .toList();
    double scale =
        Math.sqrt(
            memory.stream().mapToDouble(each -> each.reward * each.reward).average().orElse(0));
    memory.forEach(transition -> transition.reward /= scale + 1e-12);
    Rng rng = new Rng(seed);
    double loss = 0;
    for (int i = 0; i < updates && !memory.isEmpty(); i++) {
      List<Transition> batch =
          Stream.generate(() -> memory.get(rng.nextInt(memory.size())))
              .limit(minibatchSize)
              .toList();
      loss += update(adam, target, batch, rateScale) / updates;
    }
    List<ReturnByTime> all =
        Arrays.stream(groups).flatMap(Arrays::stream).map(Rollout::earnings).toList();
    return new Iteration(
        all.stream().mapToLong(ReturnByTime::steps).sum(),
        all.stream().mapToDouble(ReturnByTime::total).average().orElseThrow(),
        new TreeMap<>(Map.of("td_loss", loss)));
  }

  Rollout play(Env env, Scorer policy, double explore, Rng rng, List<ReturnByTime> others) {
    Reservoir<Transition> kept = new Reservoir<>(samples, rng);
    Deque<Transition> open = new ArrayDeque<>();
    ReturnByTime earnings = new ReturnByTime();
    Softmax softmax = new Softmax(temperature, env.spec().actions());
    while (!env.terminated()) {
      int drawn = softmax.draw(policy.score(env.observation()), policy.choices(), rng);
      float[] inputs = policy.inputs();
      while (open.size() == nStep || (env.truncated() && !open.isEmpty())) {
        open.remove().nextInputs = inputs;
      }
      if (env.truncated()) {
        break;
      }
      Transition transition =
          new Transition(
              inputs, rng.nextDouble() < explore ? rng.nextInt(policy.choices()) : drawn);
      open.add(transition);
      kept.offer(() -> transition);
      float from = (float) env.nowMicros();
      double reward = actors.step(env, policy.action(transition.chosen));
      float to = (float) env.nowMicros();
      earnings.add(reward, from, to);
      for (ReturnByTime other : others) {
        reward -= (other.from(from) - (env.terminated() ? 0 : other.from(to))) / others.size();
      }
      for (Transition earlier : open) {
        earlier.reward += earlier.discount * reward;
        earlier.discount *= env.terminated() ? 0 : gamma;
      }
    }
    // Relative to the episode's cost, so that overloaded episodes do not drown the rest.
    for (Transition transition : kept.items()) {
      transition.reward /= Math.abs(actors.cost(earnings.total())) + costOffset;
    }
    return new Rollout(kept.items(), earnings);
  }

  /** The online network picks the next action, and the target network values it. */
  private double update(Adam adam, float[] target, List<Transition> batch, double rateScale) {
    List<float[]> inputs = batch.stream().map(each -> each.inputs).toList();
    List<float[]> next = batch.stream().map(each -> each.nextInputs).toList();
    try (NDManager manager = actors.newManager()) {
      NDArray weights = manager.create(adam.weights());
      NDArray nextValue =
          Actors.pick(
              actors.scores(manager.create(target), next), actors.scores(weights, next).argMax(1));
      NDArray chosen = manager.create(batch.stream().mapToLong(each -> each.chosen).toArray());
      NDArray before = actors.scores(manager.create(target), inputs);
      NDArray chances = chances(before, epsilon * rateScale);
      NDArray gap = Actors.pick(before, chosen).sub(before.mul(chances).sum(ROWS));
      NDArray goal =
          column(manager, batch, each -> each.reward)
              .add(gap.mul(manager.create((float) actionGap)))
              .add(column(manager, batch, each -> each.discount).mul(nextValue));
      weights.setRequiresGradient(true);
      NDArray huber;
      try (GradientCollector collector = manager.getEngine().newGradientCollector()) {
        NDArray values = actors.scores(weights, inputs);
        // This is zero, but its gradient slows the learning of the state's value. That shares its
        // weights with the ranking, which its far larger errors would otherwise shake.
        NDArray value = values.mul(chances).sum(ROWS);
        NDArray brake =
            value.sub(value.stopGradient()).mul(manager.create((float) (1 - valueRate)));
        NDArray error = Actors.pick(values, chosen).sub(goal).sub(brake).abs();
        NDArray within = error.clip(0, 1);
        huber = within.mul(error.sub(within.div(manager.create(2)))).mean();
        collector.backward(huber);
      }
      adam.descend(weights.getGradient(), learningRate * rateScale);
      return huber.getFloat();
    }
  }

  /** With which a rollout takes each choice. */
  private NDArray chances(NDArray values, double explore) {
    NDManager manager = values.getManager();
    NDArray uniform = values.clip(-1e9f, -1e8f).softmax(1);
    return values
        .div(manager.create((float) temperature))
        .softmax(1)
        .mul(manager.create((float) (1 - explore)))
        .add(uniform.mul(manager.create((float) explore)));
  }

  private static NDArray column(
      NDManager manager, List<Transition> batch, ToDoubleFunction<Transition> field) {
    return manager.create(
        Floats.toArray(batch.stream().map(each -> (float) field.applyAsDouble(each)).toList()));
  }
}
