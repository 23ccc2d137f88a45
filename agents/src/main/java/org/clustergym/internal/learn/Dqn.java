package org.clustergym.internal.learn;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.clustergym.env.Env;
import org.clustergym.internal.lanes.Lanes;
import org.clustergym.internal.util.Rng;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.clustergym.learn.Learner;
import org.clustergym.network.Decision;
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
  private final Softmax softmax;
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
    softmax = new Softmax(config.number("dqn.temperature", 1e-6, 1e6));
    actionGap = config.number("dqn.action_gap", 0, 1);
    valueRate = config.number("dqn.value_rate", 0, 1);
    costOffset = config.number("dqn.cost_offset", 1e-9, 1e12);
  }

  /**
   * A decision as a rollout met it.
   *
   * @param values of its choices, by the target network
   * @param chances with which the rollout took each
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record State(Decision decision, float[] values, float[] chances) {}

  /** A choice, the discounted rewards that followed, and the state to bootstrap from. */
  static final class Transition {
    final State state;
    final int chosen;
    State next;
    double reward;

    /**
     * Of the next state's value: 0 once the episode has terminated, but not if it was truncated.
     */
    double discount = 1;

    Transition(State state, int chosen) {
      this.state = state;
      this.chosen = chosen;
      next = state;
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
      loss += update(adam, batch, rateScale) / updates;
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

    while (!env.terminated()) {
      State state = look(env, policy, explore);
      while (open.size() == nStep || (env.truncated() && !open.isEmpty())) {
        open.remove().next = state;
      }
      if (env.truncated()) {
        break;
      }
      Transition transition =
          new Transition(state, Softmax.draw(state.chances, policy.choices(), rng));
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

  private State look(Env env, Scorer policy, double explore) {
    float[] values = Arrays.copyOf(policy.score(env.observation()), policy.choices());
    float[] chances = new float[values.length];
    softmax.chances(values, values.length, chances);
    for (int choice = 0; choice < chances.length; choice++) {
      chances[choice] = (float) ((1 - explore) * chances[choice] + explore / chances.length);
    }
    return new State(policy.decision(), values, chances);
  }

  /** One step on the Huber loss, which it returns. */
  private double update(Adam adam, List<Transition> batch, double rateScale) {
    double[] goals = new double[batch.size()];
    // The online network picks the next action, and the target network values it.
    var unused =
        actors.gradient(
            adam.weights(),
            batch.stream().map(each -> each.next.decision).toList(),
            (position, values, none) -> {
              Transition taken = batch.get(position);
              State state = taken.state;
              double gap = state.values[taken.chosen];
              for (int choice = 0; choice < state.values.length; choice++) {
                gap -= state.chances[choice] * state.values[choice];
              }
              int best = Lanes.firstOfMost(values, 1, taken.next.values.length);
              goals[position] =
                  taken.reward + actionGap * gap + taken.discount * taken.next.values[best];
            });
    double[] losses = new double[batch.size()];
    float[] gradient =
        actors.gradient(
            adam.weights(),
            batch.stream().map(each -> each.state.decision).toList(),
            (position, values, into) -> {
              Transition taken = batch.get(position);
              double error = values[taken.chosen] - goals[position];
              double slope = Math.max(-1, Math.min(1, error));
              losses[position] = slope * (error - slope / 2);
              // Slows the learning of the state's value. That shares its weights with the ranking,
              // which its far larger errors would otherwise shake.
              for (int choice = 0; choice < taken.state.chances.length; choice++) {
                into[choice] =
                    (float) (slope * (valueRate - 1) * taken.state.chances[choice] / batch.size());
              }
              into[taken.chosen] += (float) (slope / batch.size());
            });
    adam.descend(gradient, learningRate * rateScale);
    return Arrays.stream(losses).average().orElseThrow();
  }
}
