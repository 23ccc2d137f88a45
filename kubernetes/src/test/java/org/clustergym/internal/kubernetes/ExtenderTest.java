package org.clustergym.internal.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.clustergym.internal.io.Json;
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
  private boolean inSync = true;
  private final LiveCluster cluster = new LiveCluster(() -> nanos);
  private final List<String> log = new ArrayList<>();

  static ObjectNode node(String name, int cpus) {
    return Json.parse(
        "{\"apiVersion\": \"v1\", \"kind\": \"Node\", \"metadata\": {\"name\": \"%s\"}, \"status\": {\"allocatable\": {\"cpu\": \"%d\", \"memory\": \"8Gi\", \"pods\": \"9\"}}}"
            .formatted(name, cpus),
        "a node");
  }

  static ObjectNode pod(String name, String node) {
    return Json.parse(
        "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"metadata\": {\"name\": \"%s\", \"uid\": \"%1$s\", \"namespace\": \"default\"}, \"spec\": {\"nodeName\": \"%s\", \"containers\": [{\"resources\": {\"requests\": {\"cpu\": \"2\"}}}]}}"
            .formatted(name, node),
        "a pod");
  }

  private Extender extender(String policy, boolean enforces) {
    Map.of("a", 2, "b", 4, "c", 8)
        .forEach((name, cpus) -> cluster.changed(Watches.Change.ADDED, node(name, cpus)));
    return new Extender(cluster, new Chooser(policy, Map.of()), () -> inSync, enforces, log::add);
  }

  private static Extender.Request request(String pod, String... nodes) {
    return Extender.Request.of(
        Json.object()
            .<ObjectNode>set("Pod", pod(pod, ""))
            .putNull("Nodes")
            .set("NodeNames", Json.MAPPER.valueToTree(nodes)));
  }

  private static String kept(Extender extender, String pod, String... nodes) {
    return extender
        .filter(request(pod, nodes))
        .get("NodeNames")
        .valueStream()
        .map(JsonNode::asText)
        .collect(Collectors.joining());
  }

  @Test
  void aBurstOverfillsNoNodeAndAGuessLapsesOrGivesWayToTheBinding() {
    Extender extender = extender("first-fit", true);
    assertThat(Stream.of("p", "q", "r", "s").map(pod -> kept(extender, pod, "a", "b", "c")))
        .containsExactly("a", "b", "b", "c");
    assertThat(kept(extender, "p", "a", "b", "c")).isEqualTo("a");
    cluster.changed(Watches.Change.MODIFIED, pod("p", "c"));
    cluster.changed(Watches.Change.MODIFIED, pod("q", "a"));
    nanos += TimeUnit.MINUTES.toNanos(1);
    assertThat(kept(extender, "t", "a", "b", "c")).isEqualTo("b");
    assertThat(cluster.counts()).containsEntry("pods", 3).containsEntry("assumed_pods", 1);
  }

  @Test
  void nodesMayComeGoAndGrowBetweenRequests() {
    Extender extender = extender("first-fit", true);
    assertThat(kept(extender, "p", "a", "b", "c")).isEqualTo("a");
    cluster.changed(Watches.Change.MODIFIED, node("a", 2));
    assertThat(kept(extender, "q", "a", "b", "c")).isEqualTo("b");
    cluster.changed(Watches.Change.MODIFIED, node("a", 4));
    assertThat(kept(extender, "r", "a", "b", "c")).isEqualTo("a");
    cluster.changed(Watches.Change.DELETED, node("b", 4));
    assertThat(kept(extender, "s", "a", "b", "c")).isEqualTo("c");
    cluster.changed(Watches.Change.ADDED, node("ab", 2));
    assertThat(kept(extender, "t", "a", "ab", "c")).isEqualTo("ab");
    cluster.changed(Watches.Change.DELETED, pod("p", "a"));
    assertThat(kept(extender, "u", "a", "ab", "c")).isEqualTo("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"kube-default", "pretrained"})
  void itNeverNamesANodeThatWasNotOffered(String policy) {
    Extender extender = extender(policy, true);
    assertThat(kept(extender, "p", "a", "unknown")).isEqualTo("a");
    assertThat(kept(extender, "q", "a", "unknown")).isEqualTo("aunknown");
    assertThat(extender.prioritize(request("r", "a", "b")).toString())
        .isEqualTo("[{\"Host\":\"a\",\"Score\":0},{\"Host\":\"b\",\"Score\":10}]");
  }

  @Test
  void shadowModeOnlyLogsAndAnExtenderOutOfSyncPassesAllOn() {
    Extender shadow = extender("kube-default", false);
    assertThat(kept(shadow, "p", "a", "b", "c")).isEqualTo("abc");
    assertThat(shadow.prioritize(request("p", "a", "b", "c")).findValuesAsText("Score"))
        .containsOnly("0");
    assertThat(log).singleElement().asString().contains("\"node\":\"c\"");
    inSync = false;
    assertThat(kept(extender("kube-default", true), "q", "a", "b")).isEqualTo("ab");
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
    try (Endpoints server =
        new Endpoints(LOOPBACK, Optional.empty(), extender("first-fit", true))) {
      String base = "http://127.0.0.1:" + server.port();
      String whole =
          "{\"Pod\": %s, \"NodeNames\": null, \"Nodes\": {\"items\": [%s, %s]}}"
              .formatted(pod("p", ""), node("b", 4), node("c", 8));
      assertThat(
              Json.parse(ask(HTTP, base + "/filter", whole).body(), "the reply").at("/Nodes/items"))
          .containsExactly(node("b", 4));
      assertThat(ask(HTTP, base + "/metrics", "").body())
          .contains("clustergym_decisions_total{outcome=\"chosen\"} 1\n");
      assertThat(ask(HTTP, base + "/filter", "{\"Pod\": ").statusCode()).isEqualTo(400);
      assertThat(ask(HTTP, base + "/healthz", "").statusCode()).isEqualTo(200);
      inSync = false;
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
    assertThatThrownBy(() -> new Endpoints(new InetSocketAddress(0), Optional.empty(), extender))
        .hasMessageContaining("--client-ca");
    for (String name : List.of("own", "other")) {
      String command =
          "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=%s -addext subjectAltName=IP:127.0.0.1 -keyout %1$s.key -out %1$s.crt"
              .formatted(name);
      assumeTrue(
          new ProcessBuilder("sh", "-c", command).directory(folder.toFile()).start().waitFor() == 0,
          "needs openssl");
    }
    Function<String, SSLContext> as =
        name ->
            Tls.of(
                folder.resolve(name + ".crt"),
                folder.resolve(name + ".key"),
                folder.resolve("own.crt"));
    try (Endpoints server = new Endpoints(LOOPBACK, Optional.of(as.apply("own")), extender)) {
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
