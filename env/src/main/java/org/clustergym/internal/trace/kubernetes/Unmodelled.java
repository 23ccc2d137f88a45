package org.clustergym.internal.trace.kubernetes;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.clustergym.InputException;
import org.clustergym.internal.kube.PeerRules;
import org.clustergym.internal.kube.Surroundings;
import org.clustergym.trace.TraceSink;

/**
 * Takes off the pods the rules that {@code --ignore} names, and refuses those that are left and
 * cannot be simulated. Rules that are only preferred forbid nothing, and are never refused.
 */
final class Unmodelled {
  private static final String UNLABELLED = "the recorder of release 0.2.0 kept no labels of pods";

  private final TraceSink sink;
  private final SortedMap<String, List<PodLife>> refused = new TreeMap<>();
  private final SortedMap<String, String> causes = new TreeMap<>();

  private Unmodelled(TraceSink sink) {
    this.sink = sink;
  }

  static void settle(List<PodLife> tasks, Surroundings surroundings, TraceSink sink) {
    Unmodelled rules = new Unmodelled(sink);
    tasks.forEach(pod -> rules.settle(pod, surroundings));
    rules.requireNoneRefused();
  }

  private void settle(PodLife pod, Surroundings surroundings) {
    PeerRules had = pod.peerRules;
    String labelsCause = pod.labelsKnown ? "" : UNLABELLED;
    boolean ports = drops(pod, "host-ports", !had.ports().isEmpty(), "");
    boolean affinity =
        drops(
            pod,
            "pod-affinity",
            !had.affinity().isEmpty() || !had.antiAffinity().isEmpty(),
            List.of(had.affinity(), had.antiAffinity()).stream()
                    .flatMap(List::stream)
                    .anyMatch(surroundings::lacksNamespacesFor)
                ? "it selects namespaces by label, so add namespaces to the dump"
                : labelsCause);
    boolean spread =
        drops(
            pod,
            "topology-spread",
            had.spreads().stream().anyMatch(PeerRules.Spread::required),
            labelsCause);
    if (ports || affinity || spread) {
      pod.peerRules =
          new PeerRules(
              had.namespace(),
              had.labels(),
              ports ? List.of() : had.ports(),
              affinity ? List.of() : had.affinity(),
              affinity ? List.of() : had.antiAffinity(),
              had.preferred(),
              had.spreads().stream().filter(each -> !(spread && each.required())).toList());
    }
    if (drops(pod, "volumes", !pod.claims.isEmpty(), "")) {
      pod.claims = List.of();
    }
    drops(pod, "resource-claims", pod.claimsDevices, "the simulator lacks this rule");
  }

  /** {@code cause} says why the rule cannot be simulated, and is empty if it can. */
  private boolean drops(PodLife pod, String rule, boolean has, String cause) {
    if (has && sink.options().renamed(rule).isEmpty()) {
      sink.irregular(KubernetesFormat.IGNORED + rule.replace('-', '_'));
      return true;
    } else if (has && !cause.isEmpty()) {
      refused.computeIfAbsent(rule, unused -> new ArrayList<>()).add(pod);
      causes.putIfAbsent(rule, cause);
    }
    return false;
  }

  private void requireNoneRefused() {
    if (!refused.isEmpty()) {
      throw new InputException(
          "%s: pods have rules that cannot be simulated, and that would change where they go: %s. To simulate without them, add --ignore %s"
              .formatted(
                  requireNonNull(refused.get(refused.firstKey())).get(0).place,
                  refused.entrySet().stream()
                      .map(
                          rule ->
                              "%s (%,d, such as %s: %s)"
                                  .formatted(
                                      rule.getKey(),
                                      rule.getValue().size(),
                                      rule.getValue().get(0).name,
                                      causes.get(rule.getKey())))
                      .collect(Collectors.joining(", ")),
                  String.join(",", refused.keySet())));
    }
  }
}
