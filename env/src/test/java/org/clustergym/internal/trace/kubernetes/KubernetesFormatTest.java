package org.clustergym.internal.trace.kubernetes;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.clustergym.testing.KubeObject.dump;
import static org.clustergym.testing.KubeObject.line;
import static org.clustergym.testing.KubeObject.node;
import static org.clustergym.testing.KubeObject.pod;
import static org.clustergym.testing.KubeObject.recording;
import static org.clustergym.testing.KubeObject.time;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.testing.KubeObject;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubernetesFormatTest {
  private static final KubeObject NODE = node("a");
  private static final KubeObject RUNNING = pod("p", 0, "1").boundTo("a", 0);

  @TempDir Path folder;

  private static Map<String, Long> irregular(LogFolder log) {
    return log.importAs("kubernetes", "kube").irregular();
  }

  private static ImportOptions options(Map<String, String> mapped, String... ignored) {
    return new ImportOptions(mapped, List.of(ignored), null, null, null);
  }

  private static ReplaySource source() {
    return (ReplaySource) Scenario.load("Custom-v0", Map.of("workload.trace", "kube")).source();
  }

  private static List<Double> runs(LogFolder log) {
    Env env = log.newEnv("kubernetes", "Custom-v0");
    LogFolder.firstFit(env);
    List<Double> runs = new ArrayList<>();
    env.accounts().forEachWork(work -> runs.add(work.runSeconds()));
    return runs;
  }

  @Test
  void yamlSubfoldersAndABareListAreTheSameDump() throws IOException {
    KubeObject pod = pod("p", 0, "1").ran("a", 0, 5);
    LogFolder whole = dump(folder.resolve("whole"), NODE, pod);
    String expected = whole.importAs("kubernetes", "kube").detailsFingerprint();
    YAMLMapper yaml = new YAMLMapper();
    List<LogFolder> others =
        List.of(
            new LogFolder(folder.resolve("bare")).write("a.json", List.of(NODE, pod).toString()),
            new LogFolder(folder.resolve("list"))
                .write(
                    "a.yaml",
                    yaml.writeValueAsString(Json.read(whole.folder().resolve("dump.json")))),
            new LogFolder(folder.resolve("documents"))
                .write(
                    "a.YML",
                    yaml.writeValueAsString(NODE.json()) + yaml.writeValueAsString(pod.json())),
            new LogFolder(folder.resolve("bundle"))
                .write(
                    "nodes.json",
                    "{\"kind\": \"NodeList\", \"items\": [" + NODE.with("/kind", "null") + "]}")
                .write("pods/default/pods.json", "{\"items\": [" + pod.with("/kind", "null") + "]}")
                .write("pods/errors.json", "[\"forbidden\"]")
                .write("events.json", "{\"kind\": \"Event\", \"type\": \"Normal\"}")
                .write(
                    "storage/nodes.json",
                    node("b").with("/apiVersion", "'example.com/v1'").toString())
                .write(".hidden/nodes.json", node("c").toString()));
    for (LogFolder log : others) {
      assertThat(log.importAs("kubernetes", "kube").detailsFingerprint()).isEqualTo(expected);
    }
  }

  @Test
  void brokenYamlAndAnAliasAreRefusedWithTheirLine() {
    LogFolder log = new LogFolder(folder).write("a.yaml", "kind: Pod\na: &size {}\nb: *size\n");
    assertThatThrownBy(() -> irregular(log))
        .hasMessageContainingAll("a.yaml:3: not valid YAML", "*size");
    log.write("a.yaml", "kind: Pod\nb: [\n");
    assertThatThrownBy(() -> irregular(log)).hasMessageContaining("not valid YAML");
    log.write("a.json", "apiVersion: v1\n");
    assertThatThrownBy(() -> irregular(log)).hasMessageContaining("end its name in .yaml");
  }

  @Test
  void podsMayAskForMoreThanEightResources() {
    String amounts =
        IntStream.range(0, 10)
            .mapToObj(i -> "'example.com/r%d': '1'".formatted(i))
            .collect(Collectors.joining(", ", "{'pods': '9', ", "}"));
    String requests = "/spec/containers/0/resources/requests";
    Env env =
        dump(
                folder,
                NODE.with("/status/allocatable", amounts),
                pod("p", 0, "0").with(requests, amounts).ran("a", 0, 10),
                pod("q", 0, "0").with(requests, "{'example.com/r9': '1'}").ran("a", 10, 20))
            .newEnv("kubernetes", "Custom-v0");
    assertThat(env.spec().resources()).hasSize(13);
    assertThat(LogFolder.firstFit(env).score()).isEqualTo(5);
  }

  @Test
  void aStoreKeepsOnlyTheLabelsThatRulesRead() {
    irregular(
        dump(
            folder,
            NODE.label("cost-centre", "private"),
            RUNNING.label("app", "web").label("customer", "private"),
            pod("q", 0, "1").label("app", "private").requires("podAffinity", "web", Node.HOST)));
    assertThat(
            Json.line(
                TraceStore.open(Home.standard(), "kube")
                    .attachment(KubernetesLog.NAME, KubernetesLog.class)
                    .orElseThrow()))
        .contains("\"app\":\"web\"")
        .doesNotContain("private", "customer");
  }

  @Test
  void aRuleThatIsNotModelledIsRefusedUntilItIsIgnoredAndThenNamedInEveryAnswer() {
    LogFolder log = dump(folder, NODE, RUNNING.with("/spec/resourceClaims", "[{'name': 'gpu'}]"));
    assertThatThrownBy(() -> irregular(log)).hasMessageEndingWith("--ignore resource-claims");
    assertThat(irregular(log.with(options(Map.of(), "resource-claims"))))
        .containsEntry("ignored_resource_claims", 1L);
    assertThat(source().unmodelled())
        .isEqualTo(source().alterations())
        .containsExactly("the import ignored the rule resource-claims, which 1 of the pods have");
  }

  @Test
  void aSelectorOfNamespacesNeedsThem() {
    KubeObject picky =
        RUNNING
            .requires("podAntiAffinity", "web", Node.HOST)
            .with(
                "/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/namespaceSelector",
                "{'matchLabels': {'team': 't'}}");
    assertThatThrownBy(() -> irregular(dump(folder, NODE, picky)))
        .hasMessageContaining("add namespaces to the dump");
    assertThat(irregular(dump(folder, NODE, picky, KubeObject.of("Namespace", "default"))))
        .containsOnlyKeys("running_to_the_end");
  }

  @Test
  void aRecordingOfTheLastReleaseImportsWithItsOldFlagsSinceItLacksLabels() {
    KubeObject old =
        RUNNING.with("/spec/containers/0/name", "null").spreads("web", Node.HOST, "DoNotSchedule");
    LogFolder log = recording(folder, NODE.event("ADDED", 1), old.event("ADDED", 1));
    assertThatThrownBy(() -> irregular(log))
        .hasMessageContainingAll("0.2.0", "--ignore topology-spread");
    assertThat(irregular(log.with(options(Map.of(), "host-ports", "topology-spread"))))
        .containsEntry("ignored_topology_spread", 1L);
  }

  /**
   * Release 0.2.0 made it from a synthetic dump, in which one pod waits 30 s for another's node.
   */
  @Test
  void aStoreOfTheLastReleaseKeepsItsGroupsAndNamesTheRuleThatItIgnored() throws IOException {
    Path store = Home.standard().folder().resolve("stores/kubernetes-0-2");
    try (ZipInputStream zip =
        new ZipInputStream(
            requireNonNull(getClass().getResourceAsStream("/kubernetes-0.2.0.zip")))) {
      for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
        Files.copy(zip, Files.createDirectories(store).resolve(entry.getName()), REPLACE_EXISTING);
      }
    }
    Scenario scenario = Scenario.load("Custom-v0", Map.of("workload.trace", "kubernetes-0-2"));
    Env env = scenario.newEnv("all");
    env.reset(0);
    assertThat(LogFolder.firstFit(env).score()).isEqualTo(15);
    assertThat(scenario.source().alterations()).singleElement().asString().contains("host-ports");
  }

  @Test
  void poolsGoByAUsualLabelOrTheUsersOwn() {
    LogFolder log =
        dump(
            folder,
            NODE.label("pool", "gpu").label("team", "t"),
            node("b").label("pool", "cpu"),
            node("c").label("pool", "cpu").label("node-role.kubernetes.io/control-plane", ""),
            RUNNING);
    irregular(log);
    assertThat(source().cluster().pools())
        .isEqualTo(Map.of("pool=gpu", List.of(0), "pool=cpu", List.of(1)));
    irregular(log.with(options(Map.of("team", "pool"))));
    assertThat(source().cluster().pools()).containsOnlyKeys("team=t", "pool=cpu");
  }

  @Test
  void anEvictedPodLastsUntilItsEviction() {
    KubeObject evicted =
        RUNNING
            .with("/status/phase", "'Failed'")
            .with("/status/conditions/1/lastTransitionTime", time(900))
            .with("/status/conditions/1/type", "'DisruptionTarget'")
            .with("/status/containerStatuses", "[{'state': {'terminated': {'finishedAt': null}}}]")
            .with(
                "/status/initContainerStatuses",
                "[{'state': {'terminated': {'finishedAt': " + time(5) + "}}}]");
    assertThat(runs(dump(folder, NODE, evicted))).containsExactly(900.0);
    assertThat(irregular(dump(folder, NODE, evicted))).containsOnlyKeys("end_unknown");
  }

  @Test
  void aRecordingEndsPodsThatWentAwayCountsItsGapsAndSurvivesACutLine() {
    KubeObject other = pod("q", 0, "1").boundTo("a", 0);
    LogFolder log =
        recording(
                folder,
                NODE.event("ADDED", 1),
                RUNNING.event("ADDED", 1),
                other.event("ADDED", 1),
                line("LOST", 9, ", 'since': " + time(5)),
                line("BACK", 12, ""),
                RUNNING.event("DELETED", 20),
                "{\"type\": \"AD")
            .write("events-2.jsonl", line("LISTED", 50, ", 'present': ['a']"));
    assertThat(runs(log)).containsExactly(20.0, 50.0);
    assertThat(irregular(log))
        .containsEntry("gap_in_recording", 2L)
        .containsEntry("seconds_not_recorded", 7L + 30);
    assertThat(source().unmodelled()).singleElement().asString().contains("gaps of 37 s");
  }

  @Test
  void aPodEndsWhenAnotherTakesItsName() {
    KubeObject next = RUNNING.with("/metadata/uid", "'next'").createdAt(30).boundTo("a", 30);
    assertThat(
            runs(
                recording(
                    folder,
                    NODE.event("ADDED", 0),
                    RUNNING.event("ADDED", 0),
                    next.event("ADDED", 99))))
        .containsExactly(30.0, 70.0);
  }

  @Test
  void aLineOfAnUnknownTypeIsRefused() {
    assertThatThrownBy(() -> irregular(recording(folder, NODE.event("Added", 0))))
        .hasMessageContainingAll("events-1.jsonl:1", "Added");
  }

  @Test
  void aBrokenLineBeforeTheLastIsNotTakenForACutOne() {
    LogFolder log =
        recording(folder, NODE + "\n", RUNNING + "\n", "{\"type\" 1}\n", NODE.toString());
    assertThatThrownBy(() -> irregular(log))
        .hasMessageContaining("events-1.jsonl:3: not valid JSON");
  }
}
