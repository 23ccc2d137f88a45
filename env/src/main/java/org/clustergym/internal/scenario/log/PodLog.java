package org.clustergym.internal.scenario.log;

import static org.clustergym.internal.trace.kubernetes.KubernetesLog.NONE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.kube.SchedulerRules;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.kubernetes.KubernetesLog;
import org.clustergym.internal.trace.kubernetes.KubernetesLog.Period;
import org.clustergym.internal.trace.kubernetes.KubernetesLog.Pod;
import org.clustergym.scenario.StateCopy;

/** A Kubernetes log over the machines that it is played on. Threads share it. */
final class PodLog implements StateCopy.Fixed {
  /** A store stays open as long as the process, and a study loads it for many cases. */
  private static final Map<TraceStore, Optional<KubernetesLog>> READ = new ConcurrentHashMap<>();

  /** These begin the keys of the taints by which a node is cordoned, drained or found unready. */
  private static final List<String> PASSING_TAINTS =
      List.of(
          "node.kubernetes.io/",
          "node.cloudprovider.kubernetes.io/",
          "karpenter.sh/",
          "ToBeDeletedByClusterAutoscaler",
          "DeletionCandidateOfClusterAutoscaler");

  /** A machine enters a period. */
  record Change(int machine, Period period) {}

  final KubernetesLog log;

  /** In order of time. Each machine has one at time 0. */
  final List<Change> changes = new ArrayList<>();

  final BitSet standIns = new BitSet();

  private final long firstMicros;
  private final List<List<Period>> periods = new ArrayList<>();

  /** By node of the log, the machine that is that very node, or NONE. */
  private final int[] machineOfNode;

  /** Has each of the {@link #changes} as a node. */
  private final SchedulerRules everyPeriod;

  private final Map<List<Integer>, Boolean> runnable = new HashMap<>();

  /** Empty for any other log, and for a store of release 0.2.0, whose rules are groups. */
  static Optional<PodLog> of(TraceStore store, Room room) {
    return READ.computeIfAbsent(
            store, unused -> store.attachment(KubernetesLog.NAME, KubernetesLog.class))
        .map(log -> new PodLog(log, store.newReader(Table.TASKS).get(0)[Table.TIME], room));
  }

  private PodLog(KubernetesLog log, long firstMicros, Room room) {
    this.log = log;
    this.firstMicros = firstMicros;
    machineOfNode = new int[log.nodes().size()];
    Arrays.fill(machineOfNode, NONE);
    for (int machine = 0; machine < room.machines.machines(); machine++) {
      int origin = room.machines.origin(machine);
      machineOfNode[origin] = machineOfNode[origin] == NONE ? machine : machineOfNode[origin];
      standIns.set(machine, log.nodes().get(origin).standIn());
      periods.add(periodsOf(machine, room));
      for (Period period : periods.get(machine)) {
        changes.add(new Change(machine, period));
      }
    }
    changes.sort(Comparator.comparingLong(change -> change.period.fromMicros()));
    everyPeriod = new SchedulerRules(changes.size());
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      if (change.period.present() && !standIns.get(change.machine)) {
        everyPeriod.set(i, change.period.node());
      }
    }
  }

  private List<Period> periodsOf(int machine, Room room) {
    int origin = room.machines.origin(machine);
    List<Period> own = log.nodes().get(origin).periods();
    List<Long> amounts = room.machines.amounts(machine);
    boolean newKind = !amounts.equals(room.machines.listed().machines().get(origin));
    return (room.machines.keepsHistory(machine) ? own : List.of(steady(own)))
        .stream()
            .map(
                period ->
                    new Period(
                        period.fromMicros(),
                        period.present(),
                        machineOfNode[origin] == machine
                            ? period.node()
                            : period.node().renamed(period.node().name() + "+" + machine),
                        room.overcommitted(
                            newKind && period.present() ? amounts : period.capacity()),
                        period.reserved(),
                        period.daemons()))
            .toList();
  }

  /** The node as it was for longest, there from the start and never closed. */
  private Period steady(List<Period> own) {
    Period usual =
        own.get(
            IntStream.range(0, own.size())
                .filter(i -> own.get(i).present())
                .boxed()
                .max(Comparator.comparingLong(i -> lengthMicros(own, i)))
                .orElse(0));
    Node node = usual.node();
    return new Period(
        0,
        true,
        node.withTaints(
            node.taints().stream()
                .filter(taint -> PASSING_TAINTS.stream().noneMatch(taint.key()::startsWith))
                .toList()),
        usual.capacity(),
        usual.reserved(),
        usual.daemons());
  }

  /** Of the part of a period that lies between the first arrival and the log's end. */
  private long lengthMicros(List<Period> own, int index) {
    long to = index + 1 < own.size() ? own.get(index + 1).fromMicros() : Table.NEVER;
    return Math.max(
        0, Math.min(to, log.endMicros()) - Math.max(own.get(index).fromMicros(), firstMicros));
  }

  double presentShare(int machine) {
    List<Period> own = periods.get(machine);
    return (double)
            IntStream.range(0, own.size())
                .filter(i -> own.get(i).present())
                .mapToLong(i -> lengthMicros(own, i))
                .sum()
        / (double) (log.endMicros() - firstMicros);
  }

  Pod pod(long row) {
    return log.pods().get((int) row);
  }

  List<Long> request(long row) {
    return log.sizes().get(pod(row).size()).request();
  }

  /** The machine that it ran on; NONE if it never ran, or that machine has been taken away. */
  int ownMachine(Pod pod) {
    return pod.pending() ? NONE : machineOfNode[pod.node()];
  }

  /** Whether some machine, when empty, would take the pod at some time. */
  synchronized boolean canRun(long row) {
    Pod pod = pod(row);
    int own = ownMachine(pod);
    if (own != NONE && periods.get(own).stream().anyMatch(period -> holds(period, row))) {
      return true;
    }
    return runnable.computeIfAbsent(
        List.of(pod.nodeRules(), pod.size()),
        unused -> {
          BitSet allowed = new BitSet();
          allowed.set(0, changes.size());
          everyPeriod.filterByNode(log.nodeRules().get(pod.nodeRules()), allowed);
          return allowed.stream().anyMatch(i -> holds(changes.get(i).period, row));
        });
  }

  private boolean holds(Period period, long row) {
    List<Long> request = request(row);
    return period.present()
        && IntStream.range(0, request.size())
            .allMatch(resource -> request.get(resource) <= period.capacity().get(resource));
  }
}
