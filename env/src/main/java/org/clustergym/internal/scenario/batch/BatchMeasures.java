package org.clustergym.internal.scenario.batch;

import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/** What a batch episode adds to its ledger: its own measures, and what its log says of each job. */
final class BatchMeasures implements StateCopy.Fixed {
  static final Measure SLOWDOWN = new Measure("bounded_slowdown", "", Measure.Better.LOWER, 1);
  private static final Measure UTILISATION = Measure.share("utilisation", Measure.Better.HIGHER);
  private static final Measure NO_RUN_TIME =
      new Measure("left_out_for_no_run_time", "", Measure.Better.NEITHER);

  private final BatchState state;
  private final Optional<JobsOfLog> log;
  private @Nullable IntFunction<JobsOfLog.Named> names;

  BatchMeasures(BatchState state, Optional<JobsOfLog> log) {
    this.state = state;
    this.log = log;
  }

  void declareIn(Ledger ledger) {
    ledger.cluster(state.processors, state.processors);
    measure(ledger, state::arrivedEnd, state::waitMicros);
    ledger.statistic("offered_load_percent", this::offeredLoadPercent);
    ledger.labels(this::label);
    if (log.isPresent()) {
      ledger.reference("recorded", this::tellRecord);
    }
  }

  /** Over the jobs before {@code end} whose wait is not blank. */
  private void measure(Ledger ledger, IntSupplier end, IntToLongFunction waitMicros) {
    ledger.measure(SLOWDOWN, () -> meanSlowdown(end.getAsInt(), waitMicros));
    ledger.measure(UTILISATION, () -> utilisation(end.getAsInt(), waitMicros));
    log.ifPresent(
        known -> {
          ledger.measure(Ledger.UNPLACEABLE, () -> known.unplaceableAmong(state.first, state.end));
          ledger.measure(NO_RUN_TIME, () -> known.unrunAmong(state.first, state.end));
        });
  }

  private void tellRecord(Ledger ledger) {
    long[] waits = state.jobs.recordedWait;
    measure(ledger, () -> state.end, job -> waits[job]);
    ledger.expect(state.end - state.first);
    for (int job = state.first; job < state.end; job++) {
      if (waits[job] != Table.BLANK) {
        ledger.advanceTo(0);
        int work = ledger.arrived(state.jobs.processors[job], state.jobs.user[job]);
        ledger.advanceTo(waits[job]);
        ledger.started(work, 0);
      }
    }
  }

  private double meanSlowdown(int end, IntToLongFunction waitMicros) {
    double sum = 0;
    int count = 0;
    for (int job = state.first; job < end; job++) {
      if (waitMicros.applyAsLong(job) != Table.BLANK) {
        sum += state.slowdown(job, waitMicros.applyAsLong(job));
        count++;
      }
    }
    return sum / Math.max(1, count);
  }

  private double utilisation(int end, IntToLongFunction waitMicros) {
    Jobs jobs = state.jobs;
    double work = 0;
    long lastEnd = jobs.submit[state.first] + 1;
    for (int job = state.first; job < end; job++) {
      if (waitMicros.applyAsLong(job) != Table.BLANK) {
        work += (double) jobs.run[job] * jobs.processors[job];
        lastEnd = Math.max(lastEnd, jobs.submit[job] + waitMicros.applyAsLong(job) + jobs.run[job]);
      }
    }
    return work / state.processors / (double) state.sinceStart(lastEnd);
  }

  private double offeredLoadPercent() {
    Jobs jobs = state.jobs;
    double work =
        IntStream.range(state.first, state.end)
            .mapToDouble(job -> Table.seconds(jobs.run[job]) * jobs.processors[job])
            .sum();
    return 100
        * work
        / state.processors
        / Math.max(1, Table.seconds(state.sinceStart(jobs.submit[state.end - 1])));
  }

  private @Nullable JobRecord label(int work, JobRecord plain) {
    int job = state.first + work;
    if (log.filter(known -> job >= known.jobs.count()).isPresent()) {
      return null; // A further arrival, which is not the log's.
    }
    names = work == 0 ? log.map(JobsOfLog::newNames).orElse(null) : names;
    JobsOfLog.Named named = names == null ? null : names.apply(job);
    long recorded = log.map(known -> known.recordedWait(job)).orElse(Table.BLANK);
    return new JobRecord(
        named == null ? Integer.toString(job) : named.id(),
        named == null ? "" : named.partition(),
        plain.size(),
        plain.submitSeconds(),
        plain.waitSeconds(),
        Table.seconds(state.jobs.run[job]),
        plain.started(),
        recorded == Table.BLANK ? Double.NaN : Table.seconds(recorded),
        named == null ? null : named.logged());
  }
}
