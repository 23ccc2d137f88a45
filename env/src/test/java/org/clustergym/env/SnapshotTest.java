package org.clustergym.env;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.clustergym.testing.Case;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotTest {
  @TempDir static Path folder;

  @BeforeAll
  static void importTrace() {
    TraceFolder.busy(folder).importAs("snapshots");
    GpuFolder.random(folder.resolve("gpus"), 0).importAs("gpu-snapshots");
  }

  /** Plays random actions, illegal ones too, and notes all that can be seen. */
  private static List<Object> play(Env env, long seed, int steps) {
    Random random = new Random(seed);
    List<Object> seen = new ArrayList<>();
    for (int step = 0; step < steps && !env.done(); step++) {
      seen.add(Arrays.hashCode(env.observation().values()));
      seen.add(Arrays.hashCode(env.observation().actionMask()));
      seen.add(env.step(random.nextInt(env.spec().actions())));
    }
    seen.add(env.illegalActions());
    seen.add(env.done() ? env.result().score() : "running");
    return seen;
  }

  @Property(tries = 200, seed = "1")
  void aRestoredEpisodeGoesOnBitForBit(@ForAll long seed, @ForAll boolean defer) {
    Env env = Case.random(seed).newEnv(Map.of("actions.defer", defer));
    play(env, seed, Math.floorMod(seed, 30));
    Snapshot snapshot = env.snapshot();
    List<Object> expected = play(env, 1, Integer.MAX_VALUE);
    env.restore(snapshot);
    play(env, 2, 10);
    env.restore(snapshot);
    assertThat(play(env, 1, Integer.MAX_VALUE)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "BorgRepack-v0,snapshots",
    "BorgOnline-v0,snapshots",
    "BorgCell-v0,snapshots",
    "GpuPack-v0,gpu-snapshots"
  })
  void itRestoresFromAFileAndInAnotherEnvironment(String id, String trace) {
    Scenario scenario = Scenario.load(id, Map.of("workload.trace", trace, "cluster.machines", 16));
    Env env = scenario.newEnv("train");
    env.reset(-1, 3);
    play(env, 0, 20);
    Snapshot snapshot = env.snapshot();
    snapshot.write(folder.resolve("snapshot.json"));
    List<Object> expected = play(env, 1, Integer.MAX_VALUE);
    assertThat(expected).hasSizeGreaterThan(30);
    assertThat(play(Snapshot.read(folder.resolve("snapshot.json")).newEnv(), 1, Integer.MAX_VALUE))
        .isEqualTo(expected);
    Env other = scenario.newEnv("train");
    other.reset(9);
    other.restore(snapshot);
    assertThat(play(other, 1, Integer.MAX_VALUE)).isEqualTo(expected);
  }

  @Test
  void anEnvironmentWithOtherSettingsRefusesIt() {
    Env env = Scenario.load("BorgSynth-v0", Map.of("cluster.machines", 4)).newEnv("train");
    env.reset(0);
    assertThatThrownBy(() -> Scenario.load("BorgSynth-v0").newEnv("train").restore(env.snapshot()))
        .hasMessageContaining("cluster.machines is 4");
  }

  @ParameterizedTest
  @CsvSource({
    "Batch-v0,observation.order,sjf",
    "Batch-v0,observation.queue,2",
    "SparkDag-v0,actions.limits,5",
    "SparkDag-v0,observation.choices,2"
  })
  void anEnvironmentWhoseRowsAreOtherWorkRefusesIt(String id, String key, String value) {
    Env env = Scenario.load(id, Map.of(key, value)).newEnv("train");
    env.reset(0);
    assertThatThrownBy(() -> Scenario.load(id).newEnv("train").restore(env.snapshot()))
        .hasMessageContaining(key + " is " + value);
  }

  @Test
  void aLongerQueueIsNoObstacleWhereTheRowsAreMachines() {
    Env env = Scenario.load("BorgSynth-v0", Map.of("observation.queue", 20)).newEnv("train");
    env.reset(0);
    play(env, 0, 20);
    Env other = Scenario.load("BorgSynth-v0").newEnv("train");
    assertThat(other.restore(env.snapshot()).actionMask())
        .isEqualTo(env.observation().actionMask());
  }
}
