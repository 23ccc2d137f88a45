package org.clustergym.internal.whatif;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A log's span, cut into the longest periods of which it has several. They count from its first
 * submission.
 *
 * @param firstSubmitS in Unix time; null if the log has no dates
 */
record Periods(String unit, long seconds, @Nullable Double firstSubmitS) {
  static final long WEEK_SECONDS = 7 * 86_400;

  private static final int LEAST_PERIODS = 4;

  static Periods of(double spanSeconds, @Nullable Double firstSubmitS) {
    List<Periods> units =
        List.of(
            new Periods("week", WEEK_SECONDS, firstSubmitS),
            new Periods("day", 86_400, firstSubmitS),
            new Periods("6 hours", 6 * 3600, firstSubmitS),
            new Periods("hour", 3600, firstSubmitS),
            new Periods("10 minutes", 600, firstSubmitS),
            new Periods("2 minutes", 120, firstSubmitS));
    return units.stream()
        .filter(each -> spanSeconds >= (LEAST_PERIODS - 1) * each.seconds)
        .findFirst()
        .orElse(units.get(units.size() - 1));
  }

  /** What a group of a period is said to be by. */
  String by() {
    return seconds == WEEK_SECONDS ? unit : "period";
  }

  long numberOf(double submitSeconds) {
    return (long) (submitSeconds / (double) seconds);
  }

  /** When it starts, in UTC, or else its number from 1. */
  String name(long number) {
    return firstSubmitS == null
        ? Long.toString(number + 1)
        : DateTimeFormatter.ofPattern(seconds == WEEK_SECONDS ? "uuuu-MM-dd" : "uuuu-MM-dd HH:mm")
            .format(
                Instant.ofEpochSecond(firstSubmitS.longValue() + number * seconds)
                    .atOffset(ZoneOffset.UTC));
  }
}
