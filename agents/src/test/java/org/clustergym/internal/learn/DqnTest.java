package org.clustergym.internal.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.djl.Network;
import org.clustergym.internal.network.Architecture;
import org.clustergym.internal.network.NetworkPolicy;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Workers;
import org.clustergym.learn.Actors;
import org.clustergym.scenario.Settings;
import org.clustergym.testing.Case;
import org.junit.jupiter.api.Test;

class DqnTest {
  /** Three whole-machine tasks of 10 s: the steps cost 20, 10 and 0 s of wait, over three tasks. */
  private static List<Dqn.Transition> play(int maxSteps, List<ReturnByTime> others) {
    Case.Task task = Case.Task.of(0, 10, 5L);
    Scenario scenario =
        new Case(100, List.of(List.of(5L)), List.of(task, task, task))
            .scenario(Map.of("episode.max_steps", maxSteps));
    Env env = scenario.newEnv("train");
    env.reset(0);
    Architecture network = Architecture.of(Scenario.load("BorgSynth-v0"), env.spec(), 8);
    Settings config =
        Learners.defaults("dqn")
            .with(Map.of("dqn.n_step", 2, "dqn.gamma", 0.5, "dqn.cost_offset", 10));
    try (Workers workers = new Workers(1)) {
      return new Dqn(
              config, new Actors(List.of(scenario), config, Network.of(network), workers, () -> {}))
          .play(env, new NetworkPolicy(env.spec(), network), 0, new Rng(0), others)
          .transitions();
    }
  }

  @Test
  void terminationEndsTheValue() {
    List<Dqn.Transition> transitions = play(0, List.of());
    assertThat(transitions).extracting(each -> each.discount).containsExactly(0.25, 0.0, 0.0);
    assertThat(transitions.get(0).reward).isCloseTo(-(20 + 0.5 * 10) / 3 / (10 + 10), within(1e-9));
    assertThat(transitions.get(0).next).isSameAs(transitions.get(2).state);
  }

  @Test
  void truncationBootstrapsIt() {
    List<Dqn.Transition> transitions = play(2, List.of());
    assertThat(transitions).extracting(each -> each.discount).containsExactly(0.25, 0.5);
    assertThat(transitions.get(1).next.decision().values())
        .isEqualTo(play(0, List.of()).get(2).state.decision().values());
  }

  @Test
  void rewardsAreRelativeToAnotherRolloutAtTheSameTime() {
    ReturnByTime other = new ReturnByTime();
    other.add(-8, 0, 20e6f);
    assertThat(play(0, List.of(other)).get(0).reward)
        .isCloseTo((4 - 20 / 3.0 + 0.5 * (4 - 10 / 3.0)) / (10 + 10), within(1e-6));
  }
}
