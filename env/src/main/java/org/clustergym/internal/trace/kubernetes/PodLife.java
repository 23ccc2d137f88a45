package org.clustergym.internal.trace.kubernetes;

import static org.clustergym.internal.trace.kubernetes.KubernetesLog.NONE;
import static org.clustergym.internal.trace.kubernetes.Sightings.moment;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.clustergym.internal.kube.LabelsInUse;
import org.clustergym.internal.kube.NodeRules;
import org.clustergym.internal.kube.PeerRules;
import org.clustergym.internal.kube.PodSize;
import org.clustergym.internal.kube.Pods;

/** What the versions of one pod show. A time that they do not show is NONE. */
final class PodLife {
  /** A size that its node granted while it ran. */
  record Grant(long micros, PodSize size) {}

  final String name;
  final String key;
  final ObjectFiles.Place place;
  final long createdMicros;
  final long priority;
  final String job;

  /** As {@link Pods#daemon}, or empty. */
  final String daemon;

  final boolean claimsDevices;

  /** Whether it was running when the log first looked at the cluster. */
  final boolean inFirstLook;

  /** These four are as the scheduler met them. */
  NodeRules nodeRules;

  PeerRules peerRules;
  List<String> claims;
  PodSize size;

  List<Grant> grants = List.of();
  String node = "";
  boolean gated;

  /** Release 0.2.0 recorded no pod's labels. */
  boolean labelsKnown;

  /** When it stopped holding its node or waiting for one. {@link #settle} sets these two. */
  long endMicros;

  /** Whether that end is only where the log, or its node, ends. */
  boolean cut;

  private long version;
  private long ungatedMicros = NONE;
  private long scheduledMicros = NONE;
  private boolean ended;
  private long finishedMicros = NONE;
  private long noticedEndMicros = NONE;

  /** The last time that its status gives. */
  private long lastSignMicros = NONE;

  /** {@code recordedFromMicros} is NONE until a recording has begun. */
  PodLife(JsonNode pod, ObjectFiles.Place place, long recordedFromMicros, Shared shared) {
    this.place = place;
    name = Pods.name(pod);
    key = Pods.key(pod);
    createdMicros = moment(pod.at("/metadata/creationTimestamp"));
    priority = pod.at("/spec/priority").asLong();
    job = shared.of(pod.at("/metadata/ownerReferences/0/uid").asText(""));
    daemon = shared.of(Pods.daemon(pod).orElse(""));
    claimsDevices = !pod.at("/spec/resourceClaims").isEmpty();
    inFirstLook =
        !Pods.hasEnded(pod) && (recordedFromMicros == NONE || createdMicros <= recordedFromMicros);
    readAsks(pod, shared);
  }

  private void readAsks(JsonNode pod, Shared shared) {
    nodeRules = shared.of(NodeRules.of(pod));
    peerRules = shared.of(PeerRules.of(pod));
    claims = shared.of(Pods.claims(pod));
    size = shared.of(PodSize.granted(pod));
  }

  /**
   * Takes a version of the pod, and returns the latest moment that it shows.
   *
   * @param seenMicros NONE in a dump
   */
  long see(JsonNode pod, long seenMicros, Shared shared) {
    long seenVersion = pod.at("/metadata/resourceVersion").asLong();
    if (seenVersion != 0 && seenVersion < version) {
      return NONE;
    }
    boolean first = version == 0;
    version = Math.max(1, seenVersion);
    JsonNode status = pod.path("status");
    long[] finishes =
        status.path("containerStatuses").valueStream().mapToLong(PodLife::finish).toArray();
    lastSignMicros =
        Stream.of(
                LongStream.of(finishes),
                status.path("initContainerStatuses").valueStream().mapToLong(PodLife::finish),
                status.path("conditions").valueStream().mapToLong(PodLife::transition))
            .flatMapToLong(times -> times)
            .reduce(Math.max(createdMicros, moment(status.path("startTime"))), Math::max);
    ended = Pods.hasEnded(pod);
    if (ended && LongStream.of(finishes).min().orElse(NONE) > 0) {
      finishedMicros = LongStream.of(finishes).max().orElseThrow();
    }
    // Only that recorder drops the names of containers too.
    labelsKnown |=
        seenMicros == NONE
            || pod.path("metadata").has("labels")
            || pod.at("/spec/containers/0").has("name");
    boolean wasGated = gated;
    gated = !pod.at("/spec/schedulingGates").isEmpty();
    if (wasGated && !gated) {
      ungatedMicros = seenMicros == NONE ? lastSignMicros : seenMicros;
    }
    if (node.isEmpty()) {
      if (!first) {
        readAsks(pod, shared);
      }
      node = shared.of(Pods.nodeName(pod));
    } else {
      addLabels(Pods.labels(pod), shared);
      if (!ended) {
        noteSize(shared.of(PodSize.granted(pod)), seenMicros == NONE ? lastSignMicros : seenMicros);
      }
    }
    if (!node.isEmpty() && scheduledMicros == NONE) {
      scheduledMicros =
          Pods.conditions(pod, "PodScheduled")
              .filter(condition -> condition.path("status").asText().equals("True"))
              .mapToLong(PodLife::transition)
              .findFirst()
              .orElse(moment(status.path("startTime")));
    }
    return lastSignMicros;
  }

  private static long finish(JsonNode container) {
    return moment(container.path("state").path("terminated").path("finishedAt"));
  }

  private static long transition(JsonNode condition) {
    return moment(condition.path("lastTransitionTime"));
  }

  private void noteSize(PodSize now, long micros) {
    if (!now.equals(grants.isEmpty() ? size : grants.get(grants.size() - 1).size)) {
      grants = new ArrayList<>(grants);
      grants.add(new Grant(micros, now));
    }
  }

  /** A recorder gives a label only once a rule has asked for it. */
  void addLabels(Map<String, String> more, Shared shared) {
    if (!peerRules.labels().entrySet().containsAll(more.entrySet())) {
      Map<String, String> labels = new HashMap<>(peerRules.labels());
      more.forEach(
          (label, value) ->
              labels.merge(
                  label, value, (old, next) -> old.equals(LabelsInUse.OTHER_VALUE) ? next : old));
      peerRules = shared.of(peerRules.withLabels(Map.copyOf(labels)));
    }
  }

  boolean wasAliveAt(long micros) {
    return !ended && noticedEndMicros == NONE && createdMicros <= micros;
  }

  void noteEnd(long micros) {
    noticedEndMicros = noticedEndMicros == NONE ? micros : noticedEndMicros;
  }

  boolean pending() {
    return node.isEmpty();
  }

  /** When the scheduler could first take it: at its creation, or when its last gate was lifted. */
  long arrivalMicros() {
    long arrival = Math.max(createdMicros, ungatedMicros);
    // The recorder's clock is finer than the API's, and need not agree with it.
    return scheduledMicros == NONE
        ? arrival
        : Math.max(createdMicros, Math.min(arrival, scheduledMicros));
  }

  long boundMicros() {
    return Math.max(arrivalMicros(), scheduledMicros);
  }

  /**
   * Decides when it ended, and returns the rule that this took, or nothing.
   *
   * @param replacedMicros when another pod took its name
   * @param nodeLeftMicros when its node next left the cluster
   */
  String settle(long logEndMicros, long replacedMicros, long nodeLeftMicros) {
    String rule = "";
    if (finishedMicros != NONE) {
      endMicros = finishedMicros;
    } else if (noticedEndMicros != NONE) {
      endMicros = Math.min(noticedEndMicros, replacedMicros);
    } else if (ended) {
      endMicros = lastSignMicros;
      rule = "end_unknown";
    } else if (replacedMicros < logEndMicros) {
      endMicros = replacedMicros;
      rule = "ended_while_not_recorded";
    } else {
      endMicros = logEndMicros;
      cut = true;
      rule = "running_to_the_end";
    }
    if (nodeLeftMicros < endMicros) {
      endMicros = nodeLeftMicros;
      cut = true;
      rule = "ended_with_its_node";
    }
    endMicros = Math.max(endMicros, boundMicros());
    cut |= pending();
    return pending() ? "never_placed" : rule;
  }
}
