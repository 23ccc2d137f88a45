package org.clustergym.internal.scenario.log;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.loop.TaskRelaxation;
import org.clustergym.internal.placement.state.TaskStates;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.kubernetes.KubernetesLog;
import org.clustergym.internal.trace.kubernetes.KubernetesLog.Pod;
import org.clustergym.internal.util.EventHeap;

/**
 * What happens to pods besides starting and finishing. One that the log cuts off ends then, whether
 * it runs or waits. One that runs is resized as it was. After the log's end, one that no node will
 * ever take stops waiting.
 */
final class PodTimes
    implements SimulatorPlugin.Events, SimulatorPlugin.Holder, TaskRelaxation.Loosening {
  private final Simulator simulator;
  private final Workload workload;
  private final TaskStates states;
  private final LogTasks tasks;
  private final PodLog pods;
  private final PodRules rules;
  private final EventHeap cuts = new EventHeap();
  private final EventHeap resizes = new EventHeap();

  /** By task, how many of its resizes have happened. */
  private int[] resized = {};

  /** No node changes after this, and no pod arrives. */
  private long quietMicros;

  /** Whether the waiting pods have been looked at since a pod last started or ended. */
  private boolean swept;

  private long sweepMicros;

  PodTimes(Simulator simulator, LogTasks tasks, PodLog pods, PodRules rules) {
    this.simulator = simulator;
    this.tasks = tasks;
    this.pods = pods;
    this.rules = rules;
    workload = simulator.workload();
    states = simulator.tasks();
  }

  @Override
  public void reset() {
    cuts.clear();
    resizes.clear();
    resized = new int[workload.tasks()];
    swept = false;
    sweepMicros = Long.MAX_VALUE;
    quietMicros = tasks.onEpisodesClock(pods.log.endMicros());
    for (int task = 0; task < workload.tasks(); task++) {
      quietMicros = Math.max(quietMicros, workload.queuedAtMicros(task));
      if (rules.pod(task).cutMicros() != KubernetesLog.NONE) {
        cuts.add(workload.queuedAtMicros(task) + workload.durationMicros(task), task);
      }
    }
  }

  @Override
  public long nextEventMicros() {
    // This is asked once nothing more fits, so pods that wait beside idle nodes may be stranded.
    sweepMicros =
        swept || simulator.cluster().totalRunning() > 0 || simulator.queue().size() == 0
            ? Long.MAX_VALUE
            : Math.max(quietMicros + 1, simulator.nowMicros());
    return Math.min(sweepMicros, Math.min(cuts.firstMicros(), resizes.firstMicros()));
  }

  @Override
  public void applyEvents() {
    long now = simulator.nowMicros();
    while (cuts.firstMicros() == now) {
      int task = cuts.removeFirst();
      if (states.runs(task) || states.waits(task)) {
        simulator.end(task);
      }
    }
    while (resizes.firstMicros() == now) {
      int task = resizes.removeFirst();
      // A pod that has ended or moved leaves its entry behind.
      if (states.runs(task) && untilResizeMicros(task) <= 0) {
        int machine = states.machineOf(task);
        holdGrowth(task, machine, -1);
        resized[task]++;
        hold(task, machine, 1);
      }
    }
    if (sweepMicros == now) {
      swept = true;
      IntStream.range(0, workload.tasks())
          .filter(task -> states.waits(task) && isStranded(task))
          .forEach(simulator::end);
    }
  }

  @Override
  public void loosen(TaskRelaxation episode) {
    for (int task = 0; task < workload.tasks(); task++) {
      episode.mayLeave(task, quietMicros);
      for (KubernetesLog.Resize resize : rules.pod(task).resizes()) {
        episode.mayShrink(task, pods.log.sizes().get(resize.size()).request());
      }
    }
  }

  private boolean isStranded(int task) {
    long[] request =
        IntStream.range(0, workload.resources())
            .mapToLong(resource -> workload.request(task, resource))
            .toArray();
    BitSet roomy = new BitSet();
    IntStream.range(0, workload.machines())
        .filter(machine -> simulator.cluster().hasRoom(machine, request))
        .forEach(roomy::set);
    return rules.allowed(task, roomy).isEmpty();
  }

  /** {@link Long#MAX_VALUE} if the running task has no resize left. */
  private long untilResizeMicros(int task) {
    List<KubernetesLog.Resize> all = rules.pod(task).resizes();
    return resized[task] == all.size()
        ? Long.MAX_VALUE
        : all.get(resized[task]).afterMicros() - states.runningMicros(task, simulator.nowMicros());
  }

  @Override
  public void hold(int task, int machine, int sign) {
    swept = false;
    holdGrowth(task, machine, sign);
    if (sign > 0 && untilResizeMicros(task) < Long.MAX_VALUE) {
      resizes.add(simulator.nowMicros() + Math.max(0, untilResizeMicros(task)), task);
    }
  }

  /** The simulator holds a task's first request. This holds the change since. */
  private void holdGrowth(int task, int machine, int sign) {
    if (resized[task] > 0) {
      Pod pod = rules.pod(task);
      int size = pod.resizes().get(resized[task] - 1).size();
      List<Long> request = pods.log.sizes().get(size).request();
      simulator.allocate(
          machine,
          IntStream.range(0, request.size())
              .mapToLong(
                  resource -> sign * (request.get(resource) - workload.request(task, resource)))
              .toArray());
      rules.assume(machine, pod.size(), -sign);
      rules.assume(machine, size, sign);
    }
  }
}
