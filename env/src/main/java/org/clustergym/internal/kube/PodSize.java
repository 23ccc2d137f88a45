package org.clustergym.internal.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.clustergym.internal.io.Quantities;

/**
 * What a pod takes of its node, by resource.
 *
 * @param assumed what the score for least allocated adds for containers that leave a request out
 */
public record PodSize(Map<String, BigDecimal> request, Map<String, BigDecimal> assumed) {
  public static final String CPU = "cpu";
  public static final String MEMORY = "memory";

  /** Each pod takes one of these, of which a node has its limit. */
  public static final String SLOTS = "pods";

  /** The resources that every cluster has. */
  public static final List<String> USUAL = List.of(CPU, MEMORY, SLOTS);

  private static final Map<String, BigDecimal> DEFAULT_REQUEST =
      Map.of(CPU, Quantities.amount("100m"), MEMORY, Quantities.amount("200Mi"));

  /** As its node has granted it. A resize that is pending does not count. */
  public static PodSize granted(JsonNode pod) {
    return of(pod, false);
  }

  /**
   * As the scheduler counts it: a pending resize holds the larger size, unless it is infeasible.
   */
  public static PodSize held(JsonNode pod) {
    return of(
        pod,
        Pods.conditions(pod, "PodResizePending")
            .noneMatch(condition -> condition.path("reason").asText().equals("Infeasible")));
  }

  private static PodSize of(JsonNode pod, boolean countsPending) {
    Map<String, JsonNode> statuses = new HashMap<>();
    for (String kind : List.of("containerStatuses", "initContainerStatuses")) {
      pod.path("status").path(kind).forEach(each -> statuses.put(each.path("name").asText(), each));
    }
    Function<JsonNode, Map<String, BigDecimal>> asked =
        container -> {
          // A limit stands in for a request that is not given.
          Map<String, BigDecimal> amounts = amounts(container.path("resources").path("limits"));
          amounts.putAll(amounts(container.path("resources").path("requests")));
          JsonNode status = statuses.get(container.path("name").asText());
          if (status != null) {
            Map<String, BigDecimal> granted = amounts(status.path("resources").path("requests"));
            raise(granted, amounts(status.path("allocatedResources")));
            granted.forEach(
                (name, amount) ->
                    amounts.merge(name, amount, countsPending ? BigDecimal::max : (old, it) -> it));
          }
          return amounts;
        };
    IdentityHashMap<JsonNode, Map<String, BigDecimal>> read = new IdentityHashMap<>();
    Map<String, BigDecimal> request = total(pod, each -> read.computeIfAbsent(each, asked));
    read.values().forEach(amounts -> DEFAULT_REQUEST.forEach(amounts::putIfAbsent));
    Map<String, BigDecimal> assumed = total(pod, each -> read.computeIfAbsent(each, asked));
    assumed.replaceAll(
        (name, amount) -> amount.subtract(request.getOrDefault(name, BigDecimal.ZERO)));
    return new PodSize(withoutZeros(request), withoutZeros(assumed));
  }

  /**
   * Containers and sidecars run together. Each other init container runs before them, beside the
   * sidecars that are listed ahead of it. The pod needs the most of these, and its overhead.
   */
  private static Map<String, BigDecimal> total(
      JsonNode pod, Function<JsonNode, Map<String, BigDecimal>> asked) {
    JsonNode spec = pod.path("spec");
    Map<String, BigDecimal> running = new HashMap<>();
    Map<String, BigDecimal> starting = new HashMap<>();
    for (JsonNode container : spec.path("initContainers")) {
      Map<String, BigDecimal> together =
          Pods.isSidecar(container) ? running : new HashMap<>(running);
      add(together, asked.apply(container));
      raise(starting, together);
    }
    spec.path("containers").forEach(container -> add(running, asked.apply(container)));
    raise(running, starting);
    amounts(spec.path("resources").path("limits")).forEach(running::putIfAbsent);
    running.putAll(amounts(spec.path("resources").path("requests")));
    add(running, amounts(spec.path("overhead")));
    running.put(SLOTS, BigDecimal.ONE);
    running.replaceAll((name, amount) -> amount.setScale(decimals(name), RoundingMode.UP));
    return running;
  }

  public static Map<String, BigDecimal> allocatable(JsonNode node) {
    JsonNode status = node.path("status");
    return Map.copyOf(
        amounts(status.path(status.path("allocatable").isEmpty() ? "capacity" : "allocatable")));
  }

  /** The scheduler counts CPUs in thousandths, and all else whole. */
  public static int decimals(String resource) {
    return resource.equals(CPU) ? 3 : 0;
  }

  private static void add(Map<String, BigDecimal> into, Map<String, BigDecimal> amounts) {
    amounts.forEach((name, amount) -> into.merge(name, amount, BigDecimal::add));
  }

  private static void raise(Map<String, BigDecimal> these, Map<String, BigDecimal> atLeast) {
    atLeast.forEach((name, amount) -> these.merge(name, amount, BigDecimal::max));
  }

  private static Map<String, BigDecimal> withoutZeros(Map<String, BigDecimal> amounts) {
    amounts.values().removeIf(amount -> amount.signum() <= 0);
    return Map.copyOf(amounts);
  }

  private static Map<String, BigDecimal> amounts(JsonNode quantities) {
    Map<String, BigDecimal> amounts = new HashMap<>();
    quantities.forEachEntry(
        (name, quantity) -> amounts.put(name, Quantities.amount(quantity.asText())));
    return amounts;
  }
}
