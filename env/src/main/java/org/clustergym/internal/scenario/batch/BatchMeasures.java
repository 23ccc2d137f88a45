package org.clustergym.internal.scenario.batch;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Film;
import org.clustergym.internal.core.Gantt;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.core.WaitTally;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.JobRecord;

/** What became of an episode's jobs: its measures, a row for each job, and a Gantt chart. */
record BatchMeasures(BatchState state, Optional<JobsOfLog> log) {
  static final Measure SLOWDOWN = new Measure("bounded_slowdown", "", Measure.Better.LOWER);

  private static final Measure UTILISATION = Measure.share("utilisation", Measure.Better.HIGHER);
  private static final Measure NO_RUN_TIME =
      new Measure("left_out_for_no_run_time", "", Measure.Better.NEITHER);

  Outcome outcome() {
    return measure(state.arrivedEnd(), state::waitMicros, state.started());
  }

  /** Over the jobs whose start the log gives. */
  Optional<Outcome> recorded() {
    long[] waits = state.jobs.recordedWait;
    return log.filter(
            known ->
                IntStream.range(state.first, state.end).anyMatch(job -> waits[job] != Table.BLANK))
        .map(known -> measure(state.end, job -> waits[job], state.end - state.first));
  }

  private Outcome measure(int end, IntToLongFunction waitMicros, int started) {
    Jobs jobs = state.jobs;
    WaitTally waits = new WaitTally(end - state.first);
    double slowdowns = 0;
    double work = 0;
    long lastEnd = jobs.submit[state.first] + 1;
    for (int job = state.first; job < end; job++) {
      long wait = waitMicros.applyAsLong(job);
      if (wait != Table.BLANK) {
        waits.add(Table.seconds(wait), jobs.processors[job]);
        slowdowns += state.slowdown(job, wait);
        work += (double) jobs.run[job] * jobs.processors[job];
        lastEnd = Math.max(lastEnd, jobs.submit[job] + wait + jobs.run[job]);
      }
    }
    Outcome outcome =
        waits.outcome(slowdowns / Math.max(1, waits.count()), state.end - state.first, started);
    outcome.details().put(Outcome.MEAN_WAIT, waits.mean());
    outcome
        .details()
        .put(UTILISATION, work / state.processors / (double) (lastEnd - jobs.submit[state.first]));
    outcome
        .details()
        .put(
            Unplaceable.COUNT,
            log.map(known -> known.unplaceableAmong(state.first, state.end)).orElse(0.0));
    log.ifPresent(
        known -> outcome.details().put(NO_RUN_TIME, known.unrunAmong(state.first, state.end)));
    return outcome;
  }

  void forEachWork(Consumer<JobRecord> each) {
    Optional<IntFunction<JobsOfLog.Named>> names = log.map(JobsOfLog::newNames);
    // Further arrivals are not the log's.
    int end = Math.min(state.arrivedEnd(), log.map(known -> known.jobs.count()).orElse(state.end));
    for (int i = state.first; i < end; i++) {
      int job = i;
      Optional<JobsOfLog.Named> named = names.map(of -> of.apply(job));
      long recorded = log.map(known -> known.recordedWait(job)).orElse(Table.BLANK);
      each.accept(
          new JobRecord(
              named.map(JobsOfLog.Named::id).orElseGet(() -> Integer.toString(job)),
              named.map(JobsOfLog.Named::partition).orElse(""),
              (double) state.jobs.processors[job] / state.processors,
              since(state.jobs.submit[job]),
              Table.seconds(state.waitMicros(job)),
              Table.seconds(state.jobs.run[job]),
              state.startMicros(job) != BatchState.NOT_YET,
              recorded == Table.BLANK ? Double.NaN : Table.seconds(recorded),
              named.map(JobsOfLog.Named::logged).orElse(null)));
    }
  }

  private double since(long micros) {
    return Table.seconds(micros - state.jobs.submit[state.first]);
  }

  /** A job is drawn on the lowest lanes that are free, which need not lie together. */
  Film film() {
    Jobs jobs = state.jobs;
    List<Integer> started =
        IntStream.range(state.first, state.end)
            .filter(job -> state.startMicros(job) != BatchState.NOT_YET)
            .boxed()
            .sorted(Comparator.comparingLong(state::startMicros))
            .toList();
    Gantt chart = new Gantt(state.processors, since(state.nowMicros));
    long[] freeAt = new long[state.processors];
    for (int job : started) {
      long start = state.startMicros(job);
      long end = start + jobs.run[job];
      chart.waits(since(jobs.submit[job]), since(start));
      chart.busy(since(start), since(end), jobs.processors[job]);
      for (int lane = 0, left = jobs.processors[job];
          !chart.full() && left > 0 && lane < freeAt.length;
          lane++) {
        int from = lane;
        for (; left > 0 && lane < freeAt.length && freeAt[lane] <= start; lane++, left--) {
          freeAt[lane] = end;
        }
        if (lane > from) {
          chart.bar(since(start), since(end), from, lane - from, job - state.first);
        }
      }
    }
    return chart.film();
  }

  Map<String, Double> statistics() {
    Jobs jobs = state.jobs;
    double work =
        IntStream.range(state.first, state.end)
            .mapToDouble(job -> Table.seconds(jobs.run[job]) * jobs.processors[job])
            .sum();
    return new TreeMap<>(
        Map.of(
            "jobs",
            (double) state.end - state.first,
            "offered_load_percent",
            100 * work / state.processors / Math.max(1, since(jobs.submit[state.end - 1]))));
  }
}
