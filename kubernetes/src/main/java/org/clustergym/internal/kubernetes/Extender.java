package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.io.JsonObject;
import org.clustergym.internal.trace.kubernetes.Pods;

/**
 * The answers of a scheduler extender. Whenever it has no choice, and always in shadow mode, they
 * leave the scheduler's own decision as it was.
 */
final class Extender {
  private static final int TOP_SCORE = 10;
  private static final List<Double> BUCKETS_SECONDS =
      List.of(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 1.0, Double.POSITIVE_INFINITY);

  private final LiveCluster cluster;
  private final Chooser chooser;
  private final BooleanSupplier inSync;
  private final boolean enforces;
  private final Consumer<String> log;
  private final SortedMap<String, Long> outcomes =
      new TreeMap<>(Map.of("chosen", 0L, "not_in_sync", 0L, "no_choice", 0L));
  private final long[] buckets = new long[BUCKETS_SECONDS.size()];
  private double totalSeconds;

  /** The scheduler asks about one pod at a time: to filter, and then to prioritize. */
  private String filtered = "";

  private Optional<String> lastChoice = Optional.empty();

  Extender(
      LiveCluster cluster,
      Chooser chooser,
      BooleanSupplier inSync,
      boolean enforces,
      Consumer<String> log) {
    this.cluster = cluster;
    this.chooser = chooser;
    this.inSync = inSync;
    this.enforces = enforces;
    this.log = log;
  }

  /** A request's pod and its nodes, which come as names or whole. */
  record Request(JsonNode pod, List<String> names, JsonNode wholeNodes) {
    static Request of(JsonNode json) {
      JsonObject request = new JsonObject("the request", 1, json);
      JsonNode pod = request.field("Pod");
      JsonNode names = request.field("NodeNames");
      JsonNode whole = names.isArray() ? MissingNode.getInstance() : request.field("Nodes");
      if (!pod.isObject() || !(names.isArray() || whole.isObject())) {
        throw new InputException("a request needs a Pod, and NodeNames or Nodes");
      }
      return new Request(
          pod,
          (names.isArray()
                  ? names.valueStream().map(JsonNode::asText)
                  : whole.path("items").valueStream().map(Pods::name))
              .toList(),
          whole);
    }
  }

  /** Keeping one node is the only way to force it. */
  synchronized JsonNode filter(Request request) {
    filtered = Pods.key(request.pod);
    lastChoice = decide(request);
    int only = enforces ? lastChoice.map(request.names::indexOf).orElse(-1) : -1;
    ObjectNode reply = Json.object();
    if (request.wholeNodes.isMissingNode()) {
      (only < 0 ? request.names : List.of(request.names.get(only)))
          .forEach(reply.putArray("NodeNames")::add);
    } else {
      JsonNode items = request.wholeNodes.path("items");
      (only < 0 ? items.valueStream() : Stream.of(items.path(only)))
          .forEach(reply.putObject("Nodes").putArray("items")::add);
    }
    reply.putObject("FailedNodes");
    return reply;
  }

  synchronized JsonNode prioritize(Request request) {
    boolean decided =
        filtered.equals(Pods.key(request.pod))
            && lastChoice.map(request.names::contains).orElse(true);
    String best = (decided ? lastChoice : decide(request)).orElse("");
    filtered = "";
    ArrayNode reply = Json.MAPPER.createArrayNode();
    request.names.forEach(
        name ->
            reply
                .addObject()
                .put("Host", name)
                .put("Score", enforces && name.equals(best) ? TOP_SCORE : 0));
    return reply;
  }

  private Optional<String> decide(Request request) {
    long began = System.nanoTime();
    boolean synced = inSync.getAsBoolean();
    Optional<String> choice = Optional.empty();
    ObjectNode line =
        Json.object()
            .put("pod", Pods.name(request.pod))
            .put("mode", enforces ? "enforce" : "shadow");
    try {
      if (synced) {
        choice =
            chooser.choose(request.pod, new HashSet<>(request.names), cluster.viewFor(request.pod));
      }
      choice.filter(node -> enforces).ifPresent(node -> cluster.assume(request.pod, node));
    } catch (RuntimeException e) {
      // No fault of a policy or of our state may hold a pod back.
      line.put("error", e instanceof InputException ? e.getMessage() : e.toString());
    }
    String outcome = choice.isPresent() ? "chosen" : synced ? "no_choice" : "not_in_sync";
    outcomes.merge(outcome, 1L, Long::sum);
    double seconds = (double) (System.nanoTime() - began) / 1e9;
    totalSeconds += seconds;
    IntStream.range(0, buckets.length)
        .filter(i -> seconds <= BUCKETS_SECONDS.get(i))
        .forEach(i -> buckets[i]++);
    log.accept(Json.line(line.put("outcome", outcome).put("node", choice.orElse(null))));
    return choice;
  }

  boolean inSync() {
    return inSync.getAsBoolean();
  }

  /** In Prometheus' text format. */
  synchronized String metrics() {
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
    Map<String, Integer> gauges = cluster.counts();
    gauges.putAll(Map.of("in_sync", inSync() ? 1 : 0, "enforcing", enforces ? 1 : 0));
    gauges.forEach(
        (name, value) ->
            text.append("# TYPE clustergym_%s gauge\nclustergym_%1$s %d\n".formatted(name, value)));
    return text.toString();
  }
}
