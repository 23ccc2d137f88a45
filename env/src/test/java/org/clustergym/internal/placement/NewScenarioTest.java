package org.clustergym.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import org.clustergym.env.Catalog;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Scenario;
import org.clustergym.env.Snapshot;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.junit.jupiter.api.Test;

/** The worked example of docs/development.md. */
class NewScenarioTest {
  record Burst(int machines) implements PlacementSource, WorkloadSampler {
    @Override
    public Power power() {
      return Power.of(Catalog.defaults("BorgSynth-v0"));
    }

    @Override
    public List<Resource> resources() {
      return List.of(new Resource("cpu", 8));
    }

    @Override
    public String fingerprint() {
      return "burst";
    }

    @Override
    public WorkloadSampler sampler(String split) {
      return this;
    }

    @Override
    public void draw(long seed, Workload into) {
      SplittableRandom random = new SplittableRandom(seed);
      into.clear(3_600_000_000L);
      for (int machine = 0; machine < machines; machine++) {
        into.setCapacity(machine, 0, 8);
      }
      for (int job = 0; job < 100; job++) {
        int task = into.add(0, 60_000_000, 0, job, job, Workload.QUEUED);
        into.setRequest(task, 0, random.nextLong(1, 9));
      }
      into.seal();
    }
  }

  @Test
  void aSourceAloneGivesEpisodesScoresAndSnapshots() {
    Env env =
        new Scenario("Burst-v0", Catalog.defaults("BorgSynth-v0"), new Burst(4)).newEnv("train");
    env.reset(0);
    Snapshot start = env.snapshot();
    EpisodeResult played = env.play(seen -> seen.nextLegal(0));
    assertThat(played.steps()).isEqualTo(100);
    assertThat(played.score()).isPositive();
    env.restore(start);
    assertThat(env.play(seen -> seen.nextLegal(0)).score()).isEqualTo(played.score());
  }
}
