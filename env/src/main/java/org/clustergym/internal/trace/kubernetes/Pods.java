package org.clustergym.internal.trace.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.io.Quantities;

/** What the scheduler reads of a pod or a node, from the JSON of Kubernetes' API. */
public final class Pods {
  public static final String CPU = "cpu";
  public static final String MEMORY = "memory";

  /** Each pod takes one of these, of which a node has its limit. */
  public static final String SLOTS = "pods";

  /** The resources that every cluster has. */
  public static final List<String> USUAL = List.of(CPU, MEMORY, SLOTS);

  private Pods() {}

  public static String name(JsonNode object) {
    String namespace = object.path("metadata").path("namespace").asText();
    String name = object.path("metadata").path("name").asText();
    return namespace.isEmpty() ? name : namespace + "/" + name;
  }

  /** The same for each version of one pod. */
  public static String key(JsonNode pod) {
    return pod.at("/metadata/uid").asText(name(pod));
  }

  /** Empty while it is not bound. */
  public static String nodeName(JsonNode pod) {
    return pod.at("/spec/nodeName").asText("");
  }

  public static boolean hasEnded(JsonNode pod) {
    return List.of("Succeeded", "Failed").contains(pod.at("/status/phase").asText());
  }

  /**
   * The DaemonSet, or for a static pod the node, that puts it on its node; empty for any other pod.
   */
  public static Optional<String> daemon(JsonNode pod) {
    return pod.at("/metadata/ownerReferences")
        .valueStream()
        .filter(owner -> List.of("DaemonSet", "Node").contains(owner.path("kind").asText()))
        .findFirst()
        .map(
            owner ->
                owner.path("kind").asText().equals("Node")
                    ? name(pod)
                    : pod.at("/metadata/namespace").asText() + "/" + owner.path("name").asText());
  }

  public static Map<String, BigDecimal> allocatable(JsonNode node) {
    return amounts(
        node.at(
            node.at("/status/allocatable").isEmpty() ? "/status/capacity" : "/status/allocatable"));
  }

  /**
   * Containers and sidecars run together. Each other init container runs before them, beside the
   * sidecars that are listed ahead of it. The pod needs the most of these, and its overhead.
   */
  public static Map<String, BigDecimal> request(JsonNode pod) {
    Map<String, BigDecimal> running = new TreeMap<>();
    Map<String, BigDecimal> starting = new TreeMap<>();
    for (JsonNode container : pod.at("/spec/initContainers")) {
      Map<String, BigDecimal> together =
          container.path("restartPolicy").asText().equals("Always")
              ? running
              : new TreeMap<>(running);
      add(ofContainer(container), together);
      together.forEach((name, amount) -> starting.merge(name, amount, BigDecimal::max));
    }
    pod.at("/spec/containers").forEach(container -> add(ofContainer(container), running));
    starting.forEach((name, amount) -> running.merge(name, amount, BigDecimal::max));
    amounts(pod.at("/spec/resources/limits")).forEach(running::putIfAbsent);
    running.putAll(amounts(pod.at("/spec/resources/requests")));
    add(amounts(pod.at("/spec/overhead")), running);
    running.put(SLOTS, BigDecimal.ONE);
    running.values().removeIf(amount -> amount.signum() == 0);
    running.replaceAll((name, amount) -> amount.setScale(decimals(name), RoundingMode.UP));
    return running;
  }

  /** The scheduler counts CPUs in thousandths, and all else whole. */
  public static int decimals(String resource) {
    return resource.equals(CPU) ? 3 : 0;
  }

  private static void add(Map<String, BigDecimal> amounts, Map<String, BigDecimal> into) {
    amounts.forEach((name, amount) -> into.merge(name, amount, BigDecimal::add));
  }

  /** A limit stands in for a request that is not given. */
  private static Map<String, BigDecimal> ofContainer(JsonNode container) {
    Map<String, BigDecimal> amounts = amounts(container.at("/resources/limits"));
    amounts.putAll(amounts(container.at("/resources/requests")));
    return amounts;
  }

  private static Map<String, BigDecimal> amounts(JsonNode quantities) {
    Map<String, BigDecimal> amounts = new TreeMap<>();
    quantities.forEachEntry(
        (name, quantity) -> amounts.put(name, Quantities.amount(quantity.asText())));
    return amounts;
  }

  /**
   * A copy with only what scheduling depends on. Commands, variables and annotations can hold
   * secrets.
   */
  public static ObjectNode trimmed(JsonNode object) {
    ObjectNode kept = only(object, "kind");
    kept.set(
        "metadata",
        only(
            object.path("metadata"),
            "name",
            "namespace",
            "uid",
            "resourceVersion",
            "creationTimestamp",
            "deletionTimestamp",
            "ownerReferences",
            isNode(object) ? "labels" : ""));
    ObjectNode spec =
        only(
            object.path("spec"),
            "nodeName",
            "nodeSelector",
            "affinity",
            "tolerations",
            "topologySpreadConstraints",
            "resourceClaims",
            "resources",
            "overhead",
            "priority",
            "taints",
            "unschedulable");
    ObjectNode status =
        only(object.path("status"), "phase", "startTime", "allocatable", "capacity");
    for (String kind : List.of("containers", "initContainers")) {
      object
          .path("spec")
          .path(kind)
          .forEach(
              container ->
                  spec.withArrayProperty(kind)
                      .add(only(container, "resources", "restartPolicy", "ports")));
    }
    object
        .at("/spec/volumes")
        .valueStream()
        .filter(Unmodelled::isClaimed)
        .forEach(
            volume ->
                spec.withArrayProperty("volumes").addObject().putObject("persistentVolumeClaim"));
    object
        .at("/status/conditions")
        .forEach(
            condition ->
                status
                    .withArrayProperty("conditions")
                    .add(only(condition, "type", "status", "lastTransitionTime")));
    for (String kind : List.of("containerStatuses", "initContainerStatuses")) {
      object
          .path("status")
          .path(kind)
          .forEach(
              each ->
                  status
                      .withArrayProperty(kind)
                      .addObject()
                      .putObject("state")
                      .set("terminated", only(each.at("/state/terminated"), "finishedAt")));
    }
    kept.set("spec", spec);
    return kept.set("status", status);
  }

  /** The lists of the API itself leave out each item's kind. */
  static boolean isNode(JsonNode object) {
    return object.has("kind")
        ? object.path("kind").asText().equals("Node")
        : object.path("status").has("allocatable");
  }

  static boolean isPod(JsonNode object) {
    return object.has("kind")
        ? object.path("kind").asText().equals("Pod")
        : object.path("spec").has("containers");
  }

  private static ObjectNode only(JsonNode object, String... keys) {
    ObjectNode kept = Json.object();
    Stream.of(keys).filter(object::hasNonNull).forEach(key -> kept.set(key, object.get(key)));
    return kept;
  }
}
