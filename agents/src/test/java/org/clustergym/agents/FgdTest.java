package org.clustergym.agents;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.internal.network.Architecture;
import org.clustergym.internal.network.NetworkPolicy;
import org.clustergym.testing.GpuFolder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FgdTest {
  private record PodType(long cpuMilli, int gpuMilli, int models, int count) {}

  @TempDir Path folder;

  /** The paper's policy with nothing remembered: every device of every node, at every step. */
  private static int slowFgd(Observation seen, List<PodType> typical) {
    long milli = seen.request(2);
    boolean share = milli > 0 && milli < 1000;
    int best = -1;
    int bestScore = -1;
    for (int node : IntStream.range(0, seen.legalCount()).map(seen::legalAt).toArray()) {
      int[] free =
          IntStream.range(0, seen.spec().devices())
              .map(device -> seen.deviceFree(node, device))
              .toArray();
      double before =
          fragments(
              typical,
              seen.free(node, 0),
              (int) seen.spec().field("machines", "model").of(seen, node),
              free);
      for (int device :
          share
              ? IntStream.range(0, free.length).filter(i -> free[i] >= milli).toArray()
              : new int[] {-1}) {
        int[] after = free.clone();
        if (share) {
          after[device] -= (int) milli;
        } else {
          IntStream.range(0, free.length)
              .filter(i -> free[i] == 1000)
              .limit(milli / 1000)
              .forEach(i -> after[i] = 0);
        }
        double fall =
            before
                - fragments(
                    typical,
                    seen.free(node, 0) - seen.request(0),
                    (int) seen.spec().field("machines", "model").of(seen, node),
                    after);
        int score = (int) (100 / (1 + StrictMath.exp(-fall / 1000)));
        if (score > bestScore) {
          bestScore = score;
          best = share ? seen.spec().action(node, device) : node;
        }
      }
    }
    return best;
  }

  private static double fragments(List<PodType> typical, long cpu, int model, int[] free) {
    double pods = typical.stream().mapToInt(PodType::count).sum();
    double sum = 0;
    for (PodType type : typical) {
      int each = Math.min(1000, type.gpuMilli());
      boolean fits =
          each > 0
              && (type.models() >> model & 1) == 1
              && cpu >= type.cpuMilli()
              && Arrays.stream(free).filter(milli -> milli >= each).count() * each
                  >= type.gpuMilli();
      sum += type.count() / pods * Arrays.stream(free).filter(milli -> !fits || milli < each).sum();
    }
    return sum;
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1})
  void itTakesTheActionsOfASlowFgd(double mixSpread) {
    Env env =
        GpuFolder.random(folder, 5)
            .newEnv(Map.of("actions.devices", true, "workload.mix_spread", mixSpread));
    Policy fgd = Policies.create("fgd", Scenario.load("GpuSynth-v0"), env.spec());
    for (int seed = 0; seed < 10; seed++) {
      Observation seen = env.reset(seed);
      List<PodType> typical = new ArrayList<>();
      for (int covered = 0;
          100 * covered < 95 * GpuFolder.RANDOM_PODS;
          covered += typical.get(typical.size() - 1).count()) {
        ToDoubleFunction<String> column =
            name -> seen.spec().field("mix", name).of(seen, typical.size());
        typical.add(
            new PodType(
                Math.round(column.applyAsDouble("request_cpu") * 128_000),
                (int) Math.round(column.applyAsDouble("request_gpu") * 8000),
                (int) column.applyAsDouble("models"),
                (int) column.applyAsDouble("count")));
      }
      while (!env.done()) {
        int action = fgd.act(seen);
        assertThat(action).isEqualTo(slowFgd(seen, typical));
        env.step(action);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyHeuristicAndTheNetworkPlayLegallyOnGpus(boolean timed) {
    Scenario scenario = GpuFolder.random(folder, 6).scenario(Map.of("episode.timed", timed));
    Env env = scenario.newEnv("train");
    Architecture network = Architecture.of(scenario, env.spec(), 8);
    List<Policy> policies = new ArrayList<>();
    scenario
        .heuristics()
        .forEach(name -> policies.add(Policies.create(name, scenario, env.spec())));
    IntStream.range(0, 5)
        .forEach(
            seed ->
                policies.add(
                    new NetworkPolicy(env.spec(), network).load(network.randomWeights(seed))));
    for (Policy policy : policies) {
      env.reset();
      EpisodeResult result = env.play(policy);
      assertThat(result.illegalActions()).isZero();
      assertThat(result.placed()).isPositive();
    }
  }
}
