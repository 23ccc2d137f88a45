package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.whatif.FleetAnswer;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code import}, {@code fit} and {@code whatif} for requests to a language model. */
class LlmCommandsTest {
  private static final String HEADER = "arrival,prompt_tokens,output_tokens,prefix_ids\n";
  private static final String STEPS =
      "prefill_tokens,prefill_context,decodes,decode_context,step_ms\n";

  @TempDir Path folder;

  private Cli imported(String formatAndFlags, String file, String text) throws IOException {
    return Cli.run(
        "import " + formatAndFlags + " --name llm-log --replace --json",
        Files.writeString(folder.resolve(file), text));
  }

  private static JsonNode played(String flags) {
    return Cli.run("evaluate LlmRoute-v0 --json --set workload.trace=llm-log " + flags).json();
  }

  @Test
  void oneLogIsTheSameInEachFormat() throws IOException {
    JsonNode own =
        imported("requests", "a.csv", HEADER + "0,600,5,x y\n1.5,700,9,x\u00a0y\n").json();
    assertThat(played("--policy lmetric").at("/details/hit_tokens").asInt()).isEqualTo(592);
    assertThat(
            new Cli[] {
              imported(
                  "mooncake",
                  "b.jsonl",
                  """
                  {"timestamp": 2500, "input_length": 700.0, "output_length": 9, "hash_ids": [4, 5]}
                  {"timestamp": 1000, "input_length": 600, "output_length": 5, "hash_ids": [4, 5]}
                  """),
              imported(
                  "azure-llm",
                  "c.csv",
                  """
                  TIMESTAMP,ContextTokens,GeneratedTokens,prefix_ids
                  2024-05-01 23:59:59.2500000,600,5,"[1, 2]"
                  2024-05-02 00:00:00.7500000,700,9,"[1, 2]"
                  """),
              imported(
                  "requests --map at=arrival",
                  "d.json",
                  """
                  [{"at": "2024-05-01T10:00:00Z", "Prompt_Tokens": 600, "output_tokens": 5, "prefix_ids": ["s"], "tokens_per_id": 600},
                   {"at": "2024-05-01T10:00:01.5Z", "prompt_tokens": 700, "output_tokens": 9, "prefix_ids": "s", "tokens_per_id": 600}]
                  """)
            })
        .allSatisfy(
            each ->
                assertThat(each.json().get("fingerprint")).isEqualTo(own.required("fingerprint")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1,0,5,|prompt_tokens is 0",
        "1,10,-5,|output_tokens is '-5'",
        "1,10,,|output_tokens is empty",
        "soon,10,5,|arrival",
        "1,600,5,a b c|has 3 ids",
        "1,6000,5,a|tokens_per_id"
      })
  void aBadRowIsNamed(String row, String cause) throws IOException {
    Cli refused = imported("requests", "bad.csv", HEADER + "0,10,5,\n" + row + "\n");
    assertThat(refused.exit()).isNotZero();
    assertThat(refused.err()).contains("bad.csv:3", cause);
  }

  @Test
  void aFitFindsTheTimesThatMadeItsSteps() throws IOException {
    String steps =
        LogFolder.rows(
            240,
            i -> {
              int prefill = i % 2 * (16 << i % 7);
              int cached = 1000 * (i % 5);
              int decodes = 1 << i % 9;
              int context = 500 * (1 + i % 11);
              double micros =
                  Math.max(9000, 4000 + 40 * (prefill + decodes))
                      + 0.002 * (prefill * (cached + (prefill + 1) / 2.0))
                      + (prefill > 0 ? 0.15 : 0.1) * decodes * context;
              return "%d,%d,%d,%d,%.6f".formatted(prefill, cached, decodes, context, micros / 1000);
            });
    Path file = Files.writeString(folder.resolve("steps.csv"), STEPS + steps);
    Path profile = folder.resolve("mine.json");
    assertThat(Cli.run("fit", file, "--out", profile).err()).contains("replica.kv_blocks");
    Cli.run("fit --json --set replica.kv_blocks=9000", file, "--out", profile).json();
    Map.of(
            "floor_ps",
            9e9,
            "base_ps",
            4e9,
            "token_ps",
            4e7,
            "pair_ps",
            2e3,
            "context_token_ps",
            1e5,
            "mixed_context_token_ps",
            1.5e5,
            "kv_blocks",
            9e3)
        .forEach(
            (key, value) ->
                assertThat(Json.read(profile).get(key).asDouble())
                    .as(key)
                    .isCloseTo(value, withinPercentage(0.1)));

    imported("requests", "one.csv", HEADER + "0,1000,1,\n").json();
    JsonNode result =
        Cli.run(
                "evaluate LlmRoute-v0 --json --policy vllm --set workload.trace=llm-log --set",
                "replica.profile=" + profile)
            .json();
    assertThat(result.get("score").asDouble()).isCloseTo(0.045001, withinPercentage(0.1));
  }

  @Test
  void whatifFindsTheFewestReplicasThatEvaluateConfirms() throws IOException {
    imported(
            "requests",
            "busy.csv",
            HEADER
                + LogFolder.rows(
                    300, i -> "%d,%d,%d,".formatted(i / 30, 1000 + i * 977 % 9000, 20 + i % 50)))
        .json();
    Path out = folder.resolve("answer");
    Cli.run("whatif llm-log --json --policy lmetric --load 2 --within p99_ttft_s=1.5 --out", out)
        .json();
    FleetAnswer answer = FleetAnswer.FORMAT.read(out.resolve("whatif.json"));
    assertThat(answer.cases())
        .extracting(FleetAnswer.Case::policy)
        .containsExactly("round-robin", "round-robin", "lmetric", "lmetric");
    assertThat(answer.fewest()).hasSize(4);
    for (FleetAnswer.Case each : answer.fewest()) {
      String flags =
          "--policy %s --set workload.load=%s --set cluster.replicas="
              .formatted(each.policy(), each.load());
      assertThat(played(flags + each.size()).at("/details/p99_ttft_s").asDouble())
          .isEqualTo(each.measures().get("p99_ttft_s"))
          .isLessThanOrEqualTo(1.5);
      assertThat(played(flags + (each.size() - 1)).at("/details/p99_ttft_s").asDouble())
          .isGreaterThan(1.5);
    }
    assertThat(Files.readString(out.resolve("index.html"))).contains(answer.headline());

    assertThat(Cli.run("whatif llm-log --policy vllm --within p99_ttft_s=0.01 --out", out).out())
        .contains("Even 1024 replicas are not within");
    assertThat(Cli.run("whatif llm-log --fewest-nodes 5s --out", out).err()).contains("--within");
  }
}
