package org.clustergym.internal.scenario.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.Inside;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpuSourceTest {
  @TempDir Path folder;

  /** Ten GPUs, so the target is 13,000 milli. */
  private GpuFolder tenGpus() {
    return new GpuFolder(folder).node(64_000, 8, "A").node(64_000, 2, "B");
  }

  private static List<Long> demands(Env env, long seed) {
    env.reset(seed);
    Workload pods = Inside.workload(env);
    return IntStream.range(0, pods.tasks())
        .mapToObj(i -> pods.request(pods.byArrival(i), DevicePlan.GPU))
        .toList();
  }

  private static long sum(List<Long> demands) {
    return demands.stream().mapToLong(Long::longValue).sum();
  }

  @Test
  void aShortListIsShuffledAndThenInflatedWithCopies() {
    Env env = tenGpus().pods(2, 0, "").pods(3, 400, "").pods(1, 4000, "").newEnv(Map.of());
    List<List<Long>> runs = IntStream.range(0, 200).mapToObj(seed -> demands(env, seed)).toList();
    assertThat(runs)
        .allSatisfy(
            run -> {
              assertThat(run.subList(0, 6))
                  .containsExactlyInAnyOrder(0L, 0L, 400L, 400L, 400L, 4000L);
              assertThat(sum(run)).isBetween(12_001L, 16_000L);
            });
    assertThat(runs.stream().map(run -> run.get(0))).contains(0L, 400L, 4000L);
    // A copy is tested by its share of one device, so only one of several GPUs overshoots.
    assertThat(runs)
        .filteredOn(run -> sum(run) > 13_000)
        .isNotEmpty()
        .allMatch(run -> run.get(run.size() - 1) == 4000);
  }

  @Test
  void aLongListIsTrimmedAndNotInflatedAgain() {
    Env env = tenGpus().pods(40, 100, "").pods(10, 2000, "").newEnv(Map.of());
    List<Long> totals = IntStream.range(0, 200).mapToObj(seed -> sum(demands(env, seed))).toList();
    assertThat(totals)
        .allMatch(total -> total > 11_000 && total <= 13_000)
        .anyMatch(total -> total < 12_000);
  }

  @Test
  void splitsAndSeedsGiveOtherRunsAndOtherTieOrders() {
    Scenario scenario = GpuFolder.random(folder, 0).scenario(Map.of());
    List<List<Long>> runs = new ArrayList<>();
    List<List<Long>> orders = new ArrayList<>();
    for (String split : scenario.splits()) {
      Env env = scenario.newEnv(split);
      for (int seed = 0; seed < 3; seed++) {
        runs.add(demands(env, seed));
        orders.add(
            IntStream.range(0, GpuFolder.RANDOM_NODES)
                .mapToObj(node -> env.observation().capacity(node, DevicePlan.GPU))
                .toList());
      }
    }
    assertThat(runs).hasSize(9).doesNotHaveDuplicates();
    assertThat(orders)
        .doesNotHaveDuplicates()
        .allSatisfy(order -> assertThat(order).containsExactlyInAnyOrderElementsOf(orders.get(0)));
  }

  @Test
  void aGeneratedMixChangesThePodsAndTheObservationShowsIt() {
    Env env = tenGpus().pods(4, 300, "").pods(4, 1000, "").newEnv(Map.of("workload.mix_spread", 1));
    Spec.Part mix = env.spec().part("mix");
    List<Long> counts = new ArrayList<>();
    for (int seed = 0; seed < 20; seed++) {
      List<Long> listed = demands(env, seed).subList(0, 8);
      float[] values = env.observation().values();
      long commonest = Math.round(8000.0 * values[mix.offset() + mix.column("request_gpu")]);
      assertThat((float) Collections.frequency(listed, commonest))
          .isEqualTo(values[mix.offset() + mix.column("count")]);
      counts.add((long) Collections.frequency(listed, 300L));
    }
    assertThat(counts).anyMatch(count -> count < 3).anyMatch(count -> count > 5);
  }

  @Test
  void inTheTimedFormAPodWaitsForADeviceOfItsModel() {
    Env env =
        new GpuFolder(folder)
            .node(64_000, 1, "A")
            .node(64_000, 1, "B")
            .pod(1, 1, 600, "A", 0, 10)
            .pod(1, 1, 600, "A", 2, 12)
            .pod(1, 1, 400, "A", 3, 13)
            .pod(1, 1, 1000, "", 40, 41)
            .newEnv(Map.of("episode.timed", true));
    EpisodeResult result = env.play(seen -> seen.nextLegal(0));
    assertThat(result.placed()).isEqualTo(4);
    assertThat(result.score()).isEqualTo(8.0 / 4);
  }
}
