package org.clustergym.internal.kubernetes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.clustergym.env.ClusterState;
import org.clustergym.internal.placement.Resource;
import org.clustergym.internal.trace.kubernetes.Pods;
import org.jspecify.annotations.Nullable;

/**
 * What each node has and holds, with the pods that were just placed and whose binding is yet to be
 * seen.
 */
final class LiveCluster implements Watches.Listener {
  /** A pod that has not been bound by then was sent elsewhere, or not at all. */
  private static final long ASSUMED_NANOS = TimeUnit.SECONDS.toNanos(30);

  private static final class Node {
    /** Null while only its pods have been seen. */
    @Nullable Map<String, BigDecimal> allocatable;

    final Map<String, BigDecimal> daemons = new HashMap<>();
    final Map<String, BigDecimal> others = new HashMap<>();

    /** Null once it has changed. */
    ClusterState.@Nullable Machine described;
  }

  private record Held(String node, Map<String, BigDecimal> request, boolean daemon) {}

  /** The nodes in order of name, as an import has them, and their resources. */
  record View(List<String> names, List<ClusterState.Machine> machines, List<Resource> resources) {}

  private final SortedMap<String, Node> nodes = new TreeMap<>();
  private final Map<String, Held> held = new HashMap<>();
  private final Map<String, Long> assumedSince = new LinkedHashMap<>();
  private final LongSupplier nanos;

  /** Null once a node has come, gone or changed its size. */
  private @Nullable View view;

  /** The nodes whose rows in the view are out of date. */
  private final Set<String> stale = new HashSet<>();

  LiveCluster(LongSupplier nanos) {
    this.nanos = nanos;
  }

  @Override
  public synchronized void changed(Watches.Change change, JsonNode object) {
    if (object.path("kind").asText().equals("Node")) {
      Node node = nodes.computeIfAbsent(Pods.name(object), unused -> new Node());
      Map<String, BigDecimal> before = node.allocatable;
      node.allocatable = change == Watches.Change.DELETED ? null : Pods.allocatable(object);
      // Most changes to a node are heartbeats.
      touch(Pods.name(object), node, !Objects.equals(before, node.allocatable));
    } else if (change == Watches.Change.DELETED || Pods.hasEnded(object)) {
      release(Pods.key(object));
    } else if (!Pods.nodeName(object).isEmpty()) {
      hold(object, Pods.nodeName(object));
    }
  }

  private void touch(String name, Node node, boolean resizes) {
    node.described = null;
    stale.add(name);
    view = resizes ? null : view;
    if (node.allocatable == null && node.daemons.isEmpty() && node.others.isEmpty()) {
      nodes.remove(name);
    }
  }

  private void hold(JsonNode pod, String node) {
    release(Pods.key(pod));
    Held now = new Held(node, Pods.request(pod), Pods.daemon(pod).isPresent());
    held.put(Pods.key(pod), now);
    count(now, BigDecimal.ONE);
  }

  private void release(String pod) {
    assumedSince.remove(pod);
    Held before = held.remove(pod);
    if (before != null) {
      count(before, BigDecimal.ONE.negate());
    }
  }

  private void count(Held pod, BigDecimal sign) {
    Node node = nodes.computeIfAbsent(pod.node, unused -> new Node());
    Map<String, BigDecimal> sums = pod.daemon ? node.daemons : node.others;
    pod.request.forEach((name, amount) -> sums.merge(name, amount.multiply(sign), BigDecimal::add));
    sums.values().removeIf(sum -> sum.signum() == 0);
    touch(pod.node, node, pod.daemon);
  }

  /** Counts a pod on a node until its binding is seen. */
  synchronized void assume(JsonNode pod, String node) {
    if (!held.containsKey(Pods.key(pod))) {
      hold(pod, node);
      assumedSince.put(Pods.key(pod), nanos.getAsLong());
    }
  }

  /**
   * The cluster as a pod finds it: without any earlier guess of its own place. The next call
   * changes the result.
   */
  synchronized View viewFor(JsonNode pod) {
    long now = nanos.getAsLong();
    if (assumedSince.containsKey(Pods.key(pod))) {
      release(Pods.key(pod));
    }
    assumedSince.entrySet().stream()
        .takeWhile(each -> now - each.getValue() > ASSUMED_NANOS)
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::release);
    View current = view == null ? whole() : view;
    for (String name : stale) {
      int row = Collections.binarySearch(current.names, name);
      if (row >= 0) {
        current.machines.set(row, described(name));
      }
    }
    stale.clear();
    view = current;
    return current;
  }

  private View whole() {
    List<String> names =
        nodes.entrySet().stream()
            .filter(node -> node.getValue().allocatable != null)
            .map(Map.Entry::getKey)
            .toList();
    List<ClusterState.Machine> machines =
        names.stream().map(this::described).collect(Collectors.toCollection(ArrayList::new));
    return new View(names, machines, resourcesOf(machines));
  }

  private ClusterState.Machine described(String name) {
    Node node = requireNonNull(nodes.get(name));
    if (node.described == null) {
      node.described = describe(node, requireNonNull(node.allocatable));
    }
    return node.described;
  }

  /** As in an import, DaemonSets are overhead. The other pods count as one task, which is quick. */
  private static ClusterState.Machine describe(Node node, Map<String, BigDecimal> allocatable) {
    Map<String, Double> capacity = new HashMap<>();
    allocatable.forEach(
        (name, amount) ->
            capacity.put(
                name,
                Math.max(
                    0,
                    amount
                        .subtract(node.daemons.getOrDefault(name, BigDecimal.ZERO))
                        .doubleValue())));
    capacity.keySet().removeIf(name -> !isCounted(name));
    Map<String, Double> used = plain(node.others);
    used.keySet().retainAll(capacity.keySet());
    return new ClusterState.Machine(
        capacity, node.others.isEmpty() ? List.of() : List.of(new ClusterState.Task(used, 0, 0)));
  }

  /**
   * The scheduler has already checked the others, of which a node may list many that no pod asks
   * for.
   */
  private static boolean isCounted(String resource) {
    return Pods.USUAL.contains(resource) || resource.endsWith("/gpu");
  }

  static Map<String, Double> plain(Map<String, BigDecimal> amounts) {
    Map<String, Double> plain = new HashMap<>();
    amounts.forEach((name, amount) -> plain.put(name, amount.doubleValue()));
    plain.keySet().removeIf(name -> !isCounted(name));
    return plain;
  }

  private static List<Resource> resourcesOf(List<ClusterState.Machine> machines) {
    SortedMap<String, Double> largest = new TreeMap<>();
    Pods.USUAL.forEach(name -> largest.put(name, 0.0));
    machines.forEach(
        machine ->
            machine.capacity().forEach((name, amount) -> largest.merge(name, amount, Math::max)));
    return largest.entrySet().stream()
        .map(
            each ->
                new Resource(
                    each.getKey(),
                    Math.max(
                        1,
                        Math.round(each.getValue() * Math.pow(10, Pods.decimals(each.getKey())))),
                    Pods.decimals(each.getKey())))
        .toList();
  }

  synchronized Map<String, Integer> counts() {
    return new TreeMap<>(
        Map.of(
            "nodes",
            (int) nodes.values().stream().filter(node -> node.allocatable != null).count(),
            "pods",
            held.size(),
            "assumed_pods",
            assumedSince.size()));
  }
}
