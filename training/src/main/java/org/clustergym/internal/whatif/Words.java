package org.clustergym.internal.whatif;

import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;
import org.clustergym.internal.evaluation.Estimate;

/** Numbers and lists as an answer writes them for people. */
final class Words {
  /** Anything less is written as 0. */
  private static final double SMALLEST = 0.0005;

  private Words() {}

  /** A unit of time, which is used from twice its length on. */
  record TimeUnit(String name, double seconds) {
    private static final List<TimeUnit> ALL =
        List.of(
            new TimeUnit("days", 86_400),
            new TimeUnit("h", 3600),
            new TimeUnit("min", 60),
            new TimeUnit("s", 1));

    static TimeUnit of(double seconds) {
      return ALL.stream()
          .filter(unit -> Math.abs(seconds) >= 2 * unit.seconds)
          .findFirst()
          .orElse(ALL.get(ALL.size() - 1));
    }
  }

  /** As in "4.2 s", "35 min" or "3.1 days". */
  static String time(double seconds) {
    return time(new Estimate(seconds, null, null));
  }

  /** With at least two digits that count, down to thousandths. */
  static String number(double value) {
    double size = Math.abs(value);
    if (size < SMALLEST) {
      return "0";
    }
    return (size >= 100 || value == Math.rint(value)
            ? "%,.0f"
            : size >= 1 ? "%.1f" : size >= 0.1 ? "%.2f" : "%.3f")
        .formatted(value);
  }

  /** As in "-5 min (-7 to -2)". */
  static String difference(Estimate estimate) {
    return estimate(estimate, value -> (value >= SMALLEST ? "+" : "") + number(value));
  }

  /** As in "5 min (2 to 7)". */
  static String time(Estimate estimate) {
    return estimate(estimate, Words::number);
  }

  /** An interval of no width is left out. */
  private static String estimate(Estimate seconds, DoubleFunction<String> number) {
    TimeUnit unit = TimeUnit.of(seconds.value());
    String value = number.apply(seconds.value() / unit.seconds) + " " + unit.name;
    return seconds.low() == null
            || seconds.high() == null
            || seconds.high() - seconds.low() < SMALLEST
        ? value
        : "%s (%s to %s)"
            .formatted(
                value,
                number.apply(seconds.low() / unit.seconds),
                number.apply(seconds.high() / unit.seconds));
  }

  static String percent(double share) {
    return "%,.0f%%".formatted(100 * share);
  }

  static String count(long count, String noun) {
    return "%,d %s%s".formatted(count, noun, count == 1 ? "" : "s");
  }

  /** As in "a, b and c". */
  static String list(List<String> items) {
    int last = items.size() - 1;
    return last < 1
        ? String.join("", items)
        : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
  }

  /** As in "a, b and 7 more". */
  static String some(List<String> items, int most) {
    return list(
        items.size() <= most
            ? items
            : Stream.concat(items.stream().limit(most), Stream.of(items.size() - most + " more"))
                .toList());
  }
}
