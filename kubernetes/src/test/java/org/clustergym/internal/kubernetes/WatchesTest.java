package org.clustergym.internal.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.clustergym.testing.KubeObject.node;
import static org.clustergym.testing.KubeObject.pod;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.kube.ObjectKind;
import org.clustergym.testing.KubeObject;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Against mock servers on loopback. */
@Timeout(120)
class WatchesTest {
  private static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  @TempDir Path folder;
  private final BlockingQueue<String> log = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> tokens = new LinkedBlockingQueue<>();
  private volatile boolean refusesPods;

  private Path kubeconfig(String context, String cluster, String user) throws IOException {
    return Files.writeString(
        folder.resolve("kubeconfig"),
        """
        {'current-context': '%s', 'contexts': [{'name': 'mock', 'context': {'cluster': 'mock', 'user': 'mock'}}],
         'clusters': [{'name': 'mock', 'cluster': {%s}}], 'users': [{'name': 'mock', 'user': {%s}}]}"""
            .formatted(context, cluster, user)
            .replace('\'', '"'));
  }

  private Path kubeconfig(int port) throws IOException {
    return kubeconfig("mock", "'server': 'http://127.0.0.1:" + port + "'", "");
  }

  /** Its account may not read services. */
  private KubernetesMockServer server() {
    KubernetesMockServer server =
        new KubernetesMockServer(
            new Context(),
            new MockWebServer(),
            new HashMap<>(),
            new KubernetesCrudDispatcher() {
              @Override
              public MockResponse dispatch(RecordedRequest request) {
                String path = request.getPath();
                return path.startsWith("/api/v1/services")
                    ? new MockResponse().setResponseCode(403)
                    : refusesPods && path.startsWith("/api/v1/pods")
                        ? new MockResponse().setResponseCode(401)
                        : super.dispatch(request);
              }
            },
            false);
    server.init(InetAddress.getLoopbackAddress(), 0);
    return server;
  }

  private Recording recording() throws IOException {
    return new Recording(Files.createDirectories(folder.resolve("log")), InstantSource.system());
  }

  private Watches watches(Path kubeconfig, Recording recording) {
    return new Watches(kubeconfig, EnumSet.allOf(ObjectKind.class), recording, log::add);
  }

  private String recorded() throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.list(folder.resolve("log"))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".jsonl")).toList()) {
        text.append(Files.readString(file));
      }
    }
    return text.toString();
  }

  @Test
  void aRecordingKeepsOnlyWhatRulesReadAndImportsOverARestart() throws Exception {
    KubernetesMockServer server = server();
    try (KubernetesClient client = server.createClient()) {
      Path kubeconfig = kubeconfig(server.getPort());
      KubeObject early =
          pod("early", 0, "1")
              .boundTo("a", 0)
              .label("app", "db")
              .label("customer", "private")
              .with("/spec/containers/0/env", "[{'name': 'K', 'value': 'private'}]");
      KubeObject late =
          pod("late", 0, "1").boundTo("a", 0).requires("podAffinity", "db", Node.HOST);
      Stream.of(node("a"), early).forEach(each -> client.resource(each.toString()).create());
      try (Recording recording = recording();
          Watches watches = watches(kubeconfig, recording)) {
        watches.start().get();
        assertThat(log.take()).startsWith("Going on without services");
        assertThat(recorded()).doesNotContain("\"app\"");
        client.resource(late.toString()).create();
        while (!recorded().contains("\"late\"")) {
          Thread.sleep(20);
        }
      }
      client.pods().inNamespace("default").withName("early").delete();
      try (Recording recording = recording();
          Watches watches = watches(kubeconfig, recording)) {
        watches.start().get();
      }
    } finally {
      server.destroy();
    }
    assertThat(recorded()).contains("LABELS").doesNotContain("private");
    // The late pod is not excused from its affinity, so the import knows the early one's label.
    assertThat(new LogFolder(folder.resolve("log")).importAs("kubernetes", "recorded").irregular())
        .containsOnlyKeys(
            "ended_while_not_recorded",
            "running_to_the_end",
            "gap_in_recording",
            "seconds_not_recorded");
  }

  @Test
  void aLossAndAReturnAreLoggedAndMarked() throws Exception {
    KubernetesMockServer server = server();
    try (KubernetesClient client = server.createClient();
        Recording recording = recording();
        Watches watches = watches(kubeconfig(server.getPort()), recording)) {
      watches.start().get();
      log.clear();
      refusesPods = true;
      // A pod that cannot be read breaks the watch, and the next list is refused.
      client
          .resource(
              pod("p", 0, "1")
                  .with(
                      "/spec/topologySpreadConstraints",
                      "[{'labelSelector': {'matchExpressions': [{'operator': 'Odd'}]}}]")
                  .toString())
          .create();
      assertThat(log.take()).startsWith("Cannot read");
      assertThat(log.take()).contains("unauthorized");
      assertThat(watches.outage()).isPresent();
      client.pods().inNamespace("default").withName("p").delete();
      refusesPods = false;
      assertThat(log.take()).contains("again, after");
      assertThat(recorded()).containsSubsequence("\"LOST\"", "\"LISTED\"", "\"BACK\"");
    } finally {
      server.destroy();
    }
  }

  @Test
  void recordFailsOnceItsPatienceIsOver() throws IOException {
    refusesPods = true;
    KubernetesMockServer server = server();
    try {
      RecordCommand command = new RecordCommand();
      new CommandLine(command)
          .setErr(new PrintWriter(new StringWriter()))
          .parseArgs(
              "--kubeconfig=" + kubeconfig(server.getPort()),
              "--out=" + folder.resolve("log"),
              "--patience=0.01");
      assertThatThrownBy(command::run).hasMessageContaining("nothing is recorded");
    } finally {
      server.destroy();
    }
  }

  /** The first line that the watches log, against a server that refuses every request. */
  private String firstFailure(HttpServer server, String scheme, String cluster, String user)
      throws Exception {
    HttpHandler refuses =
        exchange -> {
          tokens.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
          exchange.sendResponseHeaders(401, -1);
          exchange.close();
        };
    server.createContext("/", refuses);
    server.start();
    String address =
        "'server': '%s://127.0.0.1:%d'".formatted(scheme, server.getAddress().getPort());
    log.clear();
    try (Recording recording = recording();
        Watches watches = watches(kubeconfig("mock", address + cluster, user), recording)) {
      var unused = watches.start();
      return log.take();
    } finally {
      server.stop(0);
    }
  }

  @Test
  void aPluginsStandardErrorIsNoPartOfItsCredential() throws Exception {
    Path plugin =
        Files.writeString(
            folder.resolve("plugin.sh"),
            "echo >&2 'A test of a notice.'; echo '{\"status\": {\"token\": \"'$1'\"}}'");
    String user =
        "'exec': {'apiVersion': 'client.authentication.k8s.io/v1', 'command': 'sh', 'args': ['%s', 't']}";
    assertThat(firstFailure(HttpServer.create(LOOPBACK, 0), "http", "", user.formatted(plugin)))
        .contains("unauthorized");
    assertThat(tokens).containsOnly("Bearer t");
  }

  @Test
  void theCertificateMustBeForTheServerNameThatIsGiven() throws Exception {
    Certificates.make(folder, "api", "DNS:api.example");
    for (String name : List.of("api.example", "other.example")) {
      tokens.clear();
      HttpsServer server = HttpsServer.create(LOOPBACK, 0);
      Path certificate = folder.resolve("api.crt");
      server.setHttpsConfigurator(
          new HttpsConfigurator(Tls.of(certificate, folder.resolve("api.key"), certificate)));
      String cluster = ", 'certificate-authority': 'api.crt', 'tls-server-name': '" + name + "'";
      assertThat(firstFailure(server, "https", cluster, "'token': 't'"))
          .contains(name.equals("api.example") ? "unauthorized" : "other.example");
      assertThat(tokens.isEmpty()).isEqualTo(name.equals("other.example"));
    }
  }

  @Test
  void anHttpsServerIsReachedOnlyThroughItsProxy() throws Exception {
    try (ServerSocket target = new ServerSocket(0, 1, LOOPBACK.getAddress());
        ServerSocket proxy = new ServerSocket(0, 1, LOOPBACK.getAddress())) {
      String cluster =
          "'server': 'https://127.0.0.1:%d', 'proxy-url': 'http://127.0.0.1:%d'"
              .formatted(target.getLocalPort(), proxy.getLocalPort());
      proxy.setSoTimeout(60_000);
      try (Recording recording = recording();
          Watches watches = watches(kubeconfig("mock", cluster, "'token': 't'"), recording)) {
        var unused = watches.start();
        try (Socket asked = proxy.accept()) {
          assertThat(new String(asked.getInputStream().readNBytes(17), StandardCharsets.UTF_8))
              .isEqualTo("CONNECT 127.0.0.1");
        }
      }
      Path socks = kubeconfig("mock", cluster.replace("'http:", "'socks5:"), "");
      assertThatThrownBy(() -> new Kubeconfig(socks)).hasMessageContaining("proxy-url");
    }
  }

  @Test
  void aKubeconfigThatNamesNoClusterIsRefusedAndNoOtherIsLookedFor() throws IOException {
    Path file = kubeconfig("another", "", "");
    assertThatThrownBy(() -> new Kubeconfig(file))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("current-context");
  }
}
