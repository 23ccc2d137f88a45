package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import org.clustergym.internal.util.Search;

/**
 * The site's priority as an episode goes. Like Slurm, it works out ages and fair shares once in
 * each period, and they stand still in between.
 */
final class PriorityClock {
  /** Under priority/basic, priorities count down from here. A float holds each of them exactly. */
  private static final double FIRST_BY_SUBMISSION = 1 << 24;

  private final BatchState state;
  private final Priorities settings;
  private final ShareTree tree;
  private final long bootMicros;

  // By association.
  private final double[] usage;
  private final double[] factors;
  private final double[] rates;
  private final int[] runningJobs;

  /** Its usage since the last period, less its rate times the time since then. */
  private final double[] offsets;

  private long calculatedMicros;

  PriorityClock(BatchState state, Site site) {
    this.state = state;
    settings = site.rules().priorities();
    tree = site.rules().tree();
    bootMicros = site.bootMicros();
    usage = new double[settings.fairShareWeight() == 0 ? 0 : tree.size()];
    factors = new double[usage.length];
    rates = new double[usage.length];
    runningJobs = new int[usage.length];
    offsets = new double[usage.length];
    calculatedMicros = settings.periodMicros() == 0 ? state.nowMicros : periodAt(state.nowMicros);
    calculateFactors();
  }

  private long periodAt(long micros) {
    return micros - Math.floorMod(micros - bootMicros, settings.periodMicros());
  }

  /** When priorities next change; Long.MAX_VALUE if they never do. */
  long nextMicros() {
    return settings.periodMicros() == 0
        ? Long.MAX_VALUE
        : calculatedMicros + settings.periodMicros();
  }

  /** Call this before the moment's jobs start or end. Says whether priorities have changed. */
  boolean advanceTo(long nowMicros) {
    if (nowMicros < nextMicros()) {
      return false;
    }
    double span = (double) (periodAt(nowMicros) - calculatedMicros);
    double decay =
        settings.halfLifeMicros() == 0
            ? 0
            : Math.log(2) * span / (double) settings.halfLifeMicros();
    double kept = StrictMath.exp(-decay);
    double keptOfNew = decay == 0 ? 1 : -StrictMath.expm1(-decay) / decay;
    for (int each = 0; each < usage.length; each++) {
      usage[each] =
          usage[each] * kept + Math.max(0, offsets[each] + rates[each] * span) * keptOfNew;
    }
    Arrays.fill(offsets, 0);
    calculatedMicros = periodAt(nowMicros);
    calculateFactors();
    return true;
  }

  private void calculateFactors() {
    if (usage.length > 0) {
      tree.factors(usage, settings, factors);
    }
  }

  /** Counts a job that starts, or with a sign of -1 one that ends. */
  void count(JobQueue queue, long nowMicros, int sign) {
    if (usage.length > 0) {
      int association = queue.standing.association();
      runningJobs[association] += sign;
      // Exactly 0 when nothing runs, whatever rounding has left.
      rates[association] =
          runningJobs[association] == 0 ? 0 : rates[association] + sign * queue.usageRate;
      offsets[association] -= sign * queue.usageRate * (double) (nowMicros - calculatedMicros);
    }
  }

  /** A waiting job's priority. */
  double of(JobQueue queue, int job) {
    Jobs jobs = state.jobs;
    if (settings.bySubmission()) {
      long submitted = jobs.submit[job] - jobs.held[job];
      // A job that was held goes just before the first that arrived after it was submitted.
      return jobs.held[job] == 0
          ? FIRST_BY_SUBMISSION - 2.0 * (job - state.first) - 1
          : FIRST_BY_SUBMISSION
              - 2.0
                  * Search.first(job - state.first, i -> jobs.submit[state.first + i] > submitted);
    }
    return settings.of(
        queue.fixedPriority,
        calculatedMicros - jobs.submit[job],
        usage.length == 0 ? 0 : factors[queue.standing.association()]);
  }
}
