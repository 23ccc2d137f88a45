package org.clustergym.internal.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.clustergym.env.Env;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.kube.ObjectKind;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.testing.KubeObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The protocol, against a cluster that the test describes. */
class ExtenderTest {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private long nanos;
  private final LiveCluster cluster = new LiveCluster(() -> nanos);
  private final List<String> log = new ArrayList<>();

  private static KubeObject node(String name, int cpus) {
    return KubeObject.node(name).with("/status/allocatable/cpu", "'" + cpus + "'");
  }

  private static KubeObject pod(String name, String node) {
    return KubeObject.pod(name, 0, "2").with("/spec/nodeName", "'" + node + "'");
  }

  private void tell(Watches.Change change, KubeObject object) {
    cluster.changed(change, ObjectKind.of(object.json()).orElseThrow(), object.json());
  }

  private Extender extender(String policy, boolean enforces) {
    Map.of("a", 2, "b", 4, "c", 8)
        .forEach((name, cpus) -> tell(Watches.Change.ADDED, node(name, cpus)));
    Extender extender = new Extender(cluster, new Chooser(policy, Map.of()), enforces, log::add);
    extender.caughtUp();
    return extender;
  }

  private static Extender.Request request(KubeObject pod, String... nodes) {
    return Extender.Request.of(
        Json.object()
            .<ObjectNode>set("Pod", pod.json())
            .putNull("Nodes")
            .set("NodeNames", Json.MAPPER.valueToTree(nodes)));
  }

  private static String kept(Extender extender, String pod, String... nodes) {
    return kept(extender, pod(pod, ""), nodes);
  }

  private static String kept(Extender extender, KubeObject pod, String... nodes) {
    return extender
        .filter(request(pod, nodes))
        .get("NodeNames")
        .valueStream()
        .map(JsonNode::asText)
        .collect(Collectors.joining());
  }

  @ParameterizedTest
  @ValueSource(strings = {"anti-affinity", "spread", "replicas"})
  void enforcingKeepsPodsApartThatPreferIt(String rule) {
    Extender extender = extender("first-fit", true);
    Function<String, KubeObject> replica =
        name -> {
          KubeObject pod = KubeObject.pod(name, 0, "100m").label("app", "api");
          return switch (rule) {
            case "anti-affinity" -> pod.prefers("podAntiAffinity", "api", Node.HOST);
            case "spread" -> pod.spreads("api", Node.HOST, "ScheduleAnyway");
            default -> pod.ownedBy("ReplicaSet", "api");
          };
        };
    assertThat(
            Stream.of("p", "q", "r", "s")
                .map(replica)
                .map(pod -> kept(extender, pod, "a", "b", "c")))
        .containsExactly("a", "b", "c", "a");
  }

  @Test
  void enforcingAvoidsADiscouragedNodeAndLeavesAPodThatItCannotJudge() {
    Extender extender = extender("first-fit", true);
    tell(
        Watches.Change.MODIFIED,
        node("a", 2).with("/spec/taints", "[{'key': 'k', 'effect': 'PreferNoSchedule'}]"));
    assertThat(kept(extender, "p", "a", "b", "c")).isEqualTo("b");
    KubeObject picky =
        pod("q", "")
            .prefers("podAffinity", "db", Node.HOST)
            .with(
                "/spec/affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/podAffinityTerm/namespaceSelector",
                "{'matchLabels': {'team': 't'}}");
    assertThat(kept(extender, picky, "a", "b", "c")).isEqualTo("abc");
    assertThat(kept(extender, "r", "a")).isEqualTo("a");
  }

  @Test
  void theRulesOutliveManyNodesComingAndGoing() {
    Extender extender = extender("first-fit", true);
    tell(Watches.Change.ADDED, pod("db", "c").label("app", "db"));
    for (int i = 0; i < 50; i++) {
      tell(Watches.Change.ADDED, node("n" + i, 1));
      tell(Watches.Change.DELETED, node("n" + i, 1));
    }
    assertThat(kept(extender, pod("p", "").prefers("podAffinity", "db", Node.HOST), "a", "b", "c"))
        .isEqualTo("c");
  }

  @Test
  void theWarmUpGoesThroughWholeDecisions() {
    assertThat(WarmUp.run(new Chooser("first-fit", Map.of()), 2)).isPositive();
  }

  @Test
  void whatAListLacksHasGone() {
    Extender extender = extender("first-fit", true);
    tell(Watches.Change.ADDED, pod("db-0", "a"));
    tell(Watches.Change.ADDED, pod("db-0", "b").with("/metadata/uid", "'second'"));
    extender.listed(ObjectKind.POD, Set.of("second"));
    extender.listed(ObjectKind.NODE, Set.of("a", "b"));
    assertThat(cluster.counts()).containsEntry("pods", 1).containsEntry("nodes", 2);
    assertThat(kept(extender, "p", "a", "b")).isEqualTo("a");
  }

  /** By hand: on a, 31% of both is asked, which scores 68 + 100. On b it is 12%, so 87 + 100. */
  @Test
  void kubeDefaultCountsDaemonsAsRequestsAndAssumesThoseLeftOutInServeAsInAReplay(
      @TempDir Path folder) {
    String requests = "/spec/containers/0/resources/requests";
    KubeObject large = node("a", 8).with("/status/allocatable/memory", "'16Gi'");
    KubeObject daemon = pod("d", "a").ownedBy("DaemonSet", "d").with(requests + "/memory", "'4Gi'");
    KubeObject small = pod("p", "").with(requests, "{'cpu': '500m', 'memory': '1Gi'}");
    Env env =
        KubeObject.dump(
                folder, large, node("b", 4), daemon, small, pod("q", "").with(requests, "{}"))
            .newEnv("kubernetes", "Custom-v0");
    Policy policy =
        PolicyNames.factory(
                "kube-default", Scenario.load("Custom-v0", Map.of("workload.trace", "log-folder")))
            .apply(env.spec());
    assertThat(policy.scores(env.observation())).containsExactly(168, 187);
    env.step(1);
    // 100m and 200Mi more leave 73% of a, and 85% of b. Balance does not score such a pod.
    assertThat(policy.scores(env.observation())).containsExactly(73, 85);

    Extender extender = extender("kube-default", true);
    Stream.of(large, daemon).forEach(each -> tell(Watches.Change.ADDED, each));
    assertThat(kept(extender, small, "a", "b")).isEqualTo("b");
    tell(Watches.Change.ADDED, node("d", 8));
    assertThat(
            Stream.of("q", "r")
                .map(name -> kept(extender, pod(name, "").with(requests, "{}"), "c", "d")))
        .containsExactly("c", "d");
  }

  @Test
  void aBurstOverfillsNoNodeAndAGuessLapsesOrGivesWayToTheBinding() {
    Extender extender = extender("first-fit", true);
    assertThat(Stream.of("p", "q", "r", "s").map(pod -> kept(extender, pod, "a", "b", "c")))
        .containsExactly("a", "b", "b", "c");
    assertThat(kept(extender, "p", "a", "b", "c")).isEqualTo("a");
    tell(Watches.Change.MODIFIED, pod("p", "c"));
    tell(Watches.Change.MODIFIED, pod("q", "a"));
    nanos += TimeUnit.MINUTES.toNanos(1);
    assertThat(kept(extender, "t", "a", "b", "c")).isEqualTo("b");
    assertThat(cluster.counts()).containsEntry("pods", 3).containsEntry("assumed_pods", 1);
  }

  @Test
  void nodesMayComeGoAndGrowBetweenRequests() {
    Extender extender = extender("first-fit", true);
    assertThat(kept(extender, "p", "a", "b", "c")).isEqualTo("a");
    tell(Watches.Change.MODIFIED, node("a", 2));
    assertThat(kept(extender, "q", "a", "b", "c")).isEqualTo("b");
    tell(Watches.Change.MODIFIED, node("a", 4));
    assertThat(kept(extender, "r", "a", "b", "c")).isEqualTo("a");
    tell(Watches.Change.DELETED, node("b", 4));
    assertThat(kept(extender, "s", "a", "b", "c")).isEqualTo("c");
    tell(Watches.Change.ADDED, node("ab", 2));
    assertThat(kept(extender, "t", "a", "ab", "c")).isEqualTo("ab");
    tell(Watches.Change.DELETED, pod("p", "a"));
    assertThat(kept(extender, "u", "a", "ab", "c")).isEqualTo("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"kube-default", "pretrained"})
  void itNeverNamesANodeThatWasNotOffered(String policy) {
    Extender extender = extender(policy, true);
    assertThat(kept(extender, "p", "a", "unknown")).isEqualTo("a");
    assertThat(kept(extender, "q", "a", "unknown")).isEqualTo("aunknown");
    assertThat(extender.prioritize(request(pod("r", ""), "a", "b")).toString())
        .isEqualTo("[{\"Host\":\"a\",\"Score\":0},{\"Host\":\"b\",\"Score\":10}]");
  }

  @Test
  void shadowModeOnlyLogsAndAnExtenderOutOfSyncPassesAllOn() {
    Extender shadow = extender("kube-default", false);
    assertThat(kept(shadow, "p", "a", "b", "c")).isEqualTo("abc");
    assertThat(shadow.prioritize(request(pod("p", ""), "a", "b", "c")).findValuesAsText("Score"))
        .containsOnly("0");
    assertThat(log).singleElement().asString().contains("\"node\":\"c\"");
    shadow.changed(Watches.Change.MODIFIED, ObjectKind.POD, pod("p", "b").json());
    assertThat(log.get(1)).contains("\"time\":\"2", "\"bound_to\":\"b\"", "\"agrees\":false");
    assertThat(shadow.metrics())
        .contains("clustergym_disagreements_total 1\n", "clustergym_agreements_total 0\n");
    Extender enforcing = extender("kube-default", true);
    enforcing.lost(Instant.EPOCH, "a test");
    assertThat(kept(enforcing, "q", "a", "b")).isEqualTo("ab");
  }

  @Test
  void aFormulaChoosesByWhatALiveClusterHas() {
    assertThat(
            kept(
                extender("formula:abs(capacity_cpu - mean(capacity_cpu))", true),
                "p",
                "a",
                "b",
                "c"))
        .isEqualTo("b");
    assertThatThrownBy(() -> new Chooser("formula:left_cpu * time + hole_lost", Map.of()))
        .hasMessageContaining("inputs cluster.time, features.hole_lost");
  }

  @Test
  void aPolicyThatNeedsWhatALiveClusterLacksIsRefusedByName() {
    String agent =
        Path.of(System.getProperty("clustergym.root"), "configs/pretrained/BorgSynth-v0.json")
            .toString();
    assertThatThrownBy(() -> new Chooser(agent, Map.of()))
        .hasMessageContainingAll("time", "network.inputs=live");
    assertThatThrownBy(() -> new Chooser("lookahead", Map.of())).hasMessageContaining("future");
  }

  private static HttpResponse<String> ask(HttpClient client, String address, String body)
      throws Exception {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address));
    return client.send(
        (body.isEmpty() ? request : request.POST(HttpRequest.BodyPublishers.ofString(body)))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void theServerAnswersWholeNodesWithWholeNodesAndRefusesWhatIsNoRequest() throws Exception {
    Extender extender = extender("first-fit", true);
    try (Endpoints server = Endpoints.forScheduler(LOOPBACK, Optional.empty(), extender);
        Endpoints probes = Endpoints.forProbes(LOOPBACK, extender)) {
      String base = "http://127.0.0.1:" + server.port();
      String whole =
          "{\"Pod\": %s, \"NodeNames\": null, \"Nodes\": {\"items\": [%s, %s]}}"
              .formatted(pod("p", ""), node("b", 4), node("c", 8));
      assertThat(
              Json.parse(ask(HTTP, base + "/filter", whole).body(), "the reply").at("/Nodes/items"))
          .containsExactly(node("b", 4).json());
      assertThat(ask(HTTP, base + "/metrics", "").body())
          .contains("clustergym_decisions_total{outcome=\"chosen\"} 1\n");
      assertThat(ask(HTTP, base + "/filter", "{\"Pod\": ").statusCode()).isEqualTo(400);
      assertThat(ask(HTTP, base + "/healthz", "").statusCode()).isEqualTo(200);
      extender.lost(Instant.EPOCH, "a test");
      assertThat(Stream.of("/livez", "/healthz", "/metrics", "/filter"))
          .extracting(
              path -> ask(HTTP, "http://127.0.0.1:" + probes.port() + path, "").statusCode())
          .containsExactly(200, 503, 404, 404);
      assertThat(ask(HTTP, base + "/healthz", "").statusCode()).isEqualTo(503);
      try (Socket socket = new Socket(LOOPBACK.getAddress(), server.port())) {
        socket
            .getOutputStream()
            .write(
                ("POST /filter HTTP/1.1\r\nContent-Length: "
                        + (Endpoints.MAX_REQUEST_BYTES + 1)
                        + "\r\n\r\n")
                    .getBytes(UTF_8));
        assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8)).endsWith("413");
      }
    }
  }

  @Test
  void beyondLoopbackItNeedsTlsAndThenAClientsCertificate(@TempDir Path folder) throws Exception {
    Extender extender = extender("first-fit", false);
    assertThatThrownBy(
            () -> Endpoints.forScheduler(new InetSocketAddress(0), Optional.empty(), extender))
        .hasMessageContaining("--client-ca");
    Certificates.make(folder, "own", "IP:127.0.0.1");
    Certificates.make(folder, "other", "IP:127.0.0.1");
    Function<String, SSLContext> as =
        name ->
            Tls.of(
                folder.resolve(name + ".crt"),
                folder.resolve(name + ".key"),
                folder.resolve("own.crt"));
    try (Endpoints server =
        Endpoints.forScheduler(LOOPBACK, Optional.of(as.apply("own")), extender)) {
      String address = "https://127.0.0.1:" + server.port() + "/healthz";
      assertThat(
              ask(HttpClient.newBuilder().sslContext(as.apply("own")).build(), address, "")
                  .statusCode())
          .isEqualTo(200);
      assertThatThrownBy(
              () -> ask(HttpClient.newBuilder().sslContext(as.apply("other")).build(), address, ""))
          .isInstanceOf(IOException.class);
    }
  }
}
