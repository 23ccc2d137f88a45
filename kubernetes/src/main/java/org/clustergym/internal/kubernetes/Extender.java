package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.io.JsonObject;
import org.clustergym.internal.kube.ObjectKind;
import org.clustergym.internal.kube.Pods;

/**
 * The answers of a scheduler extender. Whenever it has no choice, and always in shadow mode, they
 * leave the scheduler's own decision as it was.
 */
final class Extender implements Watches.Listener {
  private static final int TOP_SCORE = 10;

  private final LiveCluster cluster;
  private final Chooser chooser;
  private final boolean enforces;
  private final Decisions decisions;

  private volatile boolean inSync;

  /** The scheduler asks about one pod at a time: to filter, and then to prioritize. */
  private String filtered = "";

  private Optional<String> lastChoice = Optional.empty();

  Extender(LiveCluster cluster, Chooser chooser, boolean enforces, Consumer<String> log) {
    this.cluster = cluster;
    this.chooser = chooser;
    this.enforces = enforces;
    decisions = new Decisions(enforces, log);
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
    boolean synced = inSync();
    Optional<String> choice = Optional.empty();
    String error = "";
    try {
      if (synced) {
        choice = chooser.choose(request.pod, cluster.viewFor(request.pod, request.names));
      }
      choice.filter(node -> enforces).ifPresent(node -> cluster.assume(request.pod, node));
    } catch (RuntimeException e) {
      // No fault of a policy or of our state may hold a pod back.
      error = e instanceof InputException ? String.valueOf(e.getMessage()) : e.toString();
    }
    decisions.made(request.pod, choice, synced, error, (double) (System.nanoTime() - began) / 1e9);
    return choice;
  }

  @Override
  public void changed(Watches.Change change, ObjectKind kind, JsonNode object) {
    cluster.changed(change, kind, object);
    if (kind == ObjectKind.POD) {
      decisions.seen(change, object);
    }
  }

  @Override
  public void listed(ObjectKind kind, Set<String> keys) {
    cluster.listed(kind, keys);
    if (kind == ObjectKind.POD) {
      decisions.keepOnly(keys);
    }
  }

  /** Whether it knows the cluster as it is now. */
  boolean inSync() {
    return inSync;
  }

  @Override
  public void caughtUp() {
    inSync = true;
  }

  @Override
  public void lost(Instant since, String cause) {
    inSync = false;
  }

  /** In Prometheus' text format. */
  String metrics() {
    Map<String, Integer> gauges = cluster.counts();
    gauges.putAll(Map.of("in_sync", inSync() ? 1 : 0, "enforcing", enforces ? 1 : 0));
    return decisions.metrics(gauges);
  }
}
