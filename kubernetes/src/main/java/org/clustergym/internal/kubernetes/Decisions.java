package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.kube.Pods;

/** Logs and counts what the extender chose, and where the scheduler then bound each such pod. */
final class Decisions {
  private static final List<Double> BUCKETS_SECONDS =
      List.of(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 1.0, Double.POSITIVE_INFINITY);

  private final boolean enforces;
  private final Consumer<String> log;
  private final SortedMap<String, Long> outcomes =
      new TreeMap<>(Map.of("chosen", 0L, "not_in_sync", 0L, "no_choice", 0L));
  private final long[] buckets = new long[BUCKETS_SECONDS.size()];
  private double totalSeconds;
  private long agreements;
  private long disagreements;

  /** By pod whose binding is yet to be seen, the node that was chosen. */
  private final Map<String, String> unbound = new HashMap<>();

  Decisions(boolean enforces, Consumer<String> log) {
    this.enforces = enforces;
    this.log = log;
  }

  /** {@code error} is empty unless the policy failed. */
  synchronized void made(
      JsonNode pod, Optional<String> choice, boolean inSync, String error, double seconds) {
    String outcome = choice.isPresent() ? "chosen" : inSync ? "no_choice" : "not_in_sync";
    outcomes.merge(outcome, 1L, Long::sum);
    totalSeconds += seconds;
    for (int i = 0; i < buckets.length; i++) {
      buckets[i] += seconds <= BUCKETS_SECONDS.get(i) ? 1 : 0;
    }
    unbound.compute(Pods.key(pod), (key, earlier) -> choice.orElse(null));
    ObjectNode line = line(pod, outcome).put("node", choice.orElse(null));
    log.accept(Json.line(error.isEmpty() ? line : line.put("error", error)));
  }

  synchronized void seen(Watches.Change change, JsonNode pod) {
    String bound = Pods.nodeName(pod);
    if (bound.isEmpty() && change != Watches.Change.DELETED) {
      return;
    }
    String chosen = unbound.remove(Pods.key(pod));
    if (chosen != null && !bound.isEmpty()) {
      boolean agrees = chosen.equals(bound);
      agreements += agrees ? 1 : 0;
      disagreements += agrees ? 0 : 1;
      log.accept(
          Json.line(
              line(pod, "bound").put("node", chosen).put("bound_to", bound).put("agrees", agrees)));
    }
  }

  synchronized void keepOnly(Set<String> pods) {
    unbound.keySet().retainAll(pods);
  }

  private ObjectNode line(JsonNode pod, String outcome) {
    return Json.object()
        .put("time", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString())
        .put("pod", Pods.name(pod))
        .put("mode", enforces ? "enforce" : "shadow")
        .put("outcome", outcome);
  }

  /** In Prometheus' text format. */
  synchronized String metrics(Map<String, Integer> gauges) {
    StringBuilder text = new StringBuilder("# TYPE clustergym_decisions_total counter\n");
    outcomes.forEach(
        (outcome, count) ->
            text.append(
                "clustergym_decisions_total{outcome=\"%s\"} %d\n".formatted(outcome, count)));
    text.append("# TYPE clustergym_decision_seconds histogram\n");
    for (int i = 0; i < buckets.length; i++) {
      text.append(
          "clustergym_decision_seconds_bucket{le=\"%s\"} %d\n"
              .formatted(
                  BUCKETS_SECONDS.get(i).isInfinite() ? "+Inf" : BUCKETS_SECONDS.get(i),
                  buckets[i]));
    }
    text.append(
        "clustergym_decision_seconds_sum %s\nclustergym_decision_seconds_count %d\n"
            .formatted(totalSeconds, buckets[buckets.length - 1]));
    text.append(single("agreements_total", "counter", agreements));
    text.append(single("disagreements_total", "counter", disagreements));
    gauges.forEach((name, value) -> text.append(single(name, "gauge", value)));
    return text.toString();
  }

  private static String single(String name, String type, long value) {
    return "# TYPE clustergym_%1$s %2$s\nclustergym_%1$s %3$d\n".formatted(name, type, value);
  }
}
