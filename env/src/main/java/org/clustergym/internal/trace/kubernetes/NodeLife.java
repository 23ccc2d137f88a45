package org.clustergym.internal.trace.kubernetes;

import static org.clustergym.internal.trace.kubernetes.KubernetesLog.NONE;
import static org.clustergym.internal.trace.kubernetes.Sightings.moment;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.kube.PodSize;
import org.clustergym.internal.trace.Table;

/** What the versions of one node show, and what the pods that ran on it prove. */
final class NodeLife {
  /** The node from some time on. */
  record State(boolean present, Node node, Map<String, BigDecimal> allocatable) {
    State absent() {
      return new State(false, node, Map.of());
    }
  }

  /** {@code taintTimes} has the taints that say when they were added. */
  private record Sighting(
      long seenMicros,
      long version,
      long createdMicros,
      State state,
      Map<Node.Taint, Long> taintTimes) {}

  final String name;

  /** The pods that were bound to it, and are tasks. */
  final List<PodLife> pods = new ArrayList<>();

  final List<PodLife> daemons = new ArrayList<>();

  /** By the time from which each holds. {@link #settle} fills it, from time 0 on. */
  final NavigableMap<Long, State> states = new TreeMap<>();

  private final List<Sighting> sightings = new ArrayList<>();

  NodeLife(String name) {
    this.name = name;
  }

  /** Whether only pods name it. */
  boolean isStandIn() {
    return sightings.isEmpty();
  }

  /**
   * Takes a version of the node, and returns the latest moment that it shows.
   *
   * @param seenMicros NONE in a dump
   * @param late whether a recording had begun before this
   */
  long see(JsonNode json, long seenMicros, boolean late, Shared shared) {
    long created = moment(json.at("/metadata/creationTimestamp"));
    long latest = created;
    for (JsonNode condition : json.at("/status/conditions")) {
      latest = Math.max(latest, moment(condition.path("lastHeartbeatTime")));
      latest = Math.max(latest, moment(condition.path("lastTransitionTime")));
    }
    Map<Node.Taint, Long> taintTimes = new HashMap<>();
    for (JsonNode taint : json.at("/spec/taints")) {
      long added = moment(taint.path("timeAdded"));
      if (added != NONE) {
        taintTimes.put(Node.Taint.of(taint), added);
        latest = Math.max(latest, added);
      }
    }
    State state = new State(true, Node.of(json), shared.of(PodSize.allocatable(json)));
    // Most changes to a node are heartbeats.
    if (isStandIn() || !last().state.equals(state)) {
      sightings.add(
          new Sighting(
              seenMicros == NONE ? latest : seenMicros,
              json.at("/metadata/resourceVersion").asLong(),
              created == NONE && late ? seenMicros : created,
              state,
              Map.copyOf(taintTimes)));
    }
    return latest;
  }

  private Sighting last() {
    return sightings.get(sightings.size() - 1);
  }

  /** Notes that it has left the cluster, and says whether that is news. */
  boolean leave(long micros) {
    return last().state.present
        && last().seenMicros <= micros
        && sightings.add(
            new Sighting(micros, Long.MAX_VALUE, NONE, last().state.absent(), Map.of()));
  }

  /** Works out the {@link #states} of a node that the log lists. Call once it has its pods. */
  void settle() {
    sightings.sort(
        Comparator.comparingLong(Sighting::seenMicros).thenComparingLong(Sighting::version));
    states.put(0L, sightings.get(0).state.absent());
    for (Sighting each : sightings) {
      if (each.state.present && !states.lastEntry().getValue().present) {
        join(each, states.lastKey());
      } else {
        states.put(Math.max(each.seenMicros, states.lastKey()), each.state);
      }
    }
  }

  /** A first sighting also tells of the time before it, back to the node's creation. */
  private void join(Sighting first, long absentSince) {
    long joined =
        pods.stream()
            .mapToLong(PodLife::boundMicros)
            .filter(bound -> bound >= absentSince)
            .reduce(Math.max(absentSince, first.createdMicros), Math::min);
    long nextSeen =
        sightings.stream()
            .mapToLong(Sighting::seenMicros)
            .filter(seen -> seen > first.seenMicros)
            .min()
            .orElse(Table.NEVER);
    Node node = first.state.node;
    Map<Node.Taint, Long> since = new HashMap<>();
    for (Node.Taint taint : node.taints()) {
      Long given = first.taintTimes.get(taint);
      since.put(
          taint, Math.max(joined, given == null ? provedAbsentUntil(taint, nextSeen) : given));
    }
    TreeSet<Long> steps = new TreeSet<>(since.values());
    steps.add(joined);
    for (long from : steps) {
      List<Node.Taint> taints =
          node.taints().stream().filter(each -> since.getOrDefault(each, 0L) <= from).toList();
      states.put(from, new State(true, node.withTaints(taints), first.state.allocatable));
    }
  }

  /**
   * A taint with no time came after the last pod that does not tolerate it. A node's role is as old
   * as the node, so such a pod went past the scheduler.
   */
  private long provedAbsentUntil(Node.Taint taint, long beforeMicros) {
    return !taint.forbids() || taint.key().startsWith("node-role.kubernetes.io/")
        ? NONE
        : pods.stream()
            .filter(pod -> !pod.nodeRules.tolerates(taint))
            // Times are whole seconds, so this is when the second of its binding ends.
            .mapToLong(pod -> pod.boundMicros() + Table.MICROS_PER_SECOND)
            .filter(micros -> micros < beforeMicros)
            .max()
            .orElse(NONE);
  }

  /** When it first left the cluster after a time; NEVER if it did not. */
  long leftAfter(long micros) {
    return states.tailMap(Math.max(0, micros), false).entrySet().stream()
        .filter(state -> !state.getValue().present)
        .mapToLong(Map.Entry::getKey)
        .findFirst()
        .orElse(Table.NEVER);
  }

  /**
   * Adds what the pods prove, once their ends are known. A stand-in is there while they are, and
   * has the labels that they select. A node that lists none of a resource which they held has as
   * much as they held at once.
   */
  void addEvidence() {
    if (isStandIn()) {
      Map<String, String> labels = new HashMap<>();
      pods.stream()
          .flatMap(pod -> pod.nodeRules.impliedLabels())
          .forEach(label -> labels.putIfAbsent(label.getKey(), label.getValue()));
      State there = new State(true, new Node(name, labels, List.of()), Map.of());
      states.put(0L, there.absent());
      states.put(pods.stream().mapToLong(PodLife::boundMicros).min().orElseThrow(), there);
      states.put(
          pods.stream().mapToLong(pod -> pod.endMicros).max().orElseThrow()
              + Table.MICROS_PER_SECOND,
          there.absent());
    }
    for (PodLife pod : pods) {
      Map.Entry<Long, State> then = states.floorEntry(pod.boundMicros());
      if (then != null && then.getValue().present) {
        Map<String, BigDecimal> has = new HashMap<>(then.getValue().allocatable);
        has.values().removeIf(amount -> amount.signum() == 0);
        if (!has.keySet().containsAll(pod.size.request().keySet())) {
          pod.size
              .request()
              .keySet()
              .forEach(resource -> has.computeIfAbsent(resource, this::peak));
          states.put(then.getKey(), new State(true, then.getValue().node, has));
        }
      }
    }
  }

  private BigDecimal peak(String resource) {
    NavigableMap<Long, BigDecimal> changes = new TreeMap<>();
    for (List<PodLife> some : List.of(pods, daemons)) {
      for (PodLife pod : some) {
        BigDecimal amount = pod.size.request().getOrDefault(resource, BigDecimal.ZERO);
        changes.merge(
            pod.inFirstLook && !pod.daemon.isEmpty() ? 0 : pod.boundMicros(),
            amount,
            BigDecimal::add);
        changes.merge(
            Math.max(pod.endMicros, pod.boundMicros() + 1), amount.negate(), BigDecimal::add);
      }
    }
    BigDecimal held = BigDecimal.ZERO;
    BigDecimal most = held;
    for (BigDecimal change : changes.values()) {
      held = held.add(change);
      most = most.max(held);
    }
    return most;
  }
}
