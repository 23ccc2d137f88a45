package org.clustergym.internal.trace.kubernetes;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.clustergym.internal.kube.PodSize;
import org.clustergym.internal.trace.Table;

/** A node's states together with its DaemonSets and static pods, which come and go too. */
final class Stays {
  /** A time in which neither the node nor its daemons change. */
  record Stay(long fromMicros, NodeLife.State state, List<PodLife> daemons) {
    Map<String, BigDecimal> reserved() {
      Map<String, BigDecimal> sums = new HashMap<>();
      daemons.stream()
          .map(pod -> pod.size)
          .map(PodSize::request)
          .forEach(
              each -> each.forEach((name, amount) -> sums.merge(name, amount, BigDecimal::add)));
      return sums;
    }
  }

  private record Span(PodLife pod, long fromMicros, long toMicros) {}

  private Stays() {}

  /**
   * A daemon that the log finds running had forerunners that it does not show, so it counts from
   * the start.
   */
  static List<Stay> of(NodeLife node) {
    List<Span> spans = new ArrayList<>();
    Set<String> backdated = new HashSet<>();
    Set<String> fromStart = new HashSet<>();
    node.daemons.stream().filter(pod -> pod.inFirstLook).forEach(pod -> fromStart.add(pod.daemon));
    for (PodLife pod : node.daemons) {
      long to =
          pod.cut && node.leftAfter(pod.boundMicros()) == Table.NEVER ? Table.NEVER : pod.endMicros;
      if (pod.inFirstLook && backdated.add(pod.daemon)) {
        spans.add(new Span(pod, 0, to));
      } else if (backdated.contains(pod.daemon) || !fromStart.contains(pod.daemon)) {
        spans.add(new Span(pod, Math.max(0, pod.createdMicros), to));
      }
    }
    TreeSet<Long> changes = new TreeSet<>(node.states.keySet());
    spans.forEach(span -> changes.addAll(List.of(span.fromMicros, Math.max(0, span.toMicros))));
    changes.remove(Table.NEVER);
    List<Stay> stays = new ArrayList<>();
    NodeLife.State state = node.states.firstEntry().getValue();
    for (long from : changes) {
      state = node.states.getOrDefault(from, state);
      boolean present = state.present();
      stays.add(
          new Stay(
              from,
              state,
              spans.stream()
                  .filter(span -> present && span.fromMicros <= from && from < span.toMicros)
                  .map(Span::pod)
                  .toList()));
    }
    return stays;
  }
}
