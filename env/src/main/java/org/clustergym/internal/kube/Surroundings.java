package org.clustergym.internal.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.clustergym.internal.kube.PeerRules.Spread;
import org.clustergym.internal.kube.Selector.Requirement;

/** The services, namespaces and volumes of a cluster, as far as the pods' rules depend on them. */
public final class Surroundings {
  private static final String NAME_LABEL = PeerRules.OF_NAMESPACE + "kubernetes.io/metadata.name";
  private static final String OLD_PREFIX = "failure-domain.beta.kubernetes.io/";
  private static final String PREFIX = "topology.kubernetes.io/";
  private static final List<String> ZONE_LABELS =
      List.of(OLD_PREFIX + "zone", OLD_PREFIX + "region", Node.ZONE, PREFIX + "region");

  /** By namespace and name. */
  private final Map<String, Map<String, Selector>> services = new HashMap<>();

  private final Map<String, Map<String, String>> namespaces = new HashMap<>();
  private final Map<String, List<NodeRules.AnyOf>> volumesByClaim = new HashMap<>();

  /** Takes a new or changed object of one of the three kinds. */
  public void add(ObjectKind kind, JsonNode object) {
    switch (kind) {
      case SERVICE ->
          services
              .computeIfAbsent(Pods.namespace(object), unused -> new HashMap<>())
              .put(Pods.name(object), Selector.ofLabels(Pods.strings(object.at("/spec/selector"))));
      case NAMESPACE -> namespaces.put(Pods.name(object), Pods.labels(object));
      case VOLUME -> {
        JsonNode claim = object.at("/spec/claimRef");
        volumesByClaim.put(
            claim.path("namespace").asText() + "/" + claim.path("name").asText(), reach(object));
      }
      default -> throw new IllegalArgumentException(kind.toString());
    }
  }

  /** Forgets the services whose names fail a test. */
  public void keepServices(Predicate<String> name) {
    services.values().forEach(each -> each.keySet().removeIf(name.negate()));
  }

  private static List<NodeRules.AnyOf> reach(JsonNode volume) {
    List<NodeRules.AnyOf> reach = new ArrayList<>();
    JsonNode affinity = volume.at("/spec/nodeAffinity/required");
    if (affinity.isObject()) {
      reach.add(NodeRules.AnyOf.of(affinity));
    }
    Map<String, String> labels = Pods.labels(volume);
    for (String key : ZONE_LABELS) {
      if (labels.containsKey(key)) {
        reach.add(zoned(key, List.of(labels.get(key).split("__", -1))));
      }
    }
    return reach;
  }

  /** A volume's zone holds under the label's old name or its new, and not for nodes in no zone. */
  private static NodeRules.AnyOf zoned(String key, List<String> zones) {
    return new NodeRules.AnyOf(
        Stream.of(
                List.of(new Requirement(key, Selector.IN, zones)),
                List.of(
                    absent(key),
                    new Requirement(key.replace(OLD_PREFIX, PREFIX), Selector.IN, zones)),
                ZONE_LABELS.stream().map(Surroundings::absent).toList())
            .map(tests -> new NodeRules.Term(new Selector(tests)))
            .toList());
  }

  private static Requirement absent(String key) {
    return new Requirement(key, Selector.ABSENT, List.of());
  }

  /** Where the volume of a claim, named NAMESPACE/NAME, can be reached. Empty if it is unknown. */
  public Optional<List<NodeRules.AnyOf>> volumeOf(String claim) {
    return Optional.ofNullable(volumesByClaim.get(claim));
  }

  /** Whether a term picks namespaces by labels, of which nothing is known. */
  public boolean lacksNamespacesFor(PeerRules.Term term) {
    return namespaces.isEmpty()
        && term.namespaceLabels().requirements().stream()
            .map(Requirement::key)
            .anyMatch(key -> key.startsWith(PeerRules.OF_NAMESPACE) && !key.equals(NAME_LABEL));
  }

  /** Adds the labels of a pod's namespace. */
  public PeerRules labelled(PeerRules pod) {
    Map<String, String> labels = new HashMap<>(pod.labels());
    namespaces
        .getOrDefault(pod.namespace(), Map.of())
        .forEach((key, value) -> labels.put((PeerRules.OF_NAMESPACE + key).intern(), value));
    labels.put(NAME_LABEL, pod.namespace());
    return pod.withLabels(Map.copyOf(labels));
  }

  /**
   * As {@link #labelled}. A pod with no spread constraint also gets the scheduler's default ones,
   * among the pods that have its owner and its services.
   */
  public PeerRules complete(PeerRules pod) {
    PeerRules labelled = labelled(pod);
    Map<String, String> labels = pod.labels();
    if (!pod.spreads().isEmpty()) {
      return labelled;
    }
    String owner = labels.get(PeerRules.OWNER);
    Selector replicas =
        services.getOrDefault(pod.namespace(), Map.of()).entrySet().stream()
            .filter(service -> service.getValue().matches(labels))
            .sorted(Map.Entry.comparingByKey())
            .map(Map.Entry::getValue)
            .reduce(
                Selector.ofLabels(owner == null ? Map.of() : Map.of(PeerRules.OWNER, owner)),
                Selector::and);
    return replicas.requirements().isEmpty()
        ? labelled
        : labelled.withSpreads(
            List.of(
                new Spread(Spread.Strength.DEFAULT, replicas, Node.HOST, 3, 1, true, false),
                new Spread(Spread.Strength.DEFAULT, replicas, Node.ZONE, 5, 1, true, false)));
  }
}
