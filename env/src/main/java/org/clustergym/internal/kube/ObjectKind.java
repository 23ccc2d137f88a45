package org.clustergym.internal.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.stream.Stream;

/** The kinds of object that scheduling depends on, each after those that its rules refer to. */
public enum ObjectKind {
  NAMESPACE("Namespace", "/spec/finalizers"),
  SERVICE("Service", "/spec/clusterIP"),
  VOLUME("PersistentVolume", "/spec/claimRef"),
  NODE("Node", "/status/allocatable"),
  POD("Pod", "/spec/containers");

  private final String apiName;
  private final String telltale;

  ObjectKind(String apiName, String telltale) {
    this.apiName = apiName;
    this.telltale = telltale;
  }

  public String apiName() {
    return apiName;
  }

  /**
   * The API's own lists leave out each item's kind, so a field that only one kind has stands in.
   * Other API groups have kinds of the same names.
   */
  public static Optional<ObjectKind> of(JsonNode object) {
    return Stream.of(values())
        .filter(
            kind ->
                object.has("kind")
                    ? object.path("kind").asText().equals(kind.apiName)
                    : !object.at(kind.telltale).isMissingNode())
        .filter(kind -> object.path("apiVersion").asText("v1").equals("v1"))
        .findFirst();
  }

  /** The same for each version of one object. A pod's name may be taken by another pod. */
  public String key(JsonNode object) {
    return this == POD ? Pods.key(object) : Pods.name(object);
  }
}
