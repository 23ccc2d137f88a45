package org.clustergym.internal.trace.kubernetes;

import static org.clustergym.internal.trace.kubernetes.KubernetesLog.NONE;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.kube.NodeRules;
import org.clustergym.internal.kube.PeerRules;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.Table;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;

/** A cluster's nodes and pods, from what {@code kubectl} prints or from {@code record}. */
public final class KubernetesFormat implements TraceFormat {
  /** Begins the name under which the pods with an ignored rule are counted. */
  public static final String IGNORED = "ignored_";

  /** The names under which the gaps of a recording are counted. */
  public static final String GAPS = "gap_in_recording";

  public static final String GAP_SECONDS = "seconds_not_recorded";

  @Override
  public String name() {
    return "kubernetes";
  }

  @Override
  public List<String> flags() {
    return ImportOptions.NAME_FLAGS;
  }

  @Override
  public void read(Path path, TraceSink sink) {
    Sightings seen = new Sightings(sink);
    new ObjectFiles(sink, seen).readAll(path);
    long endMicros = seen.finish();
    if (seen.nodes.isEmpty()) {
      throw new InputException(
          path + " has no nodes. Give what this prints: kubectl get nodes,pods -A -o json");
    }
    List<PodLife> pods = new ArrayList<>(seen.pods.values());
    pods.sort(
        Comparator.comparingLong(PodLife::arrivalMicros)
            .thenComparing(pod -> pod.name)
            .thenComparing(pod -> pod.key));
    List<PodLife> tasks = sortOut(pods, seen, sink);
    if (tasks.isEmpty()) {
      throw new InputException(
          path
              + " has no pod that waits for a node or was placed on one, besides those of DaemonSets. Record the cluster for longer");
    }
    Unmodelled.settle(tasks, seen.surroundings, sink);
    seen.nodes.values().stream().filter(node -> !node.isStandIn()).forEach(NodeLife::settle);
    settleEnds(pods, new HashSet<>(tasks), seen, endMicros, sink);
    seen.nodes.values().forEach(NodeLife::addEvidence);
    tieToVolumes(tasks, seen);
    Map<PeerRules, PeerRules> completed = new HashMap<>();
    pods.forEach(
        pod ->
            pod.peerRules = completed.computeIfAbsent(pod.peerRules, seen.surroundings::complete));
    new LogStorer(path, List.copyOf(seen.nodes.values()), tasks, sink).store(endMicros);
  }

  /** Gives each node its pods, and returns the pods that are tasks. */
  private static List<PodLife> sortOut(List<PodLife> pods, Sightings seen, TraceSink sink) {
    List<PodLife> tasks = new ArrayList<>();
    for (PodLife pod : pods) {
      if (!pod.daemon.isEmpty()) {
        sink.skipped("overhead_of_its_node");
        NodeLife node = seen.nodes.get(pod.node);
        if (node != null && !node.isStandIn()) {
          node.daemons.add(pod);
        }
      } else if (pod.pending() && (pod.gated || pod.createdMicros == NONE)) {
        sink.skipped("never_started");
      } else if (pod.createdMicros == NONE) {
        throw new InputException(
            "%s: %s: it has no creationTimestamp. Give pods as the cluster lists them"
                .formatted(pod.place, pod.name));
      } else {
        tasks.add(pod);
        if (!pod.pending()) {
          NodeLife node = seen.nodes.computeIfAbsent(pod.node, NodeLife::new);
          node.pods.add(pod);
          if (node.isStandIn()) {
            sink.irregular("its_node_is_not_listed");
          }
        }
      }
    }
    return tasks;
  }

  /** Goes from the last pod to the first, to know when each one's name was taken by another. */
  private static void settleEnds(
      List<PodLife> pods, Set<PodLife> tasks, Sightings seen, long endMicros, TraceSink sink) {
    Map<String, Long> nameTaken = new HashMap<>();
    for (int i = pods.size() - 1; i >= 0; i--) {
      PodLife pod = pods.get(i);
      NodeLife node = seen.nodes.get(pod.node);
      String rule =
          pod.settle(
              endMicros,
              nameTaken.getOrDefault(pod.name, Table.NEVER),
              node == null ? Table.NEVER : node.leftAfter(pod.boundMicros()));
      nameTaken.put(pod.name, pod.createdMicros);
      if (!rule.isEmpty() && tasks.contains(pod)) {
        sink.irregular(rule);
      }
    }
  }

  /**
   * A volume that the log lacks is taken to be in the zone where its pods ran. If they ran in
   * several, it is tied to none.
   */
  private static void tieToVolumes(List<PodLife> tasks, Sightings seen) {
    Map<String, Set<String>> zonesByClaim = new HashMap<>();
    for (PodLife pod : tasks) {
      NodeLife node = seen.nodes.get(pod.node);
      String zone =
          node == null ? null : node.states.lastEntry().getValue().node().labels().get(Node.ZONE);
      if (zone != null) {
        claims(pod)
            .forEach(
                claim -> zonesByClaim.computeIfAbsent(claim, unused -> new HashSet<>()).add(zone));
      }
    }
    for (PodLife pod : tasks) {
      if (!pod.claims.isEmpty()) {
        pod.nodeRules =
            pod.nodeRules.withVolumes(
                claims(pod)
                    .flatMap(
                        claim ->
                            seen
                                .surroundings
                                .volumeOf(claim)
                                .orElseGet(() -> inZone(zonesByClaim.getOrDefault(claim, Set.of())))
                                .stream())
                    .distinct()
                    .toList());
      }
    }
  }

  private static List<NodeRules.AnyOf> inZone(Set<String> zones) {
    return zones.size() == 1
        ? List.of(NodeRules.AnyOf.labelled(Map.of(Node.ZONE, zones.iterator().next())))
        : List.of();
  }

  /** A volume with no named claim is the pod's own. */
  private static Stream<String> claims(PodLife pod) {
    return pod.claims.stream()
        .map(claim -> claim.isEmpty() ? "pod " + pod.key : pod.peerRules.namespace() + "/" + claim);
  }
}
