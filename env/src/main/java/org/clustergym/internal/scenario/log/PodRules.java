package org.clustergym.internal.scenario.log;

import static org.clustergym.internal.trace.kubernetes.KubernetesLog.NONE;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.clustergym.internal.kube.NodeRules;
import org.clustergym.internal.kube.PeerRules;
import org.clustergym.internal.kube.SchedulerRules;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.trace.kubernetes.KubernetesLog;
import org.clustergym.internal.trace.kubernetes.KubernetesLog.Period;
import org.clustergym.internal.trace.kubernetes.KubernetesLog.Pod;
import org.clustergym.internal.util.EventHeap;

/**
 * Applies the scheduler's rules in a replay. The queue tries a task again only where room was
 * freed, so one that other pods kept out is tried everywhere after any pod or node has changed.
 */
final class PodRules
    implements SimulatorPlugin.Filter,
        SimulatorPlugin.Holder,
        SimulatorPlugin.Events,
        SimulatorPlugin.Scoring {
  private final Simulator simulator;
  private final LogTasks tasks;
  private final PodLog pods;
  private final long[][] reserved;
  private final long[][] assumed;
  private final long[] assumedOfOffered;
  private final BitSet keptOutByPeers = new BitSet();

  /** When each excused pod was really bound. From then on its own node takes it. */
  private final EventHeap bindings = new EventHeap();

  private SchedulerRules rules = new SchedulerRules(0);

  /** Whether tasks are to be tried again that may have had their turn in this instant. */
  private boolean retries;

  /** For the task on offer; empty until someone asks. */
  private long[] shortfalls = {};

  PodRules(Simulator simulator, LogTasks tasks, PodLog pods) {
    this.simulator = simulator;
    this.tasks = tasks;
    this.pods = pods;
    reserved = new long[simulator.workload().machines()][simulator.workload().resources()];
    assumed = new long[reserved.length][simulator.workload().resources()];
    assumedOfOffered = new long[simulator.workload().resources()];
  }

  @Override
  public void reset() {
    rules = new SchedulerRules(reserved.length);
    for (int machine = 0; machine < reserved.length; machine++) {
      Arrays.fill(assumed[machine], 0);
    }
    keptOutByPeers.clear();
    retries = false;
    bindings.clear();
    for (int task = 0; task < simulator.workload().tasks(); task++) {
      if (isExcused(pod(task))) {
        bindings.add(boundMicros(task), task);
      }
    }
  }

  Pod pod(int task) {
    return pods.pod(tasks.row(simulator.workload().origin(task)));
  }

  private NodeRules nodeRules(Pod pod) {
    return pods.log.nodeRules().get(pod.nodeRules());
  }

  private PeerRules peerRules(Pod pod) {
    return pods.log.peerRules().get(pod.peerRules());
  }

  /** An episode that begins within the log lacks the earlier pods, which an affinity may need. */
  private boolean isExcused(Pod pod) {
    return pods.ownMachine(pod) != NONE
        && (pod.excused() || (!tasks.beginsWithLog() && !peerRules(pod).affinity().isEmpty()));
  }

  private long boundMicros(int task) {
    return Math.max(
        simulator.workload().queuedAtMicros(task),
        tasks.recordedStartMicros(simulator.workload().origin(task)));
  }

  /** A machine has entered a period, or with a sign of -1 has left it. */
  void enter(int machine, Period period, int sign) {
    pods.log.apply(period, machine, sign, rules);
    Arrays.setAll(reserved[machine], period.reserved()::get);
    for (KubernetesLog.Daemon daemon : period.daemons()) {
      assume(machine, daemon.size(), sign);
    }
    tryAgain();
  }

  /** Counts on a machine what the scores add to a size, or with a sign of -1 takes it off. */
  void assume(int machine, int size, int sign) {
    List<Long> amounts = pods.log.sizes().get(size).assumed();
    for (int resource = 0; resource < amounts.size(); resource++) {
      assumed[machine][resource] += sign * amounts.get(resource);
    }
  }

  @Override
  public void hold(int task, int machine, int sign) {
    Pod pod = pod(task);
    rules.hold(peerRules(pod), false, machine, sign);
    assume(machine, pod.size(), sign);
    tryAgain();
  }

  private void tryAgain() {
    retries |= !keptOutByPeers.isEmpty();
    keptOutByPeers.stream().forEach(simulator::tryAgain);
    keptOutByPeers.clear();
  }

  @Override
  public long nextEventMicros() {
    return retries ? simulator.nowMicros() : bindings.firstMicros();
  }

  @Override
  public void applyEvents() {
    retries = false;
    while (bindings.firstMicros() == simulator.nowMicros()) {
      simulator.tryAgain(bindings.removeFirst());
    }
  }

  @Override
  public boolean narrow(int task, long[] fits) {
    // The last task to be narrowed is the one on offer.
    shortfalls = new long[0];
    Arrays.setAll(assumedOfOffered, pods.log.sizes().get(pod(task).size()).assumed()::get);
    BitSet allowed = allowed(task, BitSet.valueOf(fits));
    long[] words = allowed.toLongArray();
    Arrays.fill(fits, 0);
    System.arraycopy(words, 0, fits, 0, words.length);
    return words.length > 0;
  }

  /** Narrows a set of machines that have room for the task, and returns it. */
  BitSet allowed(int task, BitSet among) {
    Pod pod = pod(task);
    int own = pods.ownMachine(pod);
    boolean ownHasRoom = own != NONE && among.get(own) && rules.has(own);
    if (ownHasRoom && pods.standIns.get(own)) {
      among.clear();
      among.set(own);
      return among;
    }
    among.andNot(pods.standIns);
    rules.filterByNode(nodeRules(pod), among);
    boolean peersDecide = !among.isEmpty();
    if (peersDecide) {
      rules.filterByConflicts(peerRules(pod), among);
      rules.filterByPeers(nodeRules(pod), peerRules(pod), among);
    }
    if (among.isEmpty()
        && ownHasRoom
        && isExcused(pod)
        && simulator.nowMicros() >= boundMicros(task)) {
      peersDecide = true;
      among.set(own);
      rules.filterByConflicts(peerRules(pod), among);
    }
    if (among.isEmpty() && peersDecide) {
      keptOutByPeers.set(task);
    }
    return among;
  }

  @Override
  public long reserved(int machine, int resource) {
    return reserved[machine][resource];
  }

  @Override
  public long assumed(int machine, int resource) {
    return assumed[machine][resource] + assumedOfOffered[resource];
  }

  @Override
  public long shortfall(int machine) {
    if (shortfalls.length == 0) {
      long[] legal = new long[(reserved.length + 63) >> 6];
      Arrays.setAll(legal, simulator::fits);
      Pod pod = pod(simulator.offered());
      shortfalls = rules.shortfalls(nodeRules(pod), peerRules(pod), BitSet.valueOf(legal));
    }
    return shortfalls[machine];
  }
}
