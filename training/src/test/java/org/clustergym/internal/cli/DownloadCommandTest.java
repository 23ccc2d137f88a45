package org.clustergym.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.clustergym.internal.download.Dataset;
import org.clustergym.internal.io.Json;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every request goes to a mock server of the test's own, on loopback. */
class DownloadCommandTest {
  private final Map<String, String> files = new ConcurrentHashMap<>();
  private HttpServer server;
  @TempDir Path folder;

  @BeforeEach
  void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String body = files.get(exchange.getRequestURI().getPath());
            exchange.sendResponseHeaders(body == null ? 404 : 200, 0);
            exchange.getResponseBody().write(String.valueOf(body).getBytes(UTF_8));
          }
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private String mirror(String name, int pods) {
    String nodes = "sn,cpu_milli,memory_mib,gpu,model\nn0,4000,2048,2,A\n";
    files.put("/" + name + "/openb_node_list_all_node.csv", nodes);
    files.put("/" + name + "/openb_node_list_gpu_node.csv", nodes);
    for (String list : List.of("default", "cpu050")) {
      files.put(
          "/" + name + "/openb_pod_list_" + list + ".csv",
          "cpu_milli,memory_mib,num_gpu,gpu_milli\n" + "500,64,1,250\n".repeat(pods));
    }
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/" + name;
  }

  @Test
  void everyLogOfTheBatchSuiteCanBeDownloaded() {
    assertThat(
            Json.read(Cli.ROOT.resolve("configs/suites/batch-logs.json"))
                .findValuesAsText("workload.trace"))
        .hasSize(5)
        .allSatisfy(log -> assertThat(Dataset.named(log, "a").format()).isEqualTo("swf"));
  }

  @Test
  void logsOfRequestsAreImportedWithTheirCredit() {
    files.put(
        "/llm/conversation_trace.jsonl",
        "{\"timestamp\": 0, \"input_length\": 9, \"output_length\": 2, \"hash_ids\": [0]}");
    files.put(
        "/llm/AzureLLMInferenceTrace_conv.csv",
        "TIMESTAMP,ContextTokens,GeneratedTokens\n2024-05-01 10:00:00.5,9,2");
    Map.of("mooncake", "Apache-2.0", "azure-llm", "CC BY 4.0")
        .forEach(
            (name, terms) -> {
              Cli done =
                  Cli.run(
                      "download " + name + " --name fetched --replace --json --from",
                      mirror("llm", 0),
                      "--out",
                      folder.resolve(name));
              assertThat(done.json().get("rows").asInt()).isOne();
              assertThat(done.err()).contains(terms);
            });
  }

  /** The two lists of one node, and the pods. */
  private static int rows(String mirror, Object... more) {
    return Cli.run(
            "download alibaba-gpu-2023 --json --replace --name mirrored --from " + mirror, more)
        .json()
        .get("rows")
        .asInt();
  }

  @Test
  void eachMirrorGivesItsOwnData() {
    assertThat(rows(mirror("one", 1))).isEqualTo(2 + 1);
    assertThat(rows(mirror("two", 5))).isEqualTo(2 + 5);
  }

  @Test
  void whatAnEarlierCallFetchedIsNotImportedUnasked() {
    assertThat(rows(mirror("one", 3), "--out", folder, "--with", "cpu050")).isEqualTo(2 + 3 + 3);
    assertThat(rows(mirror("one", 3), "--out", folder)).isEqualTo(2 + 3);
    assertThat(folder.resolve("openb_pod_list_cpu050.csv")).exists();
  }

  @Test
  void aFaultIsReportedAtTheFileThatIsKept() {
    String mirror = mirror("one", 1);
    files.merge("/one/openb_pod_list_default.csv", "many,64,1,250\n", String::concat);
    assertThat(
            Cli.run("download alibaba-gpu-2023 --name mirrored --from", mirror, "--out", folder)
                .err())
        .contains(folder.resolve("openb_pod_list_default.csv") + ":3");
  }

  @ParameterizedTest
  @CsvSource({"google-2011,--parts 0-4", "google-2019,Leave out --parts"})
  void partsThatMakeNoTraceAreRefusedBeforeAnyIsFetched(String dataset, String advice) {
    assertThat(
            Cli.run("download --parts 3-4 --from", mirror("one", 1), "--out", folder, dataset)
                .err())
        .contains(advice);
    assertThat(folder).isEmptyDirectory();
  }
}
