package org.clustergym.internal.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** What a real API server makes of the manifests is for {@code kubernetes/real/prove.py}. */
class ManifestsTest {
  private static List<JsonNode> print(String... arguments) throws IOException {
    ManifestsCommand command = new ManifestsCommand();
    StringWriter text = new StringWriter();
    new CommandLine(command).setOut(new PrintWriter(text)).parseArgs(arguments);
    command.run();
    return new YAMLMapper()
        .readerFor(JsonNode.class)
        .<JsonNode>readValues(text.toString())
        .readAll();
  }

  @Test
  void byDefaultItPrintsOnlyObjectsOfTheApiAndNoLastingToken() throws IOException {
    assertThat(print())
        .allMatch(each -> each.at("/metadata/name").isTextual())
        .noneMatch(each -> each.path("kind").asText().equals("Secret"));
    assertThat(print("scheduler", "--port=9000").get(0).at("/extenders/0/urlPrefix").asText())
        .endsWith(":9000");
  }

  @Test
  void aTrainedPolicyIsCarriedWhereTheArgumentsNameIt(@TempDir Path mount) throws IOException {
    Path agent =
        Path.of(System.getProperty("clustergym.root"), "configs/pretrained/Custom-v0.json");
    List<JsonNode> objects = print("sidecar", "--policy=" + agent);
    JsonNode serve = objects.get(objects.size() - 1).at("/spec/template/spec/containers/1");
    assertThat(serve.at("/args/1").asText())
        .isEqualTo("--policy=" + serve.at("/volumeMounts/1/mountPath").asText());
    for (Map.Entry<String, JsonNode> file :
        objects.get(objects.size() - 2).path("binaryData").properties()) {
      Files.write(
          mount.resolve(file.getKey()), Base64.getDecoder().decode(file.getValue().asText()));
    }
    assertThat(mount.resolve("policy.json")).hasSameBinaryContentAs(agent);
  }

  @Test
  void aPolicyThatServeWouldRefuseIsRefusedUnlessItIsInTheImage() throws IOException {
    assertThatThrownBy(() -> print("--policy=best-fti")).hasMessageContaining("best-fit");
    assertThat(print("--policy=/a: $(B)", "--in-image").toString())
        .contains("\"--policy=/a: $$(B)\"");
  }
}
