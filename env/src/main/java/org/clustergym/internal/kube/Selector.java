package org.clustergym.internal.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.internal.util.Names;
import org.jspecify.annotations.Nullable;

/** Tests of labels, all of which must hold. With none, it matches everything. */
public record Selector(List<Requirement> requirements) {
  static final String IN = "In";
  static final String NOT_IN = "NotIn";
  static final String ABSENT = "DoesNotExist";
  static final Selector ANYTHING = new Selector(List.of());
  static final Selector NOTHING = new Selector(List.of(new Requirement("", IN, List.of())));

  /** A test of one label. */
  public record Requirement(String key, String operator, List<String> values) {
    private static final List<String> OPERATORS = List.of(IN, NOT_IN, "Exists", ABSENT, "Gt", "Lt");

    public Requirement {
      if (!OPERATORS.contains(operator)) {
        throw Names.unknown("operator of a selector", operator, OPERATORS);
      }
    }

    boolean holdsFor(@Nullable String label) {
      if (label == null) {
        return operator.equals(NOT_IN) || operator.equals(ABSENT);
      }
      return switch (operator) {
        case IN -> values.contains(label);
        case NOT_IN -> !values.contains(label);
        case ABSENT -> false;
        case "Gt", "Lt" ->
            label.matches("-?\\d{1,18}")
                && values.size() == 1
                && Long.signum(
                        Long.compare(Long.parseLong(label), NumberUtils.toLong(values.get(0))))
                    == (operator.equals("Gt") ? 1 : -1);
        default -> true;
      };
    }
  }

  /** From a {@code LabelSelector}. One that is absent matches nothing. */
  static Selector of(JsonNode selector) {
    return selector.isObject()
        ? ofLabels(Pods.strings(selector.path("matchLabels")))
            .and(ofExpressions(selector.path("matchExpressions")))
        : NOTHING;
  }

  static Selector ofLabels(Map<String, String> labels) {
    return new Selector(
        labels.entrySet().stream()
            .sorted(Map.Entry.comparingByKey())
            .map(label -> new Requirement(label.getKey(), IN, List.of(label.getValue())))
            .toList());
  }

  static Selector ofExpressions(JsonNode expressions) {
    return new Selector(
        expressions
            .valueStream()
            .map(
                each ->
                    new Requirement(
                        each.path("key").asText(),
                        each.path("operator").asText(),
                        Pods.texts(each.path("values"))))
            .toList());
  }

  Selector and(Selector other) {
    return new Selector(Stream.concat(requirements.stream(), other.requirements.stream()).toList());
  }

  /** The same tests, of labels whose keys have a prefix. */
  Selector under(String prefix) {
    return new Selector(
        requirements.stream()
            .map(each -> new Requirement(prefix + each.key, each.operator, each.values))
            .toList());
  }

  boolean matches(Map<String, String> labels) {
    for (Requirement each : requirements) {
      if (!each.holdsFor(labels.get(each.key))) {
        return false;
      }
    }
    return true;
  }

  /** A test that lists the values of which every match has one. */
  Optional<Requirement> listing() {
    return requirements.stream().filter(each -> each.operator.equals(IN)).findFirst();
  }
}
