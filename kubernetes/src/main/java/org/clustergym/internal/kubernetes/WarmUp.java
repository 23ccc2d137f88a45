package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.kube.ObjectKind;

/**
 * Decides for made-up pods before any real one comes. The first thousands of decisions would
 * otherwise run while Java compiles them, and take longer.
 */
final class WarmUp {
  static final int PODS = 3000;

  private static final int NODES = 500;
  private static final Duration LONGEST = Duration.ofSeconds(4);

  private static final String NODE =
      """
      {"metadata": {"name": "%1$s", "labels": {"kubernetes.io/hostname": "%1$s", "topology.kubernetes.io/zone": "%2$d"}},
       "spec": {"taints": [%3$s]},
       "status": {"allocatable": {"cpu": "32", "memory": "128Gi", "pods": "110", "nvidia.com/gpu": "%2$d"}}}""";

  private static final String REQUEST =
      """
      {"NodeNames": %s, "Pod": {
       "metadata": {"name": "%d", "labels": {"app": "%3$d"}, "ownerReferences": [{"kind": "ReplicaSet", "name": "%3$d", "controller": %4$b}]},
       "spec": {"containers": [{"resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}}], "affinity": {%5$s}}}}""";

  private static final String APART =
      """
      "podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1,
        "podAffinityTerm": {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "0"}}}}]}""";

  private WarmUp() {}

  /** Returns how many pods got a node. It stops early for a slow policy. */
  static int run(Chooser chooser, int pods) {
    long deadline = System.nanoTime() + LONGEST.toNanos();
    LiveCluster cluster = new LiveCluster(System::nanoTime);
    Extender extender = new Extender(cluster, chooser, true, line -> {});
    List<String> names = IntStream.range(0, NODES).mapToObj(i -> "node-" + i).toList();
    for (int i = 0; i < NODES; i++) {
      String taint = i % 10 == 0 ? "{\"effect\": \"PreferNoSchedule\"}" : "";
      extender.changed(
          Watches.Change.ADDED, ObjectKind.NODE, parse(NODE.formatted(names.get(i), i % 3, taint)));
    }
    extender.caughtUp();
    String offered = Json.line(names);
    int placed = 0;
    for (int i = 0; i < pods && System.nanoTime() - deadline < 0; i++) {
      String request = REQUEST.formatted(offered, i, i % 50, i % 2 == 0, i % 5 == 0 ? APART : "");
      placed +=
          extender.filter(Extender.Request.of(parse(request))).path("NodeNames").size() == 1
              ? 1
              : 0;
    }
    return placed;
  }

  private static JsonNode parse(String text) {
    return Json.parse(text, "the warm-up");
  }
}
