package org.clustergym.internal.scenario.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Observation;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.Inside;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DevicesTest {
  @TempDir Path folder;

  /** The protocol's feasibility and device rule, on plain lists. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Node(long[] free, List<Integer> devices) {
    static Node of(Observation seen, int node) {
      return new Node(
          new long[] {seen.capacity(node, 0), seen.capacity(node, 1)},
          new ArrayList<>(Collections.nCopies((int) seen.capacity(node, 2) / 1000, 1000)));
    }

    List<Integer> fitting(long milli) {
      return IntStream.range(0, devices.size())
          .boxed()
          .filter(device -> devices.get(device) >= Math.min(1000, milli))
          .sorted(Comparator.comparing(devices::get))
          .toList();
    }

    boolean takes(Workload pods, int pod) {
      return free[0] >= pods.request(pod, 0)
          && free[1] >= pods.request(pod, 1)
          && 1000L * fitting(pods.request(pod, 2)).size() >= pods.request(pod, 2);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 12, 70})
  void randomPlayAgreesWithASlowReadingOfTheProtocol(int machines) {
    Env env =
        GpuFolder.random(folder, machines)
            .newEnv(Map.of("cluster.machines", machines, "actions.devices", true));
    for (int seed = 0; seed < 15; seed++) {
      env.reset(seed);
      playBeside(env, new Random(seed));
    }
  }

  private static void playBeside(Env env, Random random) {
    Observation seen = env.observation();
    Workload pods = Inside.workload(env);
    DevicePlan plan = Inside.part(env, Devices.class).plan;
    List<Node> nodes =
        IntStream.range(0, pods.machines()).mapToObj(node -> Node.of(seen, node)).toList();
    double capacity = 1000.0 * nodes.stream().mapToInt(node -> node.devices.size()).sum();
    Map<Integer, List<Double>> bins = new HashMap<>();
    long arrived = 0;
    long allocated = 0;
    double total = 0;
    for (int position = 0; position < pods.tasks(); position++) {
      int pod = pods.byArrival(position);
      long milli = pods.request(pod, 2);
      List<Integer> feasible =
          IntStream.range(0, nodes.size())
              .boxed()
              .filter(
                  node ->
                      nodes.get(node).takes(pods, pod)
                          && (plan.models(pods.origin(pod)) >> plan.model(node) & 1) == 1)
              .toList();
      if (!feasible.isEmpty()) {
        assertThat(IntStream.range(0, seen.legalCount()).map(seen::legalAt).boxed().toList())
            .isEqualTo(feasible);
        int chosen = feasible.get(random.nextInt(feasible.size()));
        Node node = nodes.get(chosen);
        List<Integer> fitting = node.fitting(milli);
        for (int device = 0; device < env.spec().devices(); device++) {
          assertThat(seen.actionMask()[env.spec().action(chosen, device)] == 1)
              .isEqualTo(milli > 0 && milli <= 1000 && fitting.contains(device));
        }
        boolean names = milli > 0 && milli <= 1000 && random.nextBoolean();
        List<Integer> taken =
            names
                ? List.of(fitting.get(random.nextInt(fitting.size())))
                : fitting.subList(0, (int) (milli + 999) / 1000);
        total += env.step(names ? env.spec().action(chosen, taken.get(0)) : chosen);
        taken.forEach(
            device ->
                node.devices.set(device, node.devices.get(device) - (int) Math.min(1000, milli)));
        node.free[0] -= pods.request(pod, 0);
        node.free[1] -= pods.request(pod, 1);
        allocated += milli;
        assertThat(
                IntStream.range(0, node.devices.size())
                    .mapToObj(device -> seen.deviceFree(chosen, device))
                    .toList())
            .isEqualTo(node.devices);
      }
      arrived += milli;
      bins.computeIfAbsent(
              (int) Math.rint(100.0 * (double) arrived / capacity), bin -> new ArrayList<>())
          .add(100.0 * (double) allocated / capacity);
    }
    assertThat(env.result().illegalActions()).isZero();
    assertThat(total).isCloseTo(env.result().score(), within(0.011));
    for (int percent : List.of(100, 130)) {
      if (bins.containsKey(percent)) {
        assertThat(env.result().details().get("allocation_at_" + percent))
            .isCloseTo(
                bins.get(percent).stream().mapToDouble(Double::doubleValue).average().orElseThrow(),
                within(0.011));
      }
    }
  }

  @Test
  void aModelConstraintLeavesOnlyTheNamedModels() {
    Env env =
        new GpuFolder(folder)
            .node(1000, 1, "A")
            .node(2000, 1, "B")
            .node(3000, 1, "BB")
            .pods(1, 100, "B|A|B")
            .newEnv(Map.of());
    Observation seen = env.observation();
    assertThat(
            IntStream.range(0, seen.legalCount()).mapToObj(i -> seen.capacity(seen.legalAt(i), 0)))
        .containsExactlyInAnyOrder(1000L, 2000L);
  }

  @Test
  void aNamedDeviceWithoutRoomIsIllegalAndTheRuleChooses() {
    Env env =
        new GpuFolder(folder)
            .node(1000, 3, "A")
            .pods(1, 600, "")
            .newEnv(Map.of("actions.devices", true));
    env.step(env.spec().action(0, 2));
    env.step(env.spec().action(0, 2));
    assertThat(env.illegalActions()).isEqualTo(1);
    assertThat(IntStream.range(0, 3).map(device -> env.observation().deviceFree(0, device)))
        .containsExactly(400, 1000, 400);
  }

  @Test
  void inTheTimedFormEveryDeviceIsFreeAgainAtTheEnd() {
    Env env =
        GpuFolder.random(folder, 1)
            .newEnv(Map.of("episode.timed", true, "episode.horizon_s", 100_000));
    assertThat(env.play(seen -> seen.legalAt(seen.legalCount() / 2)).placed()).isGreaterThan(50);
    Observation seen = env.observation();
    for (int node = 0; node < GpuFolder.RANDOM_NODES; node++) {
      for (int device = 0; device < env.spec().devices(); device++) {
        assertThat(seen.deviceFree(node, device))
            .isEqualTo(1000L * device < seen.capacity(node, 2) ? 1000 : 0);
      }
    }
  }

  @Test
  void byDefaultNoActionNamesADevice() {
    Env env = new GpuFolder(folder).node(1000, 3, "A").pods(1, 600, "").newEnv(Map.of());
    assertThat(env.spec().actions()).isOne();
    assertThatThrownBy(() -> env.spec().action(0, 2)).hasMessageContaining("actions.devices=true");
    assertThatThrownBy(() -> env.step(1 << 20)).hasMessageContaining("outside the action space");
  }

  @Test
  void inTheTimedFormNoWaitIsCutOffAtTheLastArrival() {
    Env env =
        new GpuFolder(folder)
            .node(1000, 1, "A")
            .pod(1, 1, 1000, "", 0, 500)
            .pod(1, 1, 1000, "", 100, 200)
            .pod(1, 1, 1000, "B", 100, 200)
            .newEnv(Map.of("episode.timed", true));
    EpisodeResult result = env.play(seen -> 0);
    assertThat(result.score()).isEqualTo(200);
    assertThat(result.details()).containsEntry("unplaceable", 1.0);
  }

  @Test
  void packingHasNoRewardOverTime() {
    assertThatThrownBy(() -> GpuFolder.random(folder, 0).newEnv(Map.of("reward.busy_machines", 1)))
        .hasMessageContaining("episode.timed=true");
  }
}
