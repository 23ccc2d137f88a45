package org.clustergym.internal.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.training.GradientCollector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.djl.Network;
import org.clustergym.internal.network.Architecture;
import org.clustergym.internal.network.Floats;
import org.clustergym.internal.network.NetworkPolicy;
import org.clustergym.internal.network.NetworkShape;
import org.clustergym.internal.util.Workers;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.clustergym.network.Decision;
import org.clustergym.scenario.Settings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PpoTest {
  private static final Scenario SYNTH =
      Scenario.load("BorgSynth-v0", Map.of("cluster.machines", 20));

  private final Env env = SYNTH.newEnv("train");

  private Architecture network(String name, int hidden, int layers) {
    return Architecture.of(
        SYNTH, env.spec(), SYNTH.inputs(), new NetworkShape(name, hidden, layers));
  }

  private static Actors actors(Architecture network, Settings config, Workers workers) {
    return new Actors(List.of(SYNTH), config, Network.of(network), workers, () -> {});
  }

  /** Each step is a reward and the second at which it ends. Every step is a sample. */
  private static Ppo.Rollout rollout(double... steps) {
    Ppo.Rollout rollout = new Ppo.Rollout(new ArrayList<>(), new ReturnByTime());
    float now = 0;
    for (int i = 0; i < steps.length; i += 2) {
      rollout
          .samples()
          .add(
              new Ppo.Sample(
                  new Decision(1, 0, new float[1]), 0, 0, now, rollout.earnings().total()));
      rollout.earnings().add(steps[i], now, (float) (1e6 * steps[i + 1]));
      now = (float) (1e6 * steps[i + 1]);
    }
    return rollout;
  }

  /**
   * The first rollout costs 1 a second until 10 s, and then 2 until 20 s. The second costs 3 a
   * second until 4 s, and then 0.5 until 20 s. The third costs 2 a second until 5 s, and ends.
   * Their costs are 30, 20 and 10, so each advantage is divided by their mean plus the offset of 5.
   */
  @ParameterizedTest
  @CsvSource({
    // From 0 s: -30 + (20 + 10) / 2. From 10 s: -20 + (5 + 0) / 2. The second from 4 s: -8 + (26 +
    // 2) / 2.
    "0,-15,-17.5,0,6,15",
    // For 5 s. From 0 s they cost 5, 12.5 and 10; from 10 s 10, 2.5 and 0; from 4 s 5, 2.5 and 2.
    "5,6.25,-8.75,-5,1,-1.25"
  })
  void anAdvantageIsTheRewardAheadLessThatOfTheOtherRollouts(
      double creditSeconds, double a, double b, double c, double d, double e) {
    Settings config =
        Learners.defaults("ppo").with(Map.of("ppo.cost_offset", 5, "ppo.credit_s", creditSeconds));
    List<Ppo.Rollout> group =
        List.of(rollout(-10, 10, -20, 20), rollout(-12, 4, -8, 20), rollout(-10, 5));
    try (Workers workers = new Workers(1)) {
      new Ppo(config, actors(network("rows", 8, 1), config, workers)).setAdvantages(group);
    }
    assertThat(
            group.stream()
                .flatMap(each -> each.samples().stream())
                .mapToDouble(sample -> 25 * sample.advantage)
                .toArray())
        .containsExactly(new double[] {a, b, c, d, e}, within(1e-5));
  }

  @ParameterizedTest
  @CsvSource({"rows,8,1", "rows,16,1", "rows,40,1", "pooled,8,2"})
  void theGradientIsThatOfTheClippedObjectiveAsDjlDerivesIt(String name, int hidden, int layers) {
    Architecture network = network(name, hidden, layers);
    float[] weights = network.randomWeights(3);
    NetworkPolicy policy = new NetworkPolicy(env.spec(), network).load(weights);
    Random random = new Random(1);
    List<Ppo.Sample> batch = new ArrayList<>();
    for (env.reset(0);
        batch.size() < 300;
        env.step(policy.action(batch.get(batch.size() - 1).chosen))) {
      if (env.done()) {
        env.reset();
      }
      policy.score(env.observation());
      double oldChance = (0.5 + random.nextDouble()) / policy.choices();
      Ppo.Sample sample =
          new Ppo.Sample(
              policy.decision(), random.nextInt(policy.choices()), Math.log(oldChance), 0, 0);
      sample.advantage = random.nextGaussian();
      batch.add(sample);
    }
    Settings config =
        Learners.defaults("ppo").with(Map.of("ppo.entropy_coef", 0.1, "ppo.temperature", 0.5));
    try (Workers workers = new Workers(2)) {
      Actors actors = actors(network, config, workers);
      float[] expected = byDjl(actors, weights, batch);
      assertThat(Floats.toList(expected)).anyMatch(slope -> slope > 0.01);
      assertThat(new Ppo(config, actors).gradient(weights, batch, 1))
          .containsExactly(expected, within(1e-5f));
    }
  }

  private static float[] byDjl(Actors actors, float[] start, List<Ppo.Sample> batch) {
    try (NDManager manager = actors.newManager();
        GradientCollector collector = manager.getEngine().newGradientCollector()) {
      NDArray weights = manager.create(start);
      weights.setRequiresGradient(true);
      NDArray logs =
          actors
              .scores(weights, batch.stream().map(each -> each.decision.wholeRows()).toList())
              .div(manager.create(0.5f))
              .logSoftmax(1);
      NDArray ratio =
          Actors.pick(logs, manager.create(batch.stream().mapToLong(each -> each.chosen).toArray()))
              .sub(manager.create(batch.stream().mapToDouble(each -> each.logChance).toArray()))
              .exp();
      NDArray advantage =
          manager.create(batch.stream().mapToDouble(each -> each.advantage).toArray());
      NDArray objective = ratio.mul(advantage).minimum(ratio.clip(0.8, 1.2).mul(advantage)).mean();
      NDArray bonus = logs.exp().mul(logs).sum().mul(manager.create(-0.1f / batch.size()));
      collector.backward(objective.add(bonus).neg());
      return weights.getGradient().toFloatArray();
    }
  }

  @Test
  void theWeightsDoNotDependOnTheThreads() {
    Architecture network = network("rows", 16, 1);
    Settings config =
        Learners.defaults("ppo").with(Map.of("ppo.episodes", 3, "ppo.minibatch_size", 1000));
    List<List<Float>> trained = new ArrayList<>();
    for (int threads : new int[] {1, 3}) {
      Adam adam = new Adam(Adam.State.initial(network.randomWeights(0)));
      try (Workers workers = new Workers(threads)) {
        new Ppo(config, actors(network, config, workers)).iterate(adam, 0, 1);
      }
      trained.add(adam.state().weights());
    }
    assertThat(trained.get(0))
        .isEqualTo(trained.get(1))
        .isNotEqualTo(Floats.toList(network.randomWeights(0)));
  }
}
