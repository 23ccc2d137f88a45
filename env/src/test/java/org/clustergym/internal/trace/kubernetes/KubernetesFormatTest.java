package org.clustergym.internal.trace.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.env.Env;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubernetesFormatTest {
  @TempDir Path folder;

  private static JsonNode json(String text) {
    return Json.parse(text.replace('\'', '"'), "the test");
  }

  private static JsonNode node(String name, String labels, String spec) {
    return json(
        "{'kind': 'Node', 'metadata': {'name': '%s', 'labels': {%s}}, 'spec': {%s}, 'status': {'allocatable': {'cpu': '4', 'memory': '8Gi', 'pods': '3'}}}"
            .formatted(name, labels, spec));
  }

  private static JsonNode pod(String name, String metadata, String spec, int endSecond) {
    return json(
        """
        {'kind': 'Pod', 'metadata': {'name': '%s', 'uid': '%1$s', 'creationTimestamp': '2024-03-01T00:00:00Z' %s},
         'spec': {'nodeName': 'a', 'containers': [{'env': [{'value': 'secret'}], 'resources': {'requests': {'cpu': '1500m'}}}] %s},
         'status': {'phase': '%s', 'containerStatuses': [{'state': {'terminated': {'finishedAt': '2024-03-01T00:00:%02dZ'}}}]}}"""
            .formatted(name, metadata, spec, endSecond > 0 ? "Succeeded" : "Running", endSecond));
  }

  private LogFolder dump(JsonNode... items) {
    return new LogFolder(folder)
        .write("dump.json", "{\"items\": " + Arrays.toString(items) + ", \"kind\": \"List\"}");
  }

  @Test
  void aRequestIsCountedAsTheSchedulerCountsIt() {
    JsonNode pod =
        json(
            """
        {'spec': {'overhead': {'cpu': '250m'},
          'initContainers': [{'restartPolicy': 'Always', 'resources': {'requests': {'cpu': '1', 'memory': '100M'}}},
                             {'resources': {'requests': {'cpu': '3', 'memory': '1M'}}}],
          'containers': [{'resources': {'requests': {'cpu': '0.5'}, 'limits': {'cpu': '9', 'memory': '1Gi', 'nvidia.com/gpu': '2'}}}, {}]}}""");
    assertThat(Pods.request(pod))
        .isEqualTo(
            Map.of(
                "cpu",
                new BigDecimal("4.250"),
                "memory",
                BigDecimal.valueOf(100_000_000 + (1 << 30)),
                "nvidia.com/gpu",
                BigDecimal.valueOf(2),
                "pods",
                BigDecimal.ONE));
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
    assertThat(
            NodeRules.allows(
                json("{'spec': {" + spec + "}}"), node("a", "'zone': 'x', 'n': '7'", nodeSpec)))
        .isEqualTo(allowed);
  }

  @Test
  void aDaemonIsOverheadAndAConstrainedPodWaitsForItsOwnNode() {
    String zone = ", 'nodeSelector': {'zone': 'x'}";
    Env env =
        dump(
                node("a", "'zone': 'x'", ""),
                node("b", "", ""),
                pod("d", ", 'ownerReferences': [{'kind': 'DaemonSet', 'name': 'd'}]", "", 0),
                pod("p", "", zone, 30),
                pod("q", "", zone, 10))
            .newEnv("kubernetes", "Custom-v0");
    assertThat(env.spec().resources()).containsExactly("cpu", "memory", "pods");
    assertThat(LogFolder.firstFit(env).score()).isEqualTo(15);
  }

  @Test
  void aRuleThatIsNotModelledIsRefusedByNameUntilItIsIgnored() {
    LogFolder log =
        dump(
            node("a", "", ""),
            pod(
                "p",
                "",
                ", 'volumes': [{'persistentVolumeClaim': {}}], 'topologySpreadConstraints': [{'whenUnsatisfiable': 'ScheduleAnyway'}]",
                5));
    assertThatThrownBy(() -> log.importAs("kubernetes", "kube"))
        .hasMessageEndingWith("--ignore volumes");
    assertThat(
            log.with(new ImportOptions(Map.of(), List.of("volumes"), null, null, null))
                .importAs("kubernetes", "kube")
                .irregular())
        .containsEntry("ignored_volumes", 1L);
  }

  @Test
  void aRecordingEndsPodsThatWentAwayAndSurvivesACutLine() {
    String event = "{\"type\": \"%s\", \"time\": \"2024-03-01T00:00:%02dZ\", \"object\": %s}\n";
    Env env =
        new LogFolder(folder)
            .write(
                "events-1.jsonl",
                Stream.of(node("a", "", ""), pod("p", "", "", 0), pod("q", "", "", 0))
                        .map(each -> event.formatted("ADDED", 1, each))
                        .collect(Collectors.joining())
                    + event.formatted("DELETED", 20, pod("p", "", "", 0))
                    + "{\"type\": \"AD")
            .write(
                "events-2.jsonl",
                "{\"type\": \"LISTED\", \"time\": \"2024-03-01T00:00:50Z\", \"present\": [\"a\"]}\n")
            .newEnv("kubernetes", "Custom-v0");
    LogFolder.firstFit(env);
    List<Double> runs = new ArrayList<>();
    env.dynamics().forEachWork(work -> runs.add(work.runSeconds()));
    assertThat(runs).containsExactly(20.0, 50.0);
    assertThat(Pods.trimmed(pod("p", "", "", 0)).toString()).doesNotContain("secret");
  }

  @Test
  void aBrokenLineBeforeTheLastIsNotTakenForACutOne() {
    LogFolder log =
        new LogFolder(folder)
            .write(
                "events.jsonl",
                "%s\n%s\n{\"type\" 1}\n%s"
                    .formatted(node("a", "", ""), pod("p", "", "", 5), pod("q", "", "", 5)));
    assertThatThrownBy(() -> log.importAs("kubernetes", "kube"))
        .hasMessageContaining("events.jsonl:3: not valid JSON");
  }

  @Test
  void aBareListOfItemsIsTheSameDump() {
    JsonNode[] items = {node("a", "", ""), pod("p", "", "", 5)};
    String whole = dump(items).importAs("kubernetes", "kube").fingerprint();
    LogFolder bare = new LogFolder(folder).write("dump.json", Arrays.toString(items));
    assertThat(bare.importAs("kubernetes", "kube").fingerprint()).isEqualTo(whole);
  }
}
