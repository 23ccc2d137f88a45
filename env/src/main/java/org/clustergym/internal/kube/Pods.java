package org.clustergym.internal.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Fields of pods and other objects, from the JSON of Kubernetes' API. */
public final class Pods {
  /** The volumes that live somewhere, as against being made beside the pod. */
  private static final List<String> PLACED_VOLUMES =
      List.of(
          "persistentVolumeClaim",
          "awsElasticBlockStore",
          "gcePersistentDisk",
          "azureDisk",
          "iscsi",
          "rbd");

  private Pods() {}

  public static String name(JsonNode object) {
    String namespace = namespace(object);
    String name = object.path("metadata").path("name").asText();
    return namespace.isEmpty() ? name : namespace + "/" + name;
  }

  static String namespace(JsonNode object) {
    return object.path("metadata").path("namespace").asText("").intern();
  }

  /** The same for each version of one pod. */
  public static String key(JsonNode pod) {
    return pod.path("metadata").path("uid").asText(name(pod));
  }

  public static Map<String, String> labels(JsonNode object) {
    return strings(object.path("metadata").path("labels"));
  }

  /** Labels recur in many objects, so their values are shared. */
  public static Map<String, String> strings(JsonNode object) {
    Map<String, String> strings = new HashMap<>();
    object.forEachEntry((key, value) -> strings.put(key, value.asText("").intern()));
    return Map.copyOf(strings);
  }

  static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  /** Empty while it is not bound. */
  public static String nodeName(JsonNode pod) {
    return pod.path("spec").path("nodeName").asText("");
  }

  public static boolean hasEnded(JsonNode pod) {
    return List.of("Succeeded", "Failed").contains(pod.path("status").path("phase").asText());
  }

  static boolean isSidecar(JsonNode initContainer) {
    return initContainer.path("restartPolicy").asText().equals("Always");
  }

  public static Stream<JsonNode> conditions(JsonNode pod, String type) {
    return pod.path("status")
        .path("conditions")
        .valueStream()
        .filter(condition -> condition.path("type").asText().equals(type));
  }

  /** For each volume that lives somewhere, the name of its claim; empty where it has none. */
  public static List<String> claims(JsonNode pod) {
    return pod.path("spec")
        .path("volumes")
        .valueStream()
        .filter(volume -> PLACED_VOLUMES.stream().anyMatch(volume::has))
        .map(volume -> volume.path("persistentVolumeClaim").path("claimName").asText(""))
        .toList();
  }

  /**
   * The DaemonSet, or for a static pod the node, that puts it on its node; empty for any other pod.
   */
  public static Optional<String> daemon(JsonNode pod) {
    return pod.path("metadata")
        .path("ownerReferences")
        .valueStream()
        .filter(owner -> List.of("DaemonSet", "Node").contains(owner.path("kind").asText()))
        .findFirst()
        .map(
            owner ->
                owner.path("kind").asText().equals("Node")
                    ? name(pod)
                    : namespace(pod) + "/" + owner.path("name").asText());
  }
}
