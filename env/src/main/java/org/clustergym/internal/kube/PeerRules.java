package org.clustergym.internal.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a pod asks of the pods around it, and what their rules read of it.
 *
 * @param labels with those of its namespace, and its owner, under keys that no real label can have
 * @param preferred the weights of anti-affinity are negative
 */
public record PeerRules(
    String namespace,
    Map<String, String> labels,
    List<Port> ports,
    List<Term> affinity,
    List<Term> antiAffinity,
    List<Term> preferred,
    List<Spread> spreads) {
  static final String OF_NAMESPACE = "namespace:";

  /** Stands for the selector of the controller whose replicas the scheduler spreads by default. */
  static final String OWNER = "owner:";

  private static final List<String> SPREAD_OWNERS =
      List.of("ReplicaSet", "StatefulSet", "ReplicationController");

  /** A host port. */
  public record Port(String address, String protocol, int number) {
    private static final String ANY_ADDRESS = "0.0.0.0";

    static Port of(JsonNode port) {
      String address = port.path("hostIP").asText("");
      return new Port(
          address.isEmpty() ? ANY_ADDRESS : address,
          port.path("protocol").asText("TCP"),
          port.path("hostPort").asInt());
    }

    boolean clashesWith(Port other) {
      return number == other.number
          && protocol.equals(other.protocol)
          && (address.equals(other.address)
              || address.equals(ANY_ADDRESS)
              || other.address.equals(ANY_ADDRESS));
    }
  }

  /**
   * Some pods, and the label by which nodes count as near to them.
   *
   * @param namespaceLabels picks more namespaces than those that are named
   */
  public record Term(
      Selector pods,
      List<String> namespaces,
      Selector namespaceLabels,
      String topologyKey,
      int weight) {
    static Term of(JsonNode term, String ownNamespace, int weight) {
      JsonNode picked = term.path("namespaceSelector");
      return new Term(
          Selector.of(term.path("labelSelector")),
          term.path("namespaces").isEmpty() && !picked.isObject()
              ? List.of(ownNamespace)
              : Pods.texts(term.path("namespaces")),
          picked.isObject() ? Selector.of(picked).under(OF_NAMESPACE) : Selector.NOTHING,
          term.path("topologyKey").asText(),
          weight);
    }

    boolean matches(PeerRules pod) {
      return (namespaces.contains(pod.namespace) || namespaceLabels.matches(pod.labels))
          && pods.matches(pod.labels);
    }
  }

  /** A topology spread constraint. */
  public record Spread(
      Strength strength,
      Selector pods,
      String topologyKey,
      int maxSkew,
      int minDomains,
      boolean honorsAffinity,
      boolean honorsTaints) {
    /** The scheduler's default ones differ in that they score nodes which lack a label too. */
    public enum Strength {
      REQUIRED,
      PREFERRED,
      DEFAULT
    }

    static Spread of(JsonNode json, Map<String, String> labels) {
      Map<String, String> shared = new HashMap<>(labels);
      shared.keySet().retainAll(Pods.texts(json.path("matchLabelKeys")));
      return new Spread(
          json.path("whenUnsatisfiable").asText().equals("ScheduleAnyway")
              ? Strength.PREFERRED
              : Strength.REQUIRED,
          Selector.of(json.path("labelSelector")).and(Selector.ofLabels(shared)),
          json.path("topologyKey").asText(),
          json.path("maxSkew").asInt(1),
          json.path("minDomains").asInt(1),
          !json.path("nodeAffinityPolicy").asText().equals("Ignore"),
          json.path("nodeTaintsPolicy").asText().equals("Honor"));
    }

    public boolean required() {
      return strength == Strength.REQUIRED;
    }
  }

  /** What the pod itself says. {@link Surroundings#complete} adds the rest. */
  public static PeerRules of(JsonNode pod) {
    String namespace = Pods.namespace(pod);
    Map<String, String> labels = new HashMap<>(Pods.labels(pod));
    for (JsonNode owner : pod.at("/metadata/ownerReferences")) {
      String kind = owner.path("kind").asText();
      if (owner.path("controller").asBoolean() && SPREAD_OWNERS.contains(kind)) {
        labels.put(OWNER, (kind + "/" + owner.path("name").asText()).intern());
      }
    }
    JsonNode spec = pod.path("spec");
    JsonNode toward = spec.path("affinity").path("podAffinity");
    JsonNode away = spec.path("affinity").path("podAntiAffinity");
    return new PeerRules(
        namespace,
        Map.copyOf(labels),
        Stream.concat(
                spec.path("initContainers").valueStream().filter(Pods::isSidecar),
                spec.path("containers").valueStream())
            .flatMap(container -> container.path("ports").valueStream())
            .map(Port::of)
            .filter(port -> port.number > 0)
            .toList(),
        required(toward, namespace),
        required(away, namespace),
        Stream.concat(preferred(toward, namespace, 1), preferred(away, namespace, -1)).toList(),
        spec.path("topologySpreadConstraints")
            .valueStream()
            .map(each -> Spread.of(each, labels))
            .toList());
  }

  /** A required affinity also draws the pods that it matches, by the default weight of 1. */
  private static List<Term> required(JsonNode affinity, String namespace) {
    return affinity
        .path(NodeRules.REQUIRED)
        .valueStream()
        .map(term -> Term.of(term, namespace, 1))
        .toList();
  }

  private static Stream<Term> preferred(JsonNode affinity, String namespace, int sign) {
    return affinity
        .path(NodeRules.PREFERRED)
        .valueStream()
        .map(
            each ->
                Term.of(
                    each.path("podAffinityTerm"), namespace, sign * each.path("weight").asInt()));
  }

  public PeerRules withLabels(Map<String, String> others) {
    return new PeerRules(namespace, others, ports, affinity, antiAffinity, preferred, spreads);
  }

  public PeerRules withSpreads(List<Spread> others) {
    return new PeerRules(namespace, labels, ports, affinity, antiAffinity, preferred, others);
  }

  Stream<Term> terms() {
    return Stream.of(affinity, antiAffinity, preferred).flatMap(List::stream);
  }

  /** Those by which it picks other pods. */
  Stream<Selector> selectors() {
    return Stream.concat(
        terms().flatMap(term -> Stream.of(term.pods, term.namespaceLabels)),
        spreads.stream().map(Spread::pods));
  }

  /** The keys of the nodes' labels that it reads. */
  public Stream<String> topologyKeys() {
    return Stream.concat(terms().map(Term::topologyKey), spreads.stream().map(Spread::topologyKey));
  }
}
