package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;

/**
 * Lets jobs keep coming after a log's export, since new ones overtake those that were pending. They
 * repeat a recent stretch of the log, which is as long as its longest wait and at most half of it.
 */
final class FurtherArrivals {
  static final String SETTING = "site.further_arrivals";

  /** Fewer jobs say too little of what comes next. */
  static final int LEAST_JOBS = 100;

  private FurtherArrivals() {}

  /** The log's jobs, and after them the further ones, which have no recorded wait. */
  static Jobs after(Jobs log, long exportMicros, Rng rng) {
    long longest =
        IntStream.range(0, log.count())
            .mapToLong(
                job ->
                    log.pending.get(job) ? exportMicros - log.submit[job] : log.recordedWait[job])
            .max()
            .orElse(0);
    long length = Math.max(0, Math.min(longest, (exportMicros - log.submit[0]) / 2));
    long from = exportMicros - length - (long) (rng.nextDouble() * (double) length);
    Jobs all =
        log.select(
            IntStream.concat(
                    IntStream.range(0, log.count()),
                    IntStream.range(0, log.count())
                        .filter(job -> log.submit[job] > from && log.submit[job] <= from + length))
                .toArray());
    long last = Math.max(exportMicros, log.submit[log.count() - 1]);
    for (int job = log.count(); job < all.count(); job++) {
      all.submit[job] += last - from;
    }
    Arrays.fill(all.recordedWait, log.count(), all.count(), Table.BLANK);
    return all;
  }
}
