package org.clustergym.internal.trace.kubernetes;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.clustergym.internal.kube.SchedulerRules;
import org.clustergym.internal.trace.kubernetes.KubernetesLog.Period;
import org.clustergym.internal.trace.kubernetes.KubernetesLog.Pod;
import org.clustergym.trace.TraceSink;

/**
 * Plays a log as it happened, to find the pods that their rules would have kept off the node that
 * took them. The log then lacks something, such as an earlier label or a peer that has gone.
 */
final class Excuses {
  /** In the order in which they happen at one time. */
  private enum Kind {
    END,
    NODE,
    BIND,
    END_AT_ONCE
  }

  /** {@code number} is a pod's, or a node's. */
  private record Event(long micros, Kind kind, int number, int period) {}

  private Excuses() {}

  /** The same log, with those pods marked. */
  static KubernetesLog find(KubernetesLog log, List<PodLife> tasks, TraceSink sink) {
    SchedulerRules rules = new SchedulerRules(log.nodes().size());
    List<Pod> pods = new ArrayList<>(log.pods());
    for (Event event : events(log, tasks)) {
      if (event.kind == Kind.NODE) {
        List<Period> periods = log.nodes().get(event.number).periods();
        if (event.period > 0) {
          log.apply(periods.get(event.period - 1), event.number, -1, rules);
        }
        log.apply(periods.get(event.period), event.number, 1, rules);
        continue;
      }
      Pod pod = pods.get(event.number);
      if (event.kind == Kind.BIND && isRefused(pod, log, rules)) {
        pods.set(
            event.number,
            new Pod(
                pod.nodeRules(),
                pod.peerRules(),
                pod.size(),
                pod.node(),
                true,
                pod.cutMicros(),
                pod.resizes()));
        sink.irregular("kept_to_its_own_node");
      }
      rules.hold(
          log.peerRules().get(pod.peerRules()),
          false,
          pod.node(),
          event.kind == Kind.BIND ? 1 : -1);
    }
    return new KubernetesLog(
        log.endMicros(), log.nodes(), log.nodeRules(), log.peerRules(), log.sizes(), pods);
  }

  private static boolean isRefused(Pod pod, KubernetesLog log, SchedulerRules rules) {
    BitSet own = new BitSet();
    own.set(pod.node());
    rules.filterByNode(log.nodeRules().get(pod.nodeRules()), own);
    rules.filterByPeers(
        log.nodeRules().get(pod.nodeRules()), log.peerRules().get(pod.peerRules()), own);
    return own.isEmpty() && !log.nodes().get(pod.node()).standIn();
  }

  private static List<Event> events(KubernetesLog log, List<PodLife> tasks) {
    List<Event> events = new ArrayList<>();
    for (int node = 0; node < log.nodes().size(); node++) {
      List<Period> periods = log.nodes().get(node).periods();
      for (int period = 0; period < periods.size(); period++) {
        events.add(new Event(periods.get(period).fromMicros(), Kind.NODE, node, period));
      }
    }
    for (int row = 0; row < tasks.size(); row++) {
      PodLife task = tasks.get(row);
      if (!task.pending()) {
        events.add(new Event(task.boundMicros(), Kind.BIND, row, 0));
        events.add(
            new Event(
                task.endMicros,
                task.endMicros > task.boundMicros() ? Kind.END : Kind.END_AT_ONCE,
                row,
                0));
      }
    }
    events.sort(Comparator.comparingLong(Event::micros).thenComparing(Event::kind));
    return events;
  }
}
