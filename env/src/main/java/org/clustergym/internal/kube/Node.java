package org.clustergym.internal.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What rules read of a node. A cordon is among its taints. */
public record Node(String name, Map<String, String> labels, List<Taint> taints) {
  public static final String HOST = "kubernetes.io/hostname";
  public static final String ZONE = "topology.kubernetes.io/zone";

  /** Repels the pods that do not tolerate it. */
  public record Taint(String key, String value, String effect) {
    private static final Taint CORDON =
        new Taint("node.kubernetes.io/unschedulable", "", "NoSchedule");

    public static Taint of(JsonNode taint) {
      return new Taint(
          taint.path("key").asText(""),
          taint.path("value").asText(""),
          taint.path("effect").asText(""));
    }

    /** Whether it keeps pods off, as against lowering the node's score. */
    public boolean forbids() {
      return !effect.equals("PreferNoSchedule");
    }
  }

  public static Node of(JsonNode node) {
    return new Node(
        Pods.name(node),
        Pods.labels(node),
        Stream.concat(
                node.at("/spec/taints").valueStream().map(Taint::of),
                node.at("/spec/unschedulable").asBoolean() ? Stream.of(Taint.CORDON) : Stream.of())
            .distinct()
            .toList());
  }

  public Node withTaints(List<Taint> others) {
    return new Node(name, labels, others);
  }

  /** A node like this one that is a host of its own. */
  public Node renamed(String newName) {
    Map<String, String> own = new HashMap<>(labels);
    own.replace(HOST, newName);
    return new Node(newName, own, taints);
  }
}
