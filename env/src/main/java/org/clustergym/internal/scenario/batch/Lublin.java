package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Search;

/**
 * Synthetic jobs after Lublin and Feitelson (JPDC 63, 2003), with their figures for all jobs
 * together. Their model has no users or estimates, so those are our own additions: a user's jobs
 * are of similar length, and an estimate is a round number of up to ten times the run time.
 */
final class Lublin {
  private static final double SERIAL = 0.244;
  private static final double POWER_OF_TWO = 0.576;
  private static final int HALF_HOUR_S = 1800;
  private static final int USERS = 36;
  private static final long[] ROUND_MINUTES = {
    5, 15, 30, 60, 120, 240, 480, 720, 1080, 1440, 2880, 4320
  };

  /** For each half hour of the day, its arrivals relative to the mean. */
  private static final double[] RUSH = rush();

  private Lublin() {}

  /** A gamma density over the half hours from 5:30 on. */
  private static double[] rush() {
    double[] weights = new double[48];
    for (int slot = 11; slot < 59; slot++) {
      weights[(slot - 1) % 48] = StrictMath.pow(slot, 8.1737 - 1) * StrictMath.exp(-slot / 3.9631);
    }
    double mean = Arrays.stream(weights).average().orElseThrow();
    return Arrays.stream(weights).map(weight -> weight / mean).toArray();
  }

  static void fill(Jobs jobs, int processors, double load, long seed) {
    Rng rng = new Rng(seed);
    jobs.users = USERS;
    double high = StrictMath.log(processors) / StrictMath.log(2);
    double seconds = 86_400 * rng.nextDouble();
    for (int job = 0; job < jobs.count(); job++) {
      seconds =
          after(seconds, StrictMath.exp(gammaBelow(rng, 10.2303 * 1.0225, 0.4871, 13)) / load);
      jobs.submit[job] = ((long) seconds) * Table.MICROS_PER_SECOND;
      jobs.processors[job] = size(rng, processors, high);
      double logRun =
          rng.nextDouble() < 0.78 - 0.0054 * jobs.processors[job]
              ? gammaBelow(rng, 4.2, 0.94, 12)
              : gammaBelow(rng, 312, 0.03, 12);
      long run = (long) StrictMath.exp(logRun);
      // Powers are rounded so coarsely here that their last bit does not matter.
      double guess = (double) run * Math.pow(10, rng.nextDouble());
      int round =
          Search.first(ROUND_MINUTES.length - 1, i -> (double) (60 * ROUND_MINUTES[i]) >= guess);
      jobs.run[job] = run * Table.MICROS_PER_SECOND;
      jobs.estimate[job] = 60 * ROUND_MINUTES[round] * Table.MICROS_PER_SECOND;
      jobs.user[job] = (int) Math.max(0, Math.min(USERS - 1, 3 * (logRun + rng.nextGaussian())));
    }
  }

  /** A gap passes more quickly in the rush hours. */
  private static double after(double seconds, double gap) {
    for (long slot = (long) (seconds / HALF_HOUR_S); ; slot++) {
      double rate = RUSH[(int) (slot % RUSH.length)];
      double end = (double) (slot + 1) * HALF_HOUR_S;
      if (gap < (end - seconds) * rate) {
        return seconds + gap / rate;
      }
      gap -= (end - seconds) * rate;
      seconds = end;
    }
  }

  /** {@code high} is the binary logarithm of the processors. */
  private static int size(Rng rng, int processors, double high) {
    double kind = rng.nextDouble();
    double middle = Math.max(0.8, high - 2.5);
    double log =
        rng.nextDouble() < 0.86
            ? 0.8 + (middle - 0.8) * rng.nextDouble()
            : middle + (high - middle) * rng.nextDouble();
    if (kind < SERIAL) {
      return 1;
    }
    return (int)
        Math.min(
            processors,
            kind < SERIAL + POWER_OF_TWO
                ? 1L << (int) Math.rint(log)
                : Math.round(Math.pow(2, log)));
  }

  /** Marsaglia and Tsang's method, drawn again until it is below a limit. */
  private static double gammaBelow(Rng rng, double shape, double scale, double limit) {
    double d = shape - 1.0 / 3;
    while (true) {
      double normal = rng.nextGaussian();
      double root = 1 + normal / Math.sqrt(9 * d);
      double v = root * root * root;
      if (root <= 0) {
        continue;
      }
      double uniform = 1 - rng.nextDouble();
      double square = normal * normal;
      // The first test implies the second, and nearly always saves its logarithms.
      if ((uniform < 1 - 0.0331 * square * square
              || StrictMath.log(uniform) < square / 2 + d - d * v + d * StrictMath.log(v))
          && d * v * scale < limit) {
        return d * v * scale;
      }
    }
  }
}
