package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.clustergym.testing.KubeObject.node;
import static org.clustergym.testing.KubeObject.pod;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.clustergym.internal.whatif.Answer;
import org.clustergym.testing.KubeObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What-if answers for made-up Kubernetes dumps that span an hour. */
class WhatIfKubernetesTest {
  @TempDir Path folder;

  /** Six nodes for the web in two zones, and one with two GPUs. */
  private void importWith(String flags, KubeObject... pods) {
    List<KubeObject> items = new ArrayList<>(List.of(pods));
    for (int i = 0; i < 6; i++) {
      items.add(node("w" + i).label("pool", "web").inZone(i == 3 ? "b" : "a"));
    }
    items.add(node("g").label("pool", "ml").with("/status/allocatable/nvidia.com~1gpu", "'2'"));
    items.add(inPool("web", pod("last", 3600, "0")).boundTo("w0", 3600));
    KubeObject.dump(folder.resolve("dump"), items);
    Cli.run("import kubernetes --name pods --replace --json" + flags, folder.resolve("dump"))
        .json();
  }

  private static KubeObject inPool(String pool, KubeObject pod) {
    return pod.with("/spec/nodeSelector/pool", "'" + pool + "'");
  }

  private static KubeObject onGpus(String name, int createdSecond, int gpus) {
    return pod(name, createdSecond, "1")
        .with("/spec/containers/0/resources/requests/nvidia.com~1gpu", "'" + gpus + "'");
  }

  private Answer ask(String flags) {
    return Answer.FORMAT.fromJson(
        Cli.run("whatif pods --json " + flags + " --out", folder.resolve("answer")).json(),
        "the output");
  }

  @Test
  void packingNeedsFewerNodesThanSpreadingAndAZoneInUseStays() {
    importWith(
        "",
        inPool("web", pod("a", 0, "2")).boundTo("w0", 0),
        inPool("web", pod("b", 10, "2")).boundTo("w1", 10),
        inPool("web", pod("c", 20, "4")).boundTo("w2", 20),
        pod("zonal", 30, "0")
            .with("/spec/nodeSelector/topology.kubernetes.io~1zone", "'b'")
            .boundTo("w3", 30),
        onGpus("train", 0, 1).boundTo("g", 0));
    Answer answer = ask("--fewest-nodes 30s --policy kube-most-allocated");
    assertThat(answer.cases().subList(2, 4))
        .extracting(Answer.Case::policy, each -> Objects.requireNonNull(each.fewest()).nodes())
        .containsExactly(
            tuple("kube-default", Map.of("pool=ml", 1, "pool=web", 3)),
            tuple("kube-most-allocated", Map.of("pool=ml", 1, "pool=web", 2)));
    assertThat(Objects.requireNonNull(answer.cases().get(3).usage()).nodeHours())
        .isCloseTo(3, within(0.01));
    assertThat(answer.headline())
        .contains("1 of pool=ml and 2 of pool=web, under kube-most-allocated")
        .contains("idle GPUs is 1");
  }

  @Test
  void pendingPodsCountAndMoreNodesStartThem() {
    importWith("", onGpus("running", 0, 2).boundTo("g", 0), onGpus("waiting", 1800, 2));
    Answer answer = ask("--nodes ml=+1");
    assertThat(answer.cases()).extracting(Answer.Case::unstarted).containsExactly(1, 0);
    assertThat(answer.cases().get(1).difference().value()).isCloseTo(-600, within(1.0));
    assertThat(answer.headline()).contains("no room for 1 job, and that case starts every job");
    assertThat(answer.pending())
        .extracting(Answer.Pending::id, Answer.Pending::startInS)
        .containsExactly(tuple("default/waiting", null));
    assertThat(folder.resolve("answer/pending.csv")).content().contains("default/waiting");

    assertThat(ask("--fewest-nodes 1m").cases().get(1).nodes()).contains("pool=ml==2");
  }

  @Test
  void aPodThatNoSizeHelpsIsCountedAndDoesNotGrowTheCluster() {
    importWith(
        "", pod("lonely", 0, "1").requires("podAffinity", "absent", "kubernetes.io/hostname"));
    Answer answer = ask("--fewest-nodes 1m");
    assertThat(answer.cases().get(1).fewest())
        .isEqualTo(new Answer.Fewest(60, 100, Map.of("pool=ml", 0, "pool=web", 1), 1));
    assertThat(answer.headline()).startsWith("No number of nodes keeps every wait within 60 s");
    assertThat(folder.resolve("answer/pending.csv")).exists();

    importWith("");
    ask("--replays 1");
    assertThat(folder.resolve("answer/pending.csv")).doesNotExist();
  }

  @Test
  void anIgnoredRuleIsNamedInEveryFormAndWithholdsTrust() {
    importWith(" --ignore host-ports", pod("ingress", 0, "1").onHostPort(80).boundTo("w0", 0));
    Answer answer = ask("--capacity 0.8");
    assertThat(answer.trusted()).isFalse();
    assertThat(answer.unmodelled()).singleElement().asString().contains("host-ports");
    assertThat(folder.resolve("answer/index.html")).content().containsOnlyOnce("host-ports");
    assertThat(Cli.run("whatif pods --out", folder.resolve("answer")).out())
        .containsOnlyOnce("host-ports");
  }
}
