package org.clustergym.internal.scenario.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.clustergym.testing.KubeObject.dump;
import static org.clustergym.testing.KubeObject.line;
import static org.clustergym.testing.KubeObject.node;
import static org.clustergym.testing.KubeObject.pod;
import static org.clustergym.testing.KubeObject.recording;
import static org.clustergym.testing.KubeObject.time;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.env.Snapshot;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.kube.NodeRules;
import org.clustergym.internal.kube.PeerRules;
import org.clustergym.internal.kube.SchedulerRules;
import org.clustergym.internal.kube.SchedulerRulesTest;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.StateCopy;
import org.clustergym.testing.KubeObject;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each node has 4 CPUs, and a pod takes the first that it may. */
class KubernetesReplayTest {
  private static final KubeObject A = node("a").inZone("x");
  private static final KubeObject B = node("b").inZone("y");
  private static final String UNTIL_1000 = "[{'lastHeartbeatTime': " + time(999) + "}]";

  @TempDir Path folder;

  private static List<JobRecord> finish(Env env) {
    assertThat(LogFolder.firstFit(env).score())
        .isGreaterThanOrEqualTo(env.accounts().bound() - 1e-9);
    List<JobRecord> all = new ArrayList<>();
    env.accounts().forEachWork(all::add);
    return all;
  }

  private static List<JobRecord> replay(LogFolder log, String... settings) {
    return finish(log.newEnv("kubernetes", "Custom-v0", settings));
  }

  private static List<Double> waits(LogFolder log, String... settings) {
    return replay(log, settings).stream().map(JobRecord::waitSeconds).toList();
  }

  @Test
  void aDaemonIsOverheadAndHoldsItsHostPort() {
    KubeObject daemon =
        pod("d", 500, "2").ownedBy("DaemonSet", "d").onHostPort(80).boundTo("a", 500);
    assertThat(
            waits(
                dump(
                    folder,
                    A,
                    B,
                    daemon,
                    pod("p", 0, "1").onHostPort(80).ran("b", 0, 30),
                    pod("q", 0, "4").ran("b", 30, 40))))
        .containsExactly(0.0, 30.0);
  }

  @Test
  void aPodWaitsForItsPeerAndStartsAsThatDoes() {
    assertThat(
            waits(
                dump(
                    folder,
                    A,
                    pod("p", 0, "1").requires("podAffinity", "db", Node.HOST).ran("a", 20, 30),
                    pod("q", 20, "1").label("app", "db").ran("a", 20, 90)),
                "workload.load=2"))
        .containsExactly(10.0, 0.0);
  }

  @Test
  void aPodWhosePeerTheLogLacksGetsItsOwnNodeWhenItReallyDid() {
    LogFolder log =
        dump(
            folder,
            A,
            B,
            pod("p", 0, "1").requires("podAffinity", "db", Node.HOST).ran("b", 7, 30));
    assertThat(waits(log)).containsExactly(7.0);
    assertThat(log.importAs("kubernetes", "kube").irregular()).containsKey("kept_to_its_own_node");
  }

  @Test
  void aVolumeTiesAPodToItsZoneWhetherOrNotTheLogListsIt() {
    KubeObject filler =
        pod("p", 0, "4").with("/spec/nodeSelector", "{'kubernetes.io/hostname': 'b'}");
    KubeObject stateful =
        pod("q", 0, "1")
            .with("/spec/volumes", "[{'persistentVolumeClaim': {'claimName': 'data'}}]");
    List<KubeObject> items =
        new ArrayList<>(List.of(A, B, filler.ran("b", 0, 50), stateful.ran("b", 50, 60)));
    assertThat(waits(dump(folder, items))).containsExactly(0.0, 50.0);
    KubeObject volume =
        KubeObject.of("PersistentVolume", "v")
            .with("/spec/claimRef", "{'namespace': 'default', 'name': 'data'}");
    items.add(volume);
    assertThat(waits(dump(folder, items))).containsExactly(0.0, 0.0);
    items.add(volume.label("failure-domain.beta.kubernetes.io/zone", "y__z"));
    assertThat(waits(dump(folder, items))).containsExactly(0.0, 50.0);
  }

  @Test
  void aCordonHoldsFromItsTimeOrElseFromTheLastPodThatTheNodeTook() {
    KubeObject cordoned = B.with("/spec/unschedulable", "true");
    String taint =
        "[{'key': 'node.kubernetes.io/unschedulable', 'effect': 'NoSchedule', 'timeAdded': %s}]";
    List<KubeObject> items =
        new ArrayList<>(
            List.of(
                cordoned,
                A,
                pod("p", 0, "4").ran("a", 0, 900),
                pod("q", 10, "4").ran("b", 10, 20),
                pod("r", 100, "4").ran("a", 900, 910)));
    assertThat(waits(dump(folder, items))).containsExactly(0.0, 0.0, 800.0);
    items.set(0, cordoned.with("/spec/taints", taint.formatted(time(500))));
    assertThat(waits(dump(folder, items))).containsExactly(0.0, 0.0, 0.0);
  }

  @Test
  void aNodeIsThereFromItsCreationToItsDeletionAndAnAddedOneThroughout() {
    KubeObject late = B.createdAt(100).label("pool", "gpu");
    KubeObject job = pod("p", 0, "4").with("/spec/nodeSelector", "{'pool': 'gpu'}");
    LogFolder log =
        recording(
            folder,
            A.event("ADDED", 0),
            late.event("ADDED", 100),
            job.ran("b", 100, 200).event("ADDED", 200),
            late.event("DELETED", 350),
            line("TICK", 999, ""));
    assertThat(waits(log)).containsExactly(100.0);
    assertThat(waits(log, "cluster.add=gpu=1")).containsExactly(0.0);
    ReplaySource source =
        (ReplaySource) Scenario.load("Custom-v0", Map.of("workload.trace", "log-folder")).source();
    assertThat(List.of(source.presentShare(0), source.presentShare(1))).containsExactly(1.0, 0.25);
  }

  @Test
  void aPodOnANodeThatLeavesGoesOnElsewhere() {
    assertThat(
            waits(
                recording(
                    folder,
                    A.event("ADDED", 0),
                    B.event("ADDED", 0),
                    A.event("DELETED", 60),
                    pod("p", 0, "4").ran("b", 0, 100).event("ADDED", 100),
                    pod("q", 70, "4").ran("b", 100, 110).event("ADDED", 110))))
        .containsExactly(0.0, 30.0);
  }

  @Test
  void aNodeThatTheLogLacksTakesItsOwnPodsAndNoOthers() {
    assertThat(
            waits(
                dump(
                    folder,
                    A,
                    pod("p", 0, "4").ran("a", 0, 50),
                    pod("q", 0, "9").with("/spec/nodeSelector", "{'pool': 'x'}").ran("gone", 0, 5),
                    pod("r", 10, "1").ran("a", 50, 60),
                    pod("s", 80, "9").ran("gone", 80, 90))))
        .containsExactly(0.0, 0.0, 40.0, 0.0);
  }

  @Test
  void aResourceThatANodeNoLongerListsIsProvedByItsPods() {
    KubeObject job =
        pod("p", 0, "1").with("/spec/containers/0/resources/limits", "{'nvidia.com/gpu': '2'}");
    assertThat(waits(dump(folder, A, job.ran("a", 0, 9)))).containsExactly(0.0);
  }

  @Test
  void aResizeCountsFromWhenItWasGranted() {
    KubeObject small = pod("p", 0, "1").boundTo("a", 0);
    KubeObject asking =
        small
            .with("/spec/containers/0/resources/requests/cpu", "'4'")
            .with(
                "/status/containerStatuses", "[{'name': 'c', 'allocatedResources': {'cpu': '1'}}]");
    KubeObject grown = asking.with("/status/containerStatuses/0/allocatedResources/cpu", "'4'");
    assertThat(
            waits(
                recording(
                    folder,
                    A.event("ADDED", 0),
                    small.event("ADDED", 0),
                    asking.event("MODIFIED", 5),
                    pod("q", 10, "3").ran("a", 10, 20).event("ADDED", 20),
                    grown.event("MODIFIED", 20),
                    small.event("MODIFIED", 70),
                    pod("r", 30, "3").ran("a", 70, 80).event("ADDED", 80))))
        .containsExactly(0.0, 0.0, 40.0);
  }

  @Test
  void aGatedPodArrivesWhenItsGateIsLifted() {
    KubeObject pod = pod("p", 0, "1");
    KubeObject gated = pod.with("/spec/schedulingGates", "[{'name': 'quota'}]");
    assertThat(
            replay(
                recording(
                    folder,
                    A.event("ADDED", 0),
                    gated.event("ADDED", 0),
                    gated
                        .with("/metadata/uid", "'still'")
                        .with("/metadata/name", "'q'")
                        .event("ADDED", 0),
                    pod.event("MODIFIED", 600),
                    pod.ran("a", 602, 700).event("MODIFIED", 700))))
        .extracting(JobRecord::recordedWaitSeconds)
        .containsExactly(2.0);
  }

  @Test
  void pendingPodsWaitToTheLogsEndUnlessNodesAreAdded() {
    LogFolder log =
        dump(
            folder,
            A.with("/status/conditions", UNTIL_1000),
            pod("p", 0, "1")
                .label("app", "web")
                .requires("podAntiAffinity", "web", Node.HOST)
                .boundTo("a", 0),
            pod("q", 0, "4"),
            pod("r", 400, "1").label("app", "web"),
            pod("too-large", 0, "64"));
    assertThat(replay(log))
        .allMatch(work -> work.waitSeconds() == work.recordedWaitSeconds())
        .extracting(JobRecord::started)
        .containsExactly(true, false, false);
    assertThat(waits(log)).containsExactly(0.0, 1000.0, 600.0);
    assertThat(waits(log, "cluster.add=a=2")).containsOnly(0.0);
  }

  @Test
  void aPodThatNoNodeWillEverTakeStopsWaitingAtTheLogsEnd() {
    KubeObject job = pod("p", 0, "4").with("/spec/nodeSelector", "{'kubernetes.io/hostname': 'b'}");
    List<JobRecord> replay =
        replay(
            recording(
                folder,
                A.event("ADDED", 0),
                B.event("ADDED", 0),
                job.ran("b", 0, 10).event("ADDED", 10),
                job.with("/metadata/uid", "'2'").createdAt(50).ran("b", 50, 60).event("ADDED", 60),
                B.event("DELETED", 60),
                line("TICK", 999, "")),
            "workload.load=10");
    // Ten times as fast, the node leaves at 6 s, and the log ends at 100 s.
    assertThat(replay).extracting(work -> Math.round(work.waitSeconds())).containsExactly(94L, 95L);
  }

  /** The pods are all pending until they are deleted, so the log excuses none from its rules. */
  @Test
  void aReplayIsThatOfTryingEveryPodEverywhereAtEverySecond() {
    for (int seed = 0; seed < 6; seed++) {
      Random random = new Random(seed);
      List<KubeObject> pods = new ArrayList<>();
      int[] ends = new int[60];
      List<StringBuilder> lines =
          IntStream.range(0, 100).mapToObj(i -> new StringBuilder()).toList();
      KubeObject[][] nodes = new KubeObject[lines.size()][3];
      for (int second = 0; second < lines.size(); second++) {
        for (int i = 0; i < 3; i++) {
          KubeObject node = node("n" + i).inZone("z" + i / 2);
          boolean closed = second > 0 && (second / 7 + i) % 4 == 0;
          nodes[second][i] = node.with("/spec/unschedulable", "" + closed);
          lines.get(second).append(nodes[second][i].event("MODIFIED", second));
        }
        if (second < ends.length) {
          pods.add(SchedulerRulesTest.randomPod(random, "p" + second).createdAt(second));
          ends[second] = second + 1 + random.nextInt(30);
          lines.get(second).append(pods.get(second).event("ADDED", second));
          lines.get(ends[second]).append(pods.get(second).event("DELETED", ends[second]));
        }
      }
      LogFolder log = recording(folder, String.join("", lines));
      assertThat(waits(log)).isEqualTo(slowWaits(pods, ends, nodes));
    }
  }

  private static List<Double> slowWaits(List<KubeObject> pods, int[] ends, KubeObject[][] nodes) {
    Map<Integer, Double> waits = new TreeMap<>();
    Map<Integer, Integer> nodeOf = new HashMap<>();
    for (int second = 0; second < nodes.length; second++) {
      int now = second;
      nodeOf.keySet().removeIf(pod -> ends[pod] <= now);
      for (int before = -1; before < waits.size(); ) {
        before = waits.size();
        for (int pod = 0; pod <= now && pod < ends.length; pod++) {
          int node =
              waits.containsKey(pod) || ends[pod] <= now
                  ? -1
                  : firstFeasible(pods.get(pod), nodes[now], pods, nodeOf);
          if (node >= 0) {
            nodeOf.put(pod, node);
          }
          if (node >= 0 || ends[pod] == now) {
            waits.putIfAbsent(pod, (double) now - pod);
          }
        }
      }
    }
    return List.copyOf(waits.values());
  }

  private static int firstFeasible(
      KubeObject pod, KubeObject[] nodes, List<KubeObject> pods, Map<Integer, Integer> nodeOf) {
    SchedulerRules rules = new SchedulerRules(nodes.length);
    BitSet among = new BitSet();
    for (int node = 0; node < nodes.length; node++) {
      rules.set(node, Node.of(nodes[node].json()));
      among.set(node, Collections.frequency(nodeOf.values(), node) < 4);
    }
    nodeOf.forEach(
        (other, node) -> rules.hold(PeerRules.of(pods.get(other).json()), false, node, 1));
    rules.filterByNode(NodeRules.of(pod.json()), among);
    rules.filterByConflicts(PeerRules.of(pod.json()), among);
    rules.filterByPeers(NodeRules.of(pod.json()), PeerRules.of(pod.json()), among);
    return among.nextSetBit(0);
  }

  @Test
  void aSnapshotHoldsTheRulesState() {
    Random random = new Random(0);
    List<KubeObject> items = new ArrayList<>(List.of(A, B.createdAt(20)));
    for (int i = 0; i < 40; i++) {
      items.add(
          SchedulerRulesTest.randomPod(random, "p" + i)
              .createdAt(i)
              .ran(i < 20 ? "a" : "b", i, i + 9));
    }
    Env env = dump(folder, items).newEnv("kubernetes", "Custom-v0");
    IntStream.range(0, 8).forEach(step -> env.step(env.observation().nextLegal(0)));
    assertThat(StateCopy.of(env.accounts())).isPresent();
    Snapshot snapshot = env.snapshot();
    List<Double> first = finish(env).stream().map(JobRecord::waitSeconds).toList();
    env.restore(snapshot);
    assertThat(finish(env)).extracting(JobRecord::waitSeconds).isEqualTo(first);
    assertThat(first).anyMatch(wait -> wait > 0);
  }
}
