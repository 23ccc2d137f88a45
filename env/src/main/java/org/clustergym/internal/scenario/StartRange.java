package org.clustergym.internal.scenario;

import org.clustergym.InputException;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Settings;

/** The seconds at which an episode of a split may start, so that it ends within the split. */
public record StartRange(long fromSeconds, int starts) {
  public static StartRange of(Settings config, String split, TraceStore store, long horizonMicros) {
    String key = "splits." + split;
    long fromSeconds = config.wholeNumber(key + ".from_s", 0, Table.MAX_SECONDS);
    long toSeconds =
        Math.min(
            config.wholeNumber("workload.until_s", 1, Table.MAX_SECONDS),
            config.wholeNumber(key + ".to_s", 0, Table.MAX_SECONDS));
    long storedSeconds = store.manifest().endMicros() / Table.MICROS_PER_SECOND;
    if (storedSeconds < toSeconds) {
      throw new InputException(
          "the trace store '%s' ends at %d s, and the %s split at %d s. Import more parts, or set workload.until_s=%d"
              .formatted(store.name(), storedSeconds, split, toSeconds, storedSeconds));
    }
    long starts = toSeconds - fromSeconds - horizonMicros / Table.MICROS_PER_SECOND;
    if (starts < 1) {
      throw new InputException(
          "the %s split, from %d s to %d s, is no longer than an episode. Lower episode.horizon_s, or raise workload.until_s and %s.to_s"
              .formatted(split, fromSeconds, toSeconds, key));
    }
    return new StartRange(fromSeconds, (int) starts);
  }

  public long drawMicros(Rng rng) {
    return (fromSeconds + rng.nextInt(starts)) * Table.MICROS_PER_SECOND;
  }

  /** The mean share of their time that two episodes have in common. */
  public double overlap(long horizonMicros) {
    return Windows.overlap(starts, horizonMicros / Table.MICROS_PER_SECOND);
  }
}
