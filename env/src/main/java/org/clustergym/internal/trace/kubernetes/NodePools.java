package org.clustergym.internal.trace.kubernetes;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.trace.ImportOptions;

/** The pool of each node, by the first label that it has of those that name pools. */
final class NodePools {
  private static final String POOL = "pool";
  private static final String CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

  private static final List<String> USUAL_LABELS =
      List.of(
          "karpenter.sh/nodepool",
          "eks.amazonaws.com/nodegroup",
          "alpha.eksctl.io/nodegroup-name",
          "cloud.google.com/gke-nodepool",
          "kubernetes.azure.com/agentpool",
          "agentpool",
          "doks.digitalocean.com/node-pool",
          "kops.k8s.io/instancegroup",
          "nodepool",
          "node-pool",
          POOL,
          "node.kubernetes.io/instance-type");

  /** The numbers of each pool's nodes, by LABEL=VALUE. */
  final SortedMap<String, List<Integer>> byLabel = new TreeMap<>();

  /**
   * The same by bare value. Each zone is a group too, and so is each host that a pod is tied to,
   * since a cluster that is made smaller keeps a node of every group for as long as it can.
   */
  final SortedMap<String, List<Integer>> groups = new TreeMap<>();

  private final List<String> values = new ArrayList<>();

  /** {@code --map LABEL=pool} puts a label of the user's own first. */
  NodePools(List<NodeLife> nodes, ImportOptions options) {
    List<String> keys =
        Stream.concat(
                options.mapped().keySet().stream()
                    .filter(key -> POOL.equals(options.mapped().get(key)))
                    .sorted(),
                USUAL_LABELS.stream())
            .toList();
    for (NodeLife node : nodes) {
      Node last = node.states.lastEntry().getValue().node();
      Map<String, String> labels =
          node.isStandIn() || isControlPlane(last) ? Map.of() : last.labels();
      String key =
          keys.stream()
              .filter(each -> !labels.getOrDefault(each, "").isEmpty())
              .findFirst()
              .orElse("");
      String value = labels.getOrDefault(key, "");
      if (!value.isEmpty()) {
        byLabel.computeIfAbsent(key + "=" + value, unused -> new ArrayList<>()).add(values.size());
        groups.computeIfAbsent(value, unused -> new ArrayList<>()).add(values.size());
      }
      if (labels.containsKey(Node.ZONE)) {
        groups
            .computeIfAbsent("zone:" + labels.get(Node.ZONE), unused -> new ArrayList<>())
            .add(values.size());
      }
      if (node.pods.stream().anyMatch(pod -> pod.nodeRules.namesHosts())) {
        groups.put("host:" + node.name, List.of(values.size()));
      }
      values.add(value);
    }
  }

  /** Such a node is needed whatever the pods ask for, so it is in no pool that could be sized. */
  private static boolean isControlPlane(Node node) {
    return node.labels().containsKey(CONTROL_PLANE)
        || node.taints().stream().anyMatch(taint -> taint.key().equals(CONTROL_PLANE));
  }

  /** Empty for a node in no pool. */
  String valueOf(int node) {
    return values.get(node);
  }
}
