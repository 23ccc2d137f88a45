package org.clustergym.internal.scenario.cell;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.plugin.WaitingTime;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Band;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.EventHeap;
import org.clustergym.scenario.Measured;

/** A cell's evictions, by task and by cause, and the work that they lose. */
final class CellLedger implements SimulatorPlugin.Reporter {
  enum Cause {
    PREEMPTION(0),
    MACHINE_LOSS(1),
    OVERLOAD(2);

    private final int place;

    Cause(int place) {
      this.place = place;
    }
  }

  private final Simulator simulator;
  private final CellPlan plan;
  private final WaitingTime score;
  private final int[] byCause = new int[Cause.values().length];
  private final EventHeap retries = new EventHeap();
  private long[] lostMicros = {};

  CellLedger(Simulator simulator, CellPlan plan) {
    this.simulator = simulator;
    this.plan = plan;
    score = WaitingTime.ofTasks(simulator, task -> lostMicros[task]);
  }

  WaitingTime score() {
    return score;
  }

  @Override
  public void reset() {
    int tasks = simulator.workload().tasks();
    lostMicros = lostMicros.length < tasks ? new long[tasks * 3 / 2] : lostMicros;
    Arrays.fill(lostMicros, 0);
    retries.clear();
    Arrays.fill(byCause, 0);
  }

  /** Puts a running task back in the queue, and charges for the time that it had run. */
  void evict(int task, Cause cause) {
    long micros = simulator.tasks().runningMicros(task, simulator.nowMicros());
    score.charge(task, micros);
    lostMicros[task] += micros;
    byCause[cause.place]++;
    simulator.ask(task);
    rest(task, 0);
  }

  /** Holds back a task that was evicted so long ago, until its retry is due. */
  void rest(int task, long agoMicros) {
    if (plan.rules().retryMicros() > agoMicros) {
      simulator.queue().rest(task);
      retries.add(simulator.nowMicros() + plan.rules().retryMicros() - agoMicros, task);
    }
  }

  long nextRetryMicros() {
    return retries.firstMicros();
  }

  void retry() {
    while (retries.firstMicros() == simulator.nowMicros()) {
      int task = retries.removeFirst();

      simulator.tryAgain(task);
    }
  }

  @Override
  public void report(Map<Measured, Double> into) {
    long evictions = Arrays.stream(byCause).sum();
    report(
        simulator.workload(),
        plan,
        task -> simulator.tasks().waitMicros(task, simulator.nowMicros()),
        task -> lostMicros[task],
        evictions,
        into);
    for (Cause cause : Cause.values()) {
      into.put(
          Measure.count("evictions_by_" + cause.name().toLowerCase(Locale.ROOT)),
          (double) byCause[cause.place]);
    }
  }

  /** The measures that the trace's record has too. */
  static void report(
      Workload workload,
      CellPlan plan,
      IntToLongFunction waitMicros,
      IntToLongFunction lostMicros,
      long evictions,
      Map<Measured, Double> into) {
    List<Band> bands = plan.rules().bands();
    Map<Integer, Double> byBand =
        IntStream.range(0, workload.tasks())
            .filter(task -> workload.startsOn(task) == Workload.QUEUED)
            .boxed()
            .collect(
                Collectors.groupingBy(
                    task -> Band.indexOf(bands, (int) workload.priority(task)),
                    Collectors.averagingDouble(
                        task -> (double) waitMicros.applyAsLong(task) / Table.MICROS_PER_SECOND)));
    for (int band = 0; band < bands.size(); band++) {
      into.put(Measure.seconds("wait_s_" + bands.get(band).name()), byBand.getOrDefault(band, 0.0));
    }
    into.put(Outcome.EVICTIONS, (double) evictions);
    into.put(
        Measure.count("waiting_tasks"),
        (double) IntStream.range(0, workload.tasks()).mapToLong(waitMicros).sum()
            / (double) workload.horizonMicros());
    double lostSeconds =
        (double) IntStream.range(0, workload.tasks()).mapToLong(lostMicros).sum()
            / Table.MICROS_PER_SECOND;
    into.put(Measure.seconds("lost_work_s"), lostSeconds / Math.max(1, workload.queuedTasks()));
  }
}
