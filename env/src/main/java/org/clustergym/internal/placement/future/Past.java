package org.clustergym.internal.placement.future;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.state.TaskStates;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Search;

/**
 * The tasks of an episode as far as they are known at some moment, in order of arrival. Futures are
 * drawn from these alone, so this is the one place that could let the true future through.
 */
record Past(long untilMicros, List<Task> tasks) {
  /**
   * A task that has arrived.
   *
   * @param traits see {@link WorkloadSampler#traits}
   * @param kind a hash that is equal for tasks of one priority and request
   * @param machine where it runs, or {@link Workload#QUEUED}
   * @param ranMicros its duration if it has ended, and otherwise how long its present run has
   *     lasted
   * @param evictedForMicros how long it has waited since an eviction, or -1
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Task(
      long arrivalMicros,
      boolean carriedOver,
      long priority,
      int weight,
      long job,
      long traits,
      long[] requests,
      long kind,
      boolean offered,
      int machine,
      boolean ended,
      long ranMicros,
      long evictedForMicros) {
    /** A wider kind, which other machines and other days have too. */
    long group() {
      return 2 * priority + (carriedOver ? 1 : 0);
    }
  }

  /** What has happened in a simulator so far. {@code traits} goes by a task's origin. */
  static Past soFar(Simulator simulator, IntToLongFunction traits) {
    Workload workload = simulator.workload();
    TaskStates states = simulator.tasks();
    long now = simulator.nowMicros();
    List<Task> tasks = new ArrayList<>();
    for (int task : arrivedBy(workload, now)) {
      long sinceMicros = states.runningMicros(task, now);
      boolean ended = !states.runs(task) && !states.waits(task);
      // A task that was withdrawn never showed its duration.
      long ranMicros =
          ended
              ? Math.min(
                  workload.durationMicros(task), now - sinceMicros - workload.queuedAtMicros(task))
              : states.runs(task) ? sinceMicros : 0;
      tasks.add(
          task(
              workload,
              task,
              traits,
              task == simulator.offered(),
              states.runs(task) ? states.machineOf(task) : Workload.QUEUED,
              ended,
              ranMicros,
              states.waits(task) && states.wasEvicted(task) ? sinceMicros : -1));
    }
    return new Past(now, tasks);
  }

  /** An episode up to its horizon, as if no task had waited. */
  static Past whole(Workload workload, IntToLongFunction traits) {
    List<Task> tasks = new ArrayList<>();
    for (int task : arrivedBy(workload, workload.horizonMicros())) {
      long leftMicros = workload.horizonMicros() - workload.queuedAtMicros(task);
      long ranMicros = Math.min(workload.durationMicros(task), leftMicros);
      tasks.add(
          task(
              workload,
              task,
              traits,
              false,
              Workload.QUEUED,
              ranMicros < leftMicros,
              ranMicros,
              -1));
    }
    return new Past(workload.horizonMicros(), tasks);
  }

  private static int[] arrivedBy(Workload workload, long micros) {
    int[] tasks =
        new int
            [Search.first(
                workload.tasks(), at -> workload.queuedAtMicros(workload.byArrival(at)) > micros)];
    Arrays.setAll(tasks, workload::byArrival);
    return tasks;
  }

  private static Task task(
      Workload workload,
      int task,
      IntToLongFunction traits,
      boolean offered,
      int machine,
      boolean ended,
      long ranMicros,
      long evictedForMicros) {
    long[] requests = new long[workload.resources()];
    long kind = Rng.derive(workload.priority(task), workload.carriedOver(task) ? 1 : 0);
    for (int resource = 0; resource < requests.length; resource++) {
      requests[resource] = workload.request(task, resource);
      kind = Rng.derive(kind, requests[resource]);
    }
    return new Task(
        workload.queuedAtMicros(task),
        workload.carriedOver(task),
        workload.priority(task),
        workload.weight(task),
        workload.job(task),
        traits.applyAsLong(workload.origin(task)),
        requests,
        kind,
        offered,
        machine,
        ended,
        ranMicros,
        evictedForMicros);
  }

  /** Those that arrived after the first time, and by the second. */
  List<Task> between(long fromMicros, long toMicros) {
    return tasks.subList(countBy(fromMicros), countBy(toMicros));
  }

  private int countBy(long micros) {
    return Search.first(tasks.size(), at -> tasks.get(at).arrivalMicros > micros);
  }
}
