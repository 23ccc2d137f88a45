package org.clustergym.internal.placement.plugin;

import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.placement.loop.Score;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.trace.Table;

/**
 * A score that is the mean time for which things stay open. By default they are the tasks, each
 * open while it waits and counted by its weight.
 */
public final class WaitingTime implements Score, SimulatorPlugin.Timer {

  private final Simulator simulator;
  private final LongSupplier open;
  private final IntSupplier count;
  private final Function<WaitingTime, Outcome> outcome;
  private double costMicros;
  private double collectedMicros;

  private WaitingTime(
      Simulator simulator,
      LongSupplier open,
      IntSupplier count,
      Function<WaitingTime, Outcome> outcome) {
    this.simulator = simulator;
    this.open = open;
    this.count = count;
    this.outcome = outcome;
  }

  /**
   * {@code lostMicros} gives the work that a task has lost, which {@link #charge} is also told of.
   */
  public static WaitingTime ofTasks(Simulator simulator, IntToLongFunction lostMicros) {
    return new WaitingTime(
        simulator,
        simulator.queue()::totalWeight,
        simulator.workload()::queuedTasks,
        score -> {
          Outcome waits = score.waits(lostMicros);
          return waits.withScore(waits.score(), waits.tasks() + simulator.workload().leftOut());
        });
  }

  public static WaitingTime ofTasks(Simulator simulator) {
    return ofTasks(simulator, task -> 0);
  }

  /** The mean time from a job's submission to its end, for a part that knows what its jobs are. */
  public static WaitingTime ofJobs(Simulator simulator, IntSupplier jobs, LongSupplier openJobs) {
    return new WaitingTime(
        simulator,
        openJobs,
        jobs,
        score -> {
          Outcome waits = score.waits(task -> 0);
          return waits.withScore(
              score.costMicros / Math.max(1, jobs.getAsInt()) / Table.MICROS_PER_SECOND,
              waits.tasks());
        });
  }

  private Outcome waits(IntToLongFunction lostMicros) {
    long now = simulator.nowMicros();
    return Waits.of(
        simulator.workload(),
        now,
        simulator.placed(),
        task -> simulator.tasks().waitMicros(task, now),
        lostMicros);
  }

  @Override
  public void reset() {
    costMicros = 0;
    collectedMicros = 0;
  }

  @Override
  public void pass(long micros) {
    costMicros += (double) open.getAsLong() * (double) micros;
  }

  /** Adds time that a task has lost outside the queue. */
  public void charge(int task, long lostMicros) {
    costMicros += (double) simulator.workload().weight(task) * (double) lostMicros;
  }

  @Override
  public double collectReward() {
    double micros = costMicros - collectedMicros;
    collectedMicros = costMicros;
    return 0 - micros / ((double) Math.max(1, count.getAsInt()) * Table.MICROS_PER_SECOND);
  }

  @Override
  public Outcome outcome() {
    return outcome.apply(this);
  }
}
