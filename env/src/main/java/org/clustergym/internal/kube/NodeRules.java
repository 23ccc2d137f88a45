package org.clustergym.internal.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a pod asks of a node's own labels and taints.
 *
 * @param required its node selector and its required node affinity
 * @param volumes where each of its volumes can be reached
 */
public record NodeRules(
    List<AnyOf> required,
    List<AnyOf> volumes,
    List<Preference> preferred,
    List<Toleration> tolerations) {
  static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
  static final String PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";
  private static final String NAME_FIELD = "metadata.name";

  /** Tests of a node's labels and of its name. */
  public record Term(Selector labels, Selector fields) {
    Term(Selector labels) {
      this(labels, Selector.ANYTHING);
    }

    /** An empty term matches no node. */
    static Term of(JsonNode term) {
      return term.path("matchExpressions").isEmpty() && term.path("matchFields").isEmpty()
          ? new Term(Selector.NOTHING)
          : new Term(
              Selector.ofExpressions(term.path("matchExpressions")),
              Selector.ofExpressions(term.path("matchFields")));
    }

    boolean matches(Node node) {
      return labels.matches(node.labels())
          && (fields.requirements().isEmpty() || fields.matches(Map.of(NAME_FIELD, node.name())));
    }
  }

  /** The nodes that match any of some terms. */
  public record AnyOf(List<Term> terms) implements NodeTable.Test {
    static AnyOf of(JsonNode nodeSelector) {
      return new AnyOf(nodeSelector.path("nodeSelectorTerms").valueStream().map(Term::of).toList());
    }

    public static AnyOf labelled(Map<String, String> labels) {
      return new AnyOf(List.of(new Term(Selector.ofLabels(labels))));
    }

    @Override
    public boolean passes(Node node) {
      for (Term term : terms) {
        if (term.matches(node)) {
          return true;
        }
      }
      return false;
    }
  }

  /** A preferred node affinity. */
  public record Preference(int weight, AnyOf nodes) {}

  /** An empty key or effect stands for any. */
  public record Toleration(String key, boolean anyValue, String value, String effect) {
    static Toleration of(JsonNode json) {
      Node.Taint named = Node.Taint.of(json);
      return new Toleration(
          named.key(),
          json.path("operator").asText().equals("Exists"),
          named.value(),
          named.effect());
    }

    boolean covers(Node.Taint taint) {
      return (effect.isEmpty() || effect.equals(taint.effect()))
          && (key.isEmpty() || key.equals(taint.key()))
          && (anyValue || value.equals(taint.value()));
    }
  }

  /** The nodes that have no taint which keeps a pod with these tolerations off. */
  record Tolerated(List<Toleration> tolerations) implements NodeTable.Test {
    @Override
    public boolean passes(Node node) {
      return node.taints().stream().allMatch(taint -> !taint.forbids() || covers(taint));
    }

    boolean covers(Node.Taint taint) {
      return tolerations.stream().anyMatch(each -> each.covers(taint));
    }
  }

  /** Without its volumes, of which a pod names only the claims. */
  public static NodeRules of(JsonNode pod) {
    JsonNode spec = pod.path("spec");
    JsonNode affinity = spec.path("affinity").path("nodeAffinity");
    List<AnyOf> required = new ArrayList<>();
    if (!spec.path("nodeSelector").isEmpty()) {
      required.add(AnyOf.labelled(Pods.strings(spec.path("nodeSelector"))));
    }
    if (affinity.path(REQUIRED).isObject()) {
      required.add(AnyOf.of(affinity.path(REQUIRED)));
    }
    return new NodeRules(
        List.copyOf(required),
        List.of(),
        affinity
            .path(PREFERRED)
            .valueStream()
            .map(
                each ->
                    new Preference(
                        each.path("weight").asInt(),
                        new AnyOf(List.of(Term.of(each.path("preference"))))))
            .toList(),
        spec.path("tolerations").valueStream().map(Toleration::of).toList());
  }

  public NodeRules withVolumes(List<AnyOf> reach) {
    return new NodeRules(required, reach, preferred, tolerations);
  }

  public boolean tolerates(Node.Taint taint) {
    return new Tolerated(tolerations).covers(taint);
  }

  /** The labels that any node which it may use must have. */
  public Stream<Map.Entry<String, String>> impliedLabels() {
    return required.stream()
        .filter(any -> any.terms.size() == 1)
        .flatMap(any -> any.terms.get(0).labels.requirements().stream())
        .filter(test -> test.operator().equals(Selector.IN) && test.values().size() == 1)
        .map(test -> Map.entry(test.key(), test.values().get(0)));
  }

  /** Whether it may only use some hosts that it names, or that a volume of its does. */
  public boolean namesHosts() {
    return Stream.concat(required.stream(), volumes.stream())
        .flatMap(any -> any.terms.stream())
        .flatMap(term -> term.labels.and(term.fields).requirements().stream())
        .anyMatch(
            test ->
                test.operator().equals(Selector.IN)
                    && (test.key().equals(Node.HOST) || test.key().equals(NAME_FIELD)));
  }

  /** The keys of the labels that it reads. */
  public Stream<String> labelKeys() {
    return Stream.of(required.stream(), volumes.stream(), preferred.stream().map(Preference::nodes))
        .flatMap(each -> each)
        .flatMap(any -> any.terms.stream())
        .flatMap(term -> term.labels.requirements().stream())
        .map(Selector.Requirement::key);
  }
}
