package org.clustergym.internal.scenario.llm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Env;
import org.clustergym.env.Observation;
import org.clustergym.env.Scenario;
import org.clustergym.internal.scenario.llm.SlowReplica.Call;
import org.clustergym.testing.RequestFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The engine, from a log's text to its results, against {@link SlowReplica}. */
class ReplicaTest {
  @TempDir Path folder;

  /** Crowded, with bursts, repeated prompts, and prompts that end at a block's end. */
  private static List<Call> calls(Random random, int count) {
    int size = List.of(16, 32, 40, 64).get(random.nextInt(4));
    List<Call> calls = new ArrayList<>();
    long arrival = 0;
    while (calls.size() < count) {
      int prompt = random.nextBoolean() ? 16 * (1 + random.nextInt(12)) : 1 + random.nextInt(200);
      int pieces = (prompt + size - 1) / size;
      List<Integer> ids =
          IntStream.range(0, random.nextInt(4) == 0 ? random.nextInt(pieces + 1) : pieces)
              .mapToObj(unused -> random.nextInt(5) / 4)
              .toList();
      calls.add(
          new Call(
              arrival, prompt, 1 + random.nextInt(random.nextInt(4) == 0 ? 4 : 200), ids, size));
      arrival += random.nextInt(3) == 0 ? random.nextInt(6_000_000) : 0;
    }
    return calls;
  }

  @Test
  void everyDecisionAndResultIsThatOfSingleBlocksAndSingleSteps() {
    int preemptions = 0;
    for (int seed = 0; seed < 12; seed++) {
      Random random = new Random(seed);
      List<Call> calls = calls(random, 400);
      Scenario scenario =
          RequestFile.scenario(
              folder,
              calls.stream()
                  .map(
                      call ->
                          "%dus,%d,%d,\"%s\",%d%n"
                              .formatted(
                                  call.arrival,
                                  call.prompt,
                                  call.output,
                                  call.ids,
                                  call.tokensPerId))
                  .reduce("", String::concat),
              Map.of(
                  "cluster.replicas",
                  1 + random.nextInt(3),
                  "replica.profile",
                  seed % 2 == 0 ? "rtx-4090" : "h100",
                  "replica.kv_blocks",
                  25 + random.nextInt(seed % 4 == 0 ? 200 : 30),
                  "replica.token_budget",
                  List.of(3, 17, 64, 2048).get(random.nextInt(4)),
                  "replica.max_running",
                  List.of(2, 6, 128).get(random.nextInt(3))));
      preemptions += compare(scenario, calls, random);
    }
    assertThat(preemptions).isGreaterThan(100);
  }

  private static int compare(Scenario scenario, List<Call> calls, Random random) {
    Env env = scenario.newEnv("all");
    Profile profile =
        Profile.named(scenario.config().text("replica.profile")).limitedBy(scenario.config());
    List<SlowReplica> slow =
        Stream.generate(() -> new SlowReplica(profile)).limit(env.spec().rows()).toList();
    Observation seen = env.reset(0);
    for (Call call : calls) {
      for (int row = 0; row < slow.size(); row++) {
        slow.get(row).runUntil(call.arrival);
        assertThat(shown(seen, row)).isEqualTo(expected(slow.get(row), call, profile));
      }
      int row = random.nextInt(slow.size());
      slow.get(row).add(call);
      env.step(row);
    }
    slow.forEach(replica -> replica.runUntil(Long.MAX_VALUE));
    int preemptions = slow.stream().mapToInt(replica -> replica.preemptions).sum();
    double toMean = 1e-6 / calls.size();
    Map<String, Double> details = env.result().details();
    assertThat(env.result().score())
        .isCloseTo(
            toMean * calls.stream().mapToDouble(c -> (double) (c.last - c.arrival)).sum(),
            within(1e-10));
    assertThat(details.get("mean_ttft_s"))
        .isCloseTo(
            toMean * calls.stream().mapToDouble(c -> (double) (c.first - c.arrival)).sum(),
            within(1e-10));
    assertThat(details)
        .containsEntry("hit_tokens", calls.stream().mapToDouble(call -> call.hit).sum())
        .containsEntry("preemptions", (double) preemptions);
    return preemptions;
  }

  private static List<Long> shown(Observation seen, int row) {
    long used =
        Math.round((double) value(seen, row, "cache_usage") * value(seen, row, "kv_blocks"));
    return Stream.concat(
            Stream.of(used),
            Stream.of(
                    "waiting",
                    "running",
                    "hit_tokens",
                    "prefill_tokens",
                    "unanswered_tokens",
                    "context_tokens",
                    "prompt_blocks")
                .map(column -> (long) value(seen, row, column)))
        .toList();
  }

  private static float value(Observation seen, int row, String column) {
    return seen.spec().field("replicas", column).of(seen, row);
  }

  private static List<Long> expected(SlowReplica replica, Call offered, Profile profile) {
    List<Call> all = Stream.concat(replica.waiting.stream(), replica.running.stream()).toList();
    List<Call> unanswered = all.stream().filter(call -> call.made == 0).toList();
    return List.of(
        (long) profile.kvBlocks() - replica.free.size(),
        (long) replica.waiting.size(),
        (long) replica.running.size(),
        16L * replica.lookUp(offered).size(),
        unanswered.stream()
            .mapToLong(
                call -> replica.running.contains(call) ? call.prompt - call.done : call.fresh)
            .sum(),
        unanswered.stream().mapToLong(call -> call.fresh).sum(),
        all.stream().mapToLong(Call::known).sum(),
        Stream.concat(all.stream(), Stream.of(offered))
            .flatMap(call -> IntStream.range(0, call.prompt / 16).mapToObj(call::name))
            .distinct()
            .count());
  }
}
