package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code LlmRoute-v0} against values that others worked out, on the data in {@code ../shared}. */
class LlmReferenceTest {
  private static final Path SHARED = Cli.ROOT.resolveSibling("shared");
  private static boolean imported;

  @TempDir Path folder;

  @BeforeEach
  void needsTheData() {
    assumeTrue(Files.isDirectory(SHARED), "needs ../shared");
    if (!imported) {
      Cli.run(
              "import mooncake --name real-mooncake --replace --json",
              SHARED.resolve("traces/llm/mooncake"))
          .json();
      imported = true;
    }
  }

  private JsonNode play(String firstRequest, String flags) throws IOException {
    return Cli.run(
            "evaluate LlmRoute-v0 --json --set workload.trace=real-mooncake "
                + flags
                + " --episodes-from",
            Files.writeString(folder.resolve("list.csv"), "first_request\n" + firstRequest))
        .json();
  }

  private static double detail(JsonNode result, String name) {
    return result.get("details").get(name).asDouble();
  }

  @Test
  void eachWindowHasTheIndependentValues() throws IOException {
    List<String> lines = Files.readAllLines(SHARED.resolve("expected/llm-windows.csv"));
    assertThat(lines).hasSizeGreaterThan(20);
    for (String line : lines.subList(1, lines.size())) {
      String[] row = line.split(",", -1);
      JsonNode result =
          play(
              row[1],
              "--set cluster.replicas=%s --set replica.kv_blocks=%s --policy %s"
                  .formatted(row[2], row[3], row[4]));
      assertThat(line)
          .endsWith(
              ",%.9f,%.9f,%.0f,%.0f"
                  .formatted(
                      result.get("score").asDouble(),
                      detail(result, "mean_ttft_s"),
                      detail(result, "hit_tokens"),
                      detail(result, "preemptions")));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1000,8192,2048,128,49547,28,511488,901962333404,915161510670",
    "150,35000,8192,16,4021,0,76288,15263102331,19403993822"
  })
  void oneReplicaDoesWhatTheSchedulerOfVllmDid(
      int rows,
      int blocks,
      int budget,
      int running,
      int steps,
      int preemptions,
      int hitTokens,
      long ttftMicros,
      long latencyMicros)
      throws IOException {
    JsonNode result =
        play(
            "0",
            "--policy vllm --set cluster.replicas=1 --set episode.jobs=%d --set replica.kv_blocks=%d --set replica.token_budget=%d --set replica.max_running=%d"
                .formatted(rows, blocks, budget, running));
    assertThat(detail(result, "batches")).isEqualTo(steps);
    assertThat(detail(result, "preemptions")).isEqualTo(preemptions);
    assertThat(detail(result, "hit_tokens")).isEqualTo(hitTokens);
    assertThat(Math.round(1e6 * rows * detail(result, "mean_ttft_s"))).isEqualTo(ttftMicros);
    assertThat(Math.round(1e6 * rows * result.get("score").asDouble())).isEqualTo(latencyMicros);
  }
}
