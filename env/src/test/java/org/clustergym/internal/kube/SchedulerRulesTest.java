package org.clustergym.internal.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.clustergym.testing.KubeObject.node;
import static org.clustergym.testing.KubeObject.pod;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.clustergym.testing.KubeObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class SchedulerRulesTest {
  private static final KubeObject WEB = pod("p", 0, "1").label("app", "web");
  private static final String TERM = "/requiredDuringSchedulingIgnoredDuringExecution/0";

  private final Surroundings surroundings = new Surroundings();
  private final SchedulerRules rules = new SchedulerRules(6);
  private final Map<Integer, Node> nodes = new HashMap<>();

  private record Placed(PeerRules pod, int node) {}

  private void set(KubeObject... all) {
    for (int i = 0; i < all.length; i++) {
      nodes.put(i, Node.of(all[i].json()));
      rules.set(i, nodes.get(i));
    }
  }

  private void threeNodesInTwoZones() {
    set(node("a").inZone("x"), node("b").inZone("x"), node("c").inZone("y"));
  }

  private PeerRules peers(KubeObject pod) {
    return surroundings.complete(PeerRules.of(pod.json()));
  }

  private void place(KubeObject pod, int node) {
    rules.hold(peers(pod), false, node, 1);
  }

  private BitSet feasible(KubeObject pod) {
    BitSet among = new BitSet();
    among.set(0, 6);
    rules.filterByNode(NodeRules.of(pod.json()), among);
    rules.filterByConflicts(peers(pod), among);
    rules.filterByPeers(NodeRules.of(pod.json()), peers(pod), among);
    return among;
  }

  private long[] shortfalls(KubeObject pod) {
    return rules.shortfalls(NodeRules.of(pod.json()), peers(pod), feasible(pod));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      value = {
        "'nodeSelector': {'zone': 'x'}#'unschedulable': false#true",
        "'nodeSelector': {'zone': 'y'}#'unschedulable': false#false",
        "'priority': 0#'unschedulable': true#false",
        "'priority': 0#'taints': [{'key': 'k', 'effect': 'PreferNoSchedule'}]#true",
        "'tolerations': [{'key': 'k', 'value': 'v'}]#'taints': [{'key': 'k', 'value': 'w', 'effect': 'NoSchedule'}]#false",
        "'tolerations': [{'operator': 'Exists'}]#'taints': [{'key': 'k', 'value': 'w', 'effect': 'NoExecute'}]#true",
        "TERMS [{'matchExpressions': [{'key': 'n', 'operator': 'Gt', 'values': ['7']}]}]#'unschedulable': false#false",
        "TERMS [{}, {'matchExpressions': [{'key': 'm', 'operator': 'NotIn', 'values': ['7']}]}]#'unschedulable': false#true",
        "TERMS [{'matchFields': [{'key': 'metadata.name', 'operator': 'In', 'values': ['b']}]}]#'unschedulable': false#false"
      })
  void selectorsAffinityAndTaintsDecideWhereAPodMayGo(
      String podSpec, String nodeSpec, boolean allowed) {
    String spec =
        podSpec.replaceFirst(
            "TERMS (.*)",
            "'affinity': {'nodeAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': {'nodeSelectorTerms': $1}}}");
    set(node("a").label("zone", "x").label("n", "7").with("/spec", "{" + nodeSpec + "}"));
    assertThat(feasible(WEB.with("/spec", "{" + spec + "}")).get(0)).isEqualTo(allowed);
  }

  @Test
  void aHostPortClashesOnItsProtocolAndAddress() {
    threeNodesInTwoZones();
    String port = "/spec/containers/0/ports/0/";
    place(WEB.onHostPort(80).with(port + "hostIP", "'127.0.0.2'"), 0);
    place(WEB.onHostPort(80).with(port + "protocol", "'UDP'"), 1);
    assertThat(feasible(WEB.onHostPort(80))).hasToString("{1, 2}");
    assertThat(feasible(WEB.onHostPort(80).with(port + "hostIP", "'127.0.0.3'")))
        .hasToString("{0, 1, 2}");
  }

  @Test
  void aTermLooksInItsOwnNamespaceUnlessItNamesOrSelectsOthers() {
    threeNodesInTwoZones();
    surroundings.add(
        ObjectKind.NAMESPACE, KubeObject.of("Namespace", "other").label("team", "t").json());
    place(WEB.with("/metadata/namespace", "'other'"), 0);
    KubeObject shy = WEB.requires("podAntiAffinity", "web", Node.ZONE);
    String term = "/spec/affinity/podAntiAffinity" + TERM;
    assertThat(feasible(shy)).hasToString("{0, 1, 2}");
    assertThat(feasible(shy.with(term + "/namespaces", "['other']"))).hasToString("{2}");
    assertThat(feasible(shy.with(term + "/namespaceSelector", "{}"))).hasToString("{2}");
    assertThat(feasible(shy.with(term + "/namespaceSelector", "{'matchLabels': {'team': 't'}}")))
        .hasToString("{2}");
    assertThat(feasible(shy.with(term + "/namespaceSelector", "{'matchLabels': {'team': 'u'}}")))
        .hasToString("{0, 1, 2}");
  }

  @Test
  void aSpreadHeedsItsPoliciesAndNotPodsThatAreLeaving() {
    set(node("a").inZone("x"), node("b").inZone("y").with("/spec/unschedulable", "true"));
    KubeObject spread = WEB.spreads("web", Node.ZONE, "DoNotSchedule");
    String first = "/spec/topologySpreadConstraints/0/";
    rules.hold(peers(WEB), true, 0, 1);
    assertThat(feasible(spread)).hasToString("{0}");
    place(WEB, 0);
    assertThat(feasible(spread)).hasToString("{}");
    KubeObject honoring = spread.with(first + "nodeTaintsPolicy", "'Honor'");
    assertThat(feasible(honoring)).hasToString("{0}");
    assertThat(feasible(honoring.with(first + "minDomains", "2"))).hasToString("{}");
    assertThat(feasible(spread.label("v", "2").with(first + "matchLabelKeys", "['v']")))
        .hasToString("{0}");
  }

  @Test
  void replicasAreSpreadByDefaultAndSoArePodsBehindAService() {
    threeNodesInTwoZones();
    KubeObject replica = WEB.ownedBy("ReplicaSet", "r");
    place(replica, 0);
    // ln 5 for the host, ln 4 for the zone and 6 for the skews round to 9, 7 and 6. These
    // normalize to 66, 88 and 100, and weigh 2.
    assertThat(shortfalls(replica)).startsWith(68, 24, 0);
    assertThat(shortfalls(WEB)).containsOnly(0);
    surroundings.add(
        ObjectKind.SERVICE,
        KubeObject.of("Service", "s")
            .with("/metadata/namespace", "'default'")
            .with("/spec/selector", "{'app': 'web'}")
            .json());
    assertThat(shortfalls(WEB)).startsWith(68, 24, 0);
  }

  @Test
  void preferencesWeighAsInTheScheduler() {
    set(
        node("a").with("/spec/taints", "[{'key': 'k', 'effect': 'PreferNoSchedule'}]"),
        node("b").label("disk", "ssd"),
        node("c"));
    assertThat(shortfalls(WEB)).startsWith(300, 0, 0);
    KubeObject picky =
        WEB.with(
            "/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution",
            "[{'weight': 1, 'preference': {'matchExpressions': [{'key': 'disk', 'operator': 'Exists'}]}}]");
    assertThat(shortfalls(picky)).startsWith(500, 0, 200);
    place(pod("q", 0, "1").prefers("podAntiAffinity", "web", Node.HOST), 2);
    assertThat(shortfalls(WEB)).startsWith(300, 0, 200);
  }

  /** It has some of the required rules, over three apps. */
  public static KubeObject randomPod(Random random, String name) {
    KubeObject pod = pod(name, 0, "1").label("app", "app" + random.nextInt(3));
    for (int rule = 0; rule < 4; rule++) {
      String app = "app" + random.nextInt(3);
      String key = random.nextBoolean() ? Node.HOST : Node.ZONE;
      if (random.nextInt(4) == 0) {
        pod =
            switch (rule) {
              case 0 -> pod.onHostPort(80 + random.nextInt(2));
              case 1 -> pod.requires("podAffinity", app, key);
              case 2 -> pod.requires("podAntiAffinity", app, key);
              default -> pod.spreads(app, key, "DoNotSchedule");
            };
      }
    }
    return pod;
  }

  @Test
  void theIndexesGiveWhatLookingAtEveryPodGives() {
    Random random = new Random(1);
    List<Placed> placed = new ArrayList<>();
    int narrowed = 0;
    for (int step = 0; step < 2000; step++) {
      int number = random.nextInt(6);
      if (random.nextInt(5) == 0) {
        KubeObject node = node("n" + number);
        nodes.put(
            number, Node.of((number == 0 ? node : node.inZone("z" + random.nextInt(3))).json()));
        nodes.keySet().removeIf(each -> each == number && random.nextInt(6) == 0);
        rules.set(number, nodes.get(number));
      }
      KubeObject pod = randomPod(random, "p");
      BitSet feasible = feasible(pod);
      assertThat(feasible.stream().toArray())
          .isEqualTo(
              IntStream.range(0, 6).filter(node -> allows(peers(pod), node, placed)).toArray());
      narrowed += feasible.cardinality() > 0 && feasible.cardinality() < nodes.size() ? 1 : 0;
      placed.add(new Placed(peers(pod), number));
      place(pod, number);
      if (placed.size() > 5) {
        Placed gone = placed.remove(random.nextInt(placed.size()));
        rules.hold(gone.pod, false, gone.node, -1);
      }
    }
    assertThat(narrowed).isGreaterThan(500);
  }

  private String domain(int node, String key) {
    Node found = nodes.get(node);
    return found == null ? "" : found.labels().getOrDefault(key, "");
  }

  private boolean near(int one, int other, String key) {
    return !domain(one, key).isEmpty() && Objects.equals(domain(one, key), domain(other, key));
  }

  private boolean allows(PeerRules pod, int node, List<Placed> placed) {
    boolean allowed = nodes.containsKey(node);
    for (Placed other : placed) {
      allowed &= other.node != node || pod.ports().stream().noneMatch(other.pod.ports()::contains);
      for (PeerRules.Term term : pod.antiAffinity()) {
        allowed &= !(term.matches(other.pod) && near(node, other.node, term.topologyKey()));
      }
      for (PeerRules.Term term : other.pod.antiAffinity()) {
        allowed &= !(term.matches(pod) && near(node, other.node, term.topologyKey()));
      }
    }
    for (PeerRules.Term term : pod.affinity()) {
      String key = term.topologyKey();
      List<Placed> peers =
          placed.stream()
              .filter(other -> term.matches(other.pod) && !domain(other.node, key).isEmpty())
              .toList();
      allowed &=
          peers.isEmpty()
              ? term.matches(pod) && !domain(node, key).isEmpty()
              : peers.stream().anyMatch(other -> near(node, other.node, key));
    }
    for (PeerRules.Spread spread : pod.spreads()) {
      String key = spread.topologyKey();
      Map<String, Integer> counts = new HashMap<>();
      nodes.keySet().forEach(each -> counts.put(domain(each, key), 0));
      placed.stream()
          .filter(other -> spread.pods().matches(other.pod.labels()))
          .forEach(other -> counts.merge(domain(other.node, key), 1, Integer::sum));
      counts.remove("");
      int fewest = counts.values().stream().min(Integer::compare).orElse(0);
      int itself = spread.pods().matches(pod.labels()) ? 1 : 0;
      allowed &= counts.getOrDefault(domain(node, key), 99) + itself - fewest <= 1;
    }
    return allowed;
  }
}
