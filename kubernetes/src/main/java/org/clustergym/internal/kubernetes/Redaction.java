package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.kube.ObjectKind;
import org.clustergym.internal.kube.Pods;

/**
 * Copies of objects with only what scheduling depends on. Commands, variables and annotations can
 * hold secrets.
 */
final class Redaction {
  private Redaction() {}

  /** A pod's copy has no labels. */
  static ObjectNode of(ObjectKind kind, JsonNode object) {
    ObjectNode kept = only(object, "kind");
    JsonNode spec = object.path("spec");
    JsonNode status = object.path("status");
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
            kind == ObjectKind.POD ? "ownerReferences" : "",
            kind == ObjectKind.POD || kind == ObjectKind.SERVICE ? "" : "labels"));
    switch (kind) {
      case NAMESPACE -> {}
      case SERVICE -> kept.set("spec", only(spec, "selector"));
      case VOLUME ->
          kept.set(
              "spec",
              only(spec, "nodeAffinity")
                  .set("claimRef", only(spec.path("claimRef"), "namespace", "name")));
      case NODE -> {
        kept.set("spec", only(spec, "taints", "unschedulable"));
        kept.set("status", only(status, "allocatable", "capacity"));
      }
      case POD -> {
        kept.set("spec", podSpec(object));
        kept.set("status", podStatus(status));
      }
    }
    return kept;
  }

  private static ObjectNode podSpec(JsonNode pod) {
    JsonNode spec = pod.path("spec");
    ObjectNode kept =
        only(
            spec,
            "nodeName",
            "nodeSelector",
            "affinity",
            "tolerations",
            "topologySpreadConstraints",
            "schedulingGates",
            "resourceClaims",
            "resources",
            "overhead",
            "priority");
    for (String kind : List.of("containers", "initContainers")) {
      for (JsonNode container : spec.path(kind)) {
        ObjectNode copy = only(container, "name", "resources", "restartPolicy");
        container
            .path("ports")
            .valueStream()
            .filter(port -> port.has("hostPort"))
            .forEach(
                port ->
                    copy.withArrayProperty("ports")
                        .add(only(port, "hostPort", "hostIP", "protocol")));
        kept.withArrayProperty(kind).add(copy);
      }
    }
    for (String claim : Pods.claims(pod)) {
      kept.withArrayProperty("volumes")
          .addObject()
          .putObject("persistentVolumeClaim")
          .put("claimName", claim);
    }
    return kept;
  }

  private static ObjectNode podStatus(JsonNode status) {
    ObjectNode kept = only(status, "phase", "startTime");
    for (JsonNode condition : status.path("conditions")) {
      kept.withArrayProperty("conditions")
          .add(only(condition, "type", "status", "lastTransitionTime"));
    }
    for (String kind : List.of("containerStatuses", "initContainerStatuses")) {
      for (JsonNode container : status.path(kind)) {
        ObjectNode copy = only(container, "name", "resources", "allocatedResources");
        copy.putObject("state")
            .set("terminated", only(container.at("/state/terminated"), "finishedAt"));
        kept.withArrayProperty(kind).add(copy);
      }
    }
    return kept;
  }

  private static ObjectNode only(JsonNode object, String... keys) {
    ObjectNode kept = Json.object();
    Stream.of(keys).filter(object::hasNonNull).forEach(key -> kept.set(key, object.get(key)));
    return kept;
  }
}
