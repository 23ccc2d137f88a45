package org.clustergym.internal.scenario.llm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.clustergym.env.Contract;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.internal.core.Film;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.RequestFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LlmRouteTest {
  @TempDir Path folder;

  private Env start(String rows, Map<String, ?> settings) {
    Env env = RequestFile.scenario(folder, rows, settings).newEnv("all");
    env.reset(0);
    return env;
  }

  private static float shown(Env env, String column, int row) {
    return env.spec().field("replicas", column).of(env.observation(), row);
  }

  @Test
  void aLoneRequestTakesOneStepOfPrefillAndOneForEachFurtherToken() {
    EpisodeResult result = start("0,1000,3,,\n", Map.of("slo.tpot_s", 0.01)).play(seen -> 0);
    // 8,010 + 34.6 * 1,000 + 0.00229 * 500,500 microseconds, then twice 12,500 + 0.0847 * 1,001.
    assertThat(result.score()).isCloseTo(0.043756 + 2 * 0.012584, within(1e-12));
    assertThat(result.details())
        .containsEntry("mean_ttft_s", 0.043756)
        .containsEntry("p99_latency_s", 0.068924)
        .containsEntry("mean_tpot_s", 0.012584)
        .containsEntry("slo_attainment", 0.0)
        .containsEntry("extrapolated", 0.0);
  }

  @Test
  void aScrapeShowsThePastAndWhatWasSentSince() {
    Env env = start("0,100,2,,\n0.9,100,500,,\n1.5,100,2,,\n", Map.of("router.scrape_s", 1));
    env.step(0);
    assertThat(shown(env, "in_flight", 0)).isZero();
    assertThat(shown(env, "waiting", 0)).isOne();
    env.step(0);
    assertThat(shown(env, "waiting", 0)).isZero();
    assertThat(shown(env, "generated_tokens", 0)).as("by 1 s, not by 1.5 s").isEqualTo(7);
  }

  @ParameterizedTest
  @CsvSource({"exact,0", "sent,512"})
  void onlyTheCacheKnowsOfEvictions(String index, int hitTokens) {
    Env env =
        start(
            "0,600,1,a,512\n1,1600,1,,\n2,600,1,a,512\n",
            Map.of("replica.kv_blocks", 100, "router.prefix_index", index));
    env.step(0);
    env.step(0);
    assertThat(shown(env, "hit_tokens", 0)).isEqualTo(hitTokens);
  }

  @Test
  void aHeldRequestComesBackAfterOthersAndNeverWaitsPastTheLimit() {
    Env env =
        start(
            "0,2000,1,,\n0,100,1,,\n",
            Map.of("actions.defer", true, "router.hold_s", 0.5, "router.max_hold_s", 1));
    List<Long> offeredAt = new ArrayList<>();
    EpisodeResult result =
        env.play(
            seen -> {
              offeredAt.add(env.nowMicros());
              return seen.spec().field("request", "prompt_tokens").of(seen, 0) > 100 ? 8 : 0;
            });
    assertThat(offeredAt).containsExactly(0L, 0L, 500_000L, 1_000_000L);
    assertThat(result.details()).containsEntry("max_wait_s", 1.0);
  }

  @Test
  void theRouterSeesWhatHasArrivedAtThisInstantAndNothingLater() {
    Env env = start("0,200,1,,\n0,100,1,,\n0,300,1,,\n1us,900,1,,\n", Map.of());
    assertThat(List.of("behind", "behind_tokens", "longest_behind_tokens", "longer_behind"))
        .map(column -> LogFolder.value(env, "request", 0, column))
        .containsExactly(2f, 400f, 300f, 1f);
  }

  @Test
  void aSmallReplicaIsMaskedByThePromptAndNeverByThisOutput() {
    Env env =
        start(
            "0,41000,1,,\n0,100,1000,,\n",
            Map.of("replica.profile", "rtx-4090, h100", "cluster.replicas", 3));
    assertThat(env.observation().actionMask()).containsExactly(0, 1, 0);
    env.step(1);
    assertThat(env.observation().actionMask()).containsExactly(1, 1, 1);
  }

  @Test
  void aRequestThatNoReplicaHoldsIsRefusedOrCounted() {
    String rows = "0,150,11,,\n1,150,12,,\n";
    assertThatThrownBy(() -> start(rows, Map.of("replica.kv_blocks", 10)))
        .hasMessageContainingAll("1 of the 2 requests", "request 1", "needs 11 KV blocks");
    Env env = start(rows, Map.of("replica.kv_blocks", 10, "workload.drop_unplaceable", true));
    assertThat(env.play(seen -> 0).details()).containsEntry("unplaceable", 1.0);
  }

  @Test
  void aBurstIsSpreadByTheSeedAndThenSpedUp() {
    Env env =
        start(
            LogFolder.rows(20, i -> (i < 10 ? 0 : 100) + ",10,1,,"),
            Map.of("workload.spread_s", 4, "workload.load", 2));
    List<Long> times = arrivals(env, 0);
    assertThat(times).isSorted().doesNotHaveDuplicates().isNotEqualTo(arrivals(env, 1));
    assertThat(times.get(9)).isLessThan(2_000_000);
    assertThat(times.subList(10, 20)).allMatch(time -> time >= 50_000_000 && time < 52_000_000);
  }

  private static List<Long> arrivals(Env env, long seed) {
    List<Long> times = new ArrayList<>();
    for (env.reset(seed); !env.done(); env.step(0)) {
      times.add(env.nowMicros());
    }
    return times;
  }

  @Test
  void theFilmHasEachReplicasCacheQueueAndBatch() {
    Env env =
        start(
            "0,400,8,,\n".repeat(3),
            Map.of("cluster.replicas", 2, "replica.kv_blocks", 52, "replica.max_running", 1));
    Film film =
        env.accounts()
            .film(
                () -> {
                  env.reset(0);
                  env.play(seen -> 1);
                });
    assertThat(env.spec().resources()).containsExactly("cache", "queue_count", "running_count");
    assertThat(Base64.getDecoder().decode(film.percent()))
        .startsWith(0, 48, 0, 2, 0, 1)
        .endsWith(0, 50, 0, 0, 0, 1);
  }

  @Test
  void theContractHoldsUnderMixedReplicasStaleMetricsAndPreemption() {
    Contract.check(
        Scenario.load(
            "LlmRoute-v0",
            Map.of(
                "episode.jobs",
                200,
                "cluster.replicas",
                2,
                "replica.profile",
                "rtx-4090,h100",
                "replica.kv_blocks",
                2000,
                "router.scrape_s",
                0.3,
                "router.prefix_index",
                "sent",
                "actions.defer",
                true)));
  }

  /**
   * Replica 0 has the prompt's first 8,000 tokens cached, and three requests that share them.
   * Replica 1 has two long requests, and replica 2 has one that waits.
   */
  @ParameterizedTest
  @CsvSource({
    "round-robin,8100,0",
    "least-requests,8100,2",
    "vllm,8100,1",
    "lmetric,8100,0",
    "lmetric,30000,2",
    "sglang,26000,0",
    "sglang,27000,2",
    "llm-d,30000,0",
    "llm-d-sticky,10000,0",
    "llm-d-sticky,30000,0",
    "dynamo,8100,0",
  })
  void eachRouterFollowsItsRule(String name, int prompt, int expected) {
    Env env =
        start(
            "0,8100,2000,a,8000\n".repeat(3)
                + "0,20000,2000,,\n".repeat(2)
                + "10,100,1,,\n10,%d,1,a,8000\n".formatted(prompt),
            Map.of("cluster.replicas", 3));
    List.of(0, 0, 0, 1, 1, 2).forEach(env::step);
    assertThat(router(name, env).act(env.observation())).isEqualTo(expected);
  }

  /** Replica 0 has the prefix, and 70 prompts in its queue that take 24 s to prefill. */
  @ParameterizedTest
  @CsvSource({
    "sglang,60,0",
    "sglang,70,1",
    "llm-d-sticky,50,0",
    "llm-d-sticky,70,1",
    "llm-d,1,0",
    "dynamo,1,1"
  })
  void aRouterLeavesThePrefixOnceItsReplicaIsFullEnough(String name, int queued, int expected) {
    Env env =
        start(
            "0,8100,1,a,8000\n" + "10,10000,1,,\n".repeat(queued) + "10,8100,1,a,8000\n",
            Map.of("cluster.replicas", 2));
    for (int request = 0; request <= queued; request++) {
      env.step(0);
    }
    Observation seen = env.observation();
    assertThat(router(name, env).act(seen)).isEqualTo(expected);
  }

  private static Policy router(String name, Env env) {
    return Routers.HEURISTICS.stream()
        .filter(each -> each.name().equals(name))
        .findFirst()
        .orElseThrow()
        .create(env.spec());
  }
}
