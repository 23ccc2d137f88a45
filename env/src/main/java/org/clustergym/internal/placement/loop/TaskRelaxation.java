package org.clustergym.internal.placement.loop;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.scenario.WaitRelaxation;

/**
 * An episode whose score is the tasks' wait, as a {@link WaitRelaxation}. Unless a part says
 * otherwise, a task starts once and runs for its duration, and no machine ever grows.
 */
public final class TaskRelaxation {
  /** A part under which a task or a machine may behave otherwise. It must say how. */
  public interface Loosening extends SimulatorPlugin {
    void loosen(TaskRelaxation episode);
  }

  private final Workload workload;
  private final List<long[]> machines;
  private final List<long[]> requests;
  private final long[] leavesMicros;
  private final boolean exact;
  private boolean interrupts;

  public TaskRelaxation(Simulator simulator) {
    workload = simulator.workload();
    machines =
        IntStream.range(0, workload.machines())
            .mapToObj(
                machine ->
                    resources().mapToLong(each -> workload.capacity(machine, each)).toArray())
            .toList();
    requests =
        IntStream.range(0, workload.tasks())
            .mapToObj(task -> resources().mapToLong(each -> workload.request(task, each)).toArray())
            .toList();
    leavesMicros = new long[workload.tasks()];
    Arrays.fill(leavesMicros, workload.horizonMicros());
    List<Loosening> parts = simulator.parts(Loosening.class);
    parts.forEach(part -> part.loosen(this));
    exact =
        parts.isEmpty()
            && simulator.roles().scheduler instanceof QueueOrder
            && simulator.parts(SimulatorPlugin.Filter.class).isEmpty();
  }

  private IntStream resources() {
    return IntStream.range(0, workload.resources());
  }

  /** Running tasks may have to queue again. */
  public void interrupt() {
    interrupts = true;
  }

  /** The task may stop waiting, or stop running, from this time on. */
  public void mayLeave(int task, long micros) {
    interrupt();
    leavesMicros[task] = Math.min(leavesMicros[task], micros);
  }

  /** The task may hold only this much. */
  public void mayShrink(int task, List<Long> amounts) {
    long[] least = requests.get(task);
    Arrays.setAll(least, resource -> Math.min(least[resource], amounts.get(resource)));
  }

  /** The machine may have this much. */
  public void mayGrow(int machine, List<Long> amounts) {
    long[] most = machines.get(machine);
    Arrays.setAll(most, resource -> Math.max(most[resource], amounts.get(resource)));
  }

  /** Whether it leaves out no rule but the order of the queue. */
  public boolean isExact() {
    return exact;
  }

  public WaitRelaxation relaxed() {
    WaitRelaxation relaxed =
        new WaitRelaxation(workload.queuedTasks(), workload.horizonMicros(), machines);
    for (int task = 0; task < workload.tasks(); task++) {
      long arrival = workload.queuedAtMicros(task);
      long duration = workload.durationMicros(task);
      if (interrupts) {
        long stay = Math.min(duration, Math.max(0, leavesMicros[task] - arrival));
        relaxed.interruptible(arrival, stay, workload.weight(task), requests.get(task));
        if (workload.startsOn(task) != Workload.QUEUED) {
          // Holds nothing for any time, but tells of a machine that begins overfull.
          relaxed.running(workload.startsOn(task), 0, requests.get(task));
        }
      } else if (workload.startsOn(task) == Workload.QUEUED) {
        relaxed.rigid(arrival, duration, 0, workload.weight(task), requests.get(task));
      } else {
        relaxed.running(workload.startsOn(task), duration, requests.get(task));
      }
    }
    return relaxed;
  }
}
