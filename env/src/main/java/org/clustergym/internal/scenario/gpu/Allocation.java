package org.clustergym.internal.scenario.gpu;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.placement.loop.Bounding;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Score;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.queue.TaskQueue;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.Search;
import org.clustergym.scenario.Measured;

/**
 * GPU packing, in which pods never wait or leave, and its score. After each pod there is a record
 * of the load that has arrived and the share of the GPUs that is allocated; the allocation at a
 * load is the mean of the records there.
 */
final class Allocation implements Scheduler, Score, Bounding {
  static final Measure MEASURE = percent("gpus_allocated_percent");

  private static final int FIRST_REPORTED_PERCENT = 80;
  private static final int REPORT_EVERY_PERCENT = 5;

  private final Simulator simulator;
  private final Workload workload;
  private final int loadPercent;
  private int[] arrivedPercent = {};
  private double capacity;
  private double gained;
  private double collected;
  private Records scored = new Records(0, 0);

  /** The records after the tasks in [from, to). */
  private record Records(int from, int to) {}

  Allocation(Simulator simulator, int loadPercent) {
    this.simulator = simulator;
    workload = simulator.workload();
    this.loadPercent = loadPercent;
  }

  private static Measure percent(String name) {
    return new Measure(name, "%", Measure.Better.HIGHER);
  }

  @Override
  public void arrive(int task) {
    simulator.ask(task);
  }

  /** A pod that finds no place at once is skipped for good. */
  @Override
  public int nextOffer(long[] fits) {
    int task = simulator.firstThatFits();
    while (task == TaskQueue.NONE && simulator.queue().size() > 0) {
      simulator.end(simulator.queue().first());
    }
    return task;
  }

  @Override
  public void place(int task, int machine) {
    gained += gain(task);
    simulator.launch(task, machine);
  }

  @Override
  public double collectReward() {
    double reward = gained - collected;
    collected = gained;
    return reward;
  }

  @Override
  public void reset() {
    gained = 0;
    collected = 0;
    capacity = workload.totalCapacities()[DevicePlan.GPU];
    arrivedPercent =
        arrivedPercent.length < workload.tasks()
            ? new int[workload.tasks() * 3 / 2]
            : arrivedPercent;
    long arrived = 0;
    for (int task = 0; task < workload.tasks(); task++) {
      arrived += workload.request(task, DevicePlan.GPU);
      arrivedPercent[task] = (int) Math.rint((double) (100 * arrived) / capacity);
    }
    scored = recordsAt(loadPercent);
  }

  /**
   * A bin's records; else those of its neighbours too; else, in a tiny cluster, the last before.
   */
  private Records recordsAt(int percent) {
    for (int margin = 0; margin <= 1; margin++) {
      if (firstFrom(percent - margin) < firstFrom(percent + margin + 1)) {
        return new Records(firstFrom(percent - margin), firstFrom(percent + margin + 1));
      }
    }
    return new Records(Math.max(0, firstFrom(percent) - 1), firstFrom(percent));
  }

  private int firstFrom(int percent) {
    return Search.first(workload.tasks(), task -> arrivedPercent[task] >= percent);
  }

  /** What placing a task adds to the score: its GPUs, in each scored record from its own on. */
  private double gain(int task) {
    int records = Math.max(0, scored.to - Math.max(task, scored.from));
    return 100
        * (double) workload.request(task, DevicePlan.GPU)
        / capacity
        * records
        / Math.max(1, scored.to - scored.from);
  }

  @Override
  public Outcome outcome() {
    double[] allocated = new double[workload.tasks()];
    long milli = 0;
    for (int task = 0; task < allocated.length; task++) {
      milli += simulator.tasks().runs(task) ? workload.request(task, DevicePlan.GPU) : 0;
      allocated[task] = twoDecimals((double) (100 * milli) / capacity);
    }
    Map<Measured, Double> details = new LinkedHashMap<>();
    for (int percent = FIRST_REPORTED_PERCENT;
        percent <= loadPercent;
        percent += REPORT_EVERY_PERCENT) {
      details.put(percent("allocation_at_" + percent), mean(allocated, recordsAt(percent)));
    }
    return new Outcome(
        mean(allocated, scored), workload.tasks(), simulator.placed(), 0, 0, 0, details);
  }

  /** Each record has at most the GPUs that have been asked for, and at most all of them. */
  @Override
  public double bound() {
    double[] allocated = new double[workload.tasks()];
    long milli = 0;
    for (int task = 0; task < allocated.length; task++) {
      milli += workload.request(task, DevicePlan.GPU);
      allocated[task] = Math.min(100, twoDecimals((double) (100 * milli) / capacity));
    }
    return mean(allocated, scored);
  }

  private static double mean(double[] allocated, Records records) {
    return twoDecimals(Arrays.stream(allocated, records.from, records.to).average().orElse(0));
  }

  private static double twoDecimals(double value) {
    return Math.rint(100 * value) / 100;
  }
}
