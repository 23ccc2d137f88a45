package org.clustergym.testing;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.clustergym.internal.io.Json;

/**
 * A synthetic object of Kubernetes' API. JSON is typed with single quotes, and times as seconds.
 */
public record KubeObject(ObjectNode json) {
  private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");

  public static KubeObject of(String kind, String name) {
    return new KubeObject(Json.object().put("apiVersion", "v1").put("kind", kind))
        .with("/metadata/name", "'" + name + "'");
  }

  /** It has 4 CPUs and 8 GiB, and is its own host. */
  public static KubeObject node(String name) {
    return of("Node", name)
        .label("kubernetes.io/hostname", name)
        .with("/status/allocatable", "{'cpu': '4', 'memory': '8Gi', 'pods': '110'}");
  }

  /** It is pending. */
  public static KubeObject pod(String name, int createdSecond, String cpu) {
    return of("Pod", name)
        .with("/metadata/namespace", "'default'")
        .with("/metadata/uid", "'" + name + "'")
        .createdAt(createdSecond)
        .with(
            "/spec/containers",
            "[{'name': 'c', 'resources': {'requests': {'cpu': '" + cpu + "'}}}]");
  }

  public static String time(int second) {
    return "'" + START.plusSeconds(second) + "'";
  }

  /** A copy with one field set, or with {@code null} taken out. */
  public KubeObject with(String pointer, String value) {
    JsonPointer path = JsonPointer.compile(pointer);
    ObjectNode copy = json.deepCopy();
    JsonNode parsed = Json.parse("{\"it\": " + value.replace('\'', '"') + "}", pointer).get("it");
    if (parsed.isNull()) {
      copy.withObject(path.head()).remove(path.last().getMatchingProperty());
    } else {
      copy.withObject(path.head()).set(path.last().getMatchingProperty(), parsed);
    }
    return new KubeObject(copy);
  }

  public KubeObject label(String key, String value) {
    return with("/metadata/labels/" + key.replace("/", "~1"), "'" + value + "'");
  }

  public KubeObject inZone(String zone) {
    return label("topology.kubernetes.io/zone", zone);
  }

  public KubeObject createdAt(int second) {
    return with("/metadata/creationTimestamp", time(second));
  }

  public KubeObject ownedBy(String kind, String name) {
    return with(
        "/metadata/ownerReferences",
        "[{'kind': '%s', 'name': '%s', 'uid': '%2$s', 'controller': true}]".formatted(kind, name));
  }

  public KubeObject boundTo(String node, int second) {
    return with("/spec/nodeName", "'" + node + "'")
        .with("/status/phase", "'Running'")
        .with(
            "/status/conditions",
            "[{'type': 'PodScheduled', 'status': 'True', 'lastTransitionTime': "
                + time(second)
                + "}]");
  }

  public KubeObject ran(String node, int fromSecond, int toSecond) {
    return boundTo(node, fromSecond)
        .with("/status/phase", "'Succeeded'")
        .with(
            "/status/containerStatuses",
            "[{'name': 'c', 'state': {'terminated': {'finishedAt': " + time(toSecond) + "}}}]");
  }

  /** {@code kind} is podAffinity or podAntiAffinity, toward the pods with this label app. */
  public KubeObject requires(String kind, String app, String topologyKey) {
    return with(
        "/spec/affinity/" + kind + "/requiredDuringSchedulingIgnoredDuringExecution",
        "[" + term(app, topologyKey) + "]");
  }

  public KubeObject prefers(String kind, String app, String topologyKey) {
    return with(
        "/spec/affinity/" + kind + "/preferredDuringSchedulingIgnoredDuringExecution",
        "[{'weight': 100, 'podAffinityTerm': " + term(app, topologyKey) + "}]");
  }

  private static String term(String app, String topologyKey) {
    return "{'topologyKey': '%s', 'labelSelector': {'matchLabels': {'app': '%s'}}}"
        .formatted(topologyKey, app);
  }

  /** By a skew of 1. */
  public KubeObject spreads(String app, String topologyKey, String whenUnsatisfiable) {
    return with("/spec/topologySpreadConstraints", "[" + term(app, topologyKey) + "]")
        .with("/spec/topologySpreadConstraints/0/whenUnsatisfiable", "'" + whenUnsatisfiable + "'");
  }

  public KubeObject onHostPort(int port) {
    return with("/spec/containers/0/ports", "[{'hostPort': " + port + "}]");
  }

  /** A line of a recording. */
  public String event(String type, int second) {
    return line(type, second, ", 'object': " + json);
  }

  public static String line(String type, int second, String more) {
    return "{'type': '%s', 'time': %s%s}\n".formatted(type, time(second), more).replace('\'', '"');
  }

  public static LogFolder dump(Path folder, KubeObject... items) {
    return dump(folder, List.of(items));
  }

  public static LogFolder dump(Path folder, List<KubeObject> items) {
    return new LogFolder(folder)
        .write("dump.json", "{\"items\": " + items + ", \"kind\": \"List\"}");
  }

  public static LogFolder recording(Path folder, String... lines) {
    return new LogFolder(folder).write("events-1.jsonl", String.join("", lines));
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
