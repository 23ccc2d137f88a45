package org.clustergym.internal.scenario.staging;

import java.util.List;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;

/** A staging episode's links, files and jobs. A job's number is that of its task. */
public final class StagingPlan implements StateCopy.Fixed {
  /** A segment fails with this chance, and is tried again after the delay. */
  public record Rules(long segmentBytes, double failureRate, long retryMicros) {
    static Rules of(Settings config) {
      return new Rules(
          config.wholeNumber("staging.segment_mb", 1, 1_000_000_000) * 1_000_000,
          config.number("staging.failure_rate", 0, 0.99),
          config.micros("staging.retry_s", 0, Table.MAX_SECONDS));
    }
  }

  private final Rules rules;
  private StagingTrace trace = new StagingTrace(List.of(), List.of(), List.of(), List.of());
  private long originMicros;
  private long seed;

  StagingPlan(Rules rules) {
    this.rules = rules;
  }

  /** The trace's times count from the origin. A machine beyond its nodes is down. */
  public void set(StagingTrace trace, long originMicros, long seed) {
    this.trace = trace;
    this.originMicros = originMicros;
    this.seed = seed;
  }

  public Rules rules() {
    return rules;
  }

  public StagingTrace trace() {
    return trace;
  }

  public long originMicros() {
    return originMicros;
  }

  /** Decides which segments fail. */
  public long seed() {
    return seed;
  }
}
