package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.trace.Table;

/** The values of Slurm's settings, as it prints and reads them. */
public final class SlurmValues {
  private static final Pattern TIME =
      Pattern.compile("(?:(\\d{1,5})-)?(\\d{1,8})(?::(\\d{1,6}))?(?::(\\d{1,6}))?");
  private static final Pattern AMOUNT =
      Pattern.compile("(?i)(\\d{1,15}(?:\\.\\d{0,15})?)([KMGTP]?)");
  private static final BigDecimal MEBI = BigDecimal.valueOf(1 << 20);
  private static final String MEMORY = "mem";

  /** What kind of value a setting takes. */
  enum Form {
    COUNT,
    POSITIVE,
    NUMBER,
    SHARE,
    TIME,
    TRES,
    WEIGHTS,
    WORDS,
    NAME,
    YES_OR_NO,
    PRIORITY_PLUGIN,
    SCHEDULER_PLUGIN;

    /** One way to write the value; empty for none. */
    String plain(String text) {
      if (this == POSITIVE ? text.isEmpty() : isUnset(text)) {
        return "";
      }
      String lower = text.toLowerCase(Locale.ROOT);
      return switch (this) {
        case COUNT -> whole(text, 0);
        case POSITIVE -> whole(text, 1);
        case NUMBER -> digits(BigDecimal.valueOf(Quantities.number(text, 0, 1e9)));
        case SHARE -> lower.equals("parent") ? lower : whole(text, 0);
        case TIME -> time(micros(text) / Table.MICROS_PER_SECOND);
        case TRES -> tresText(tres(text));
        case WEIGHTS ->
            weights(text).isEmpty() ? "" : String.join(",", words(text)).toLowerCase(Locale.ROOT);
        case WORDS -> String.join(",", words(text));
        case NAME -> lower;
        case YES_OR_NO ->
            StringUtils.equalsAny(
                    oneOf(lower, "yes", "no", "true", "false", "1", "0"), "yes", "true", "1")
                ? "YES"
                : "NO";
        case PRIORITY_PLUGIN -> oneOf(lower, "priority/multifactor", "priority/basic");
        case SCHEDULER_PLUGIN -> oneOf(lower, "sched/backfill", "sched/builtin");
      };
    }
  }

  private SlurmValues() {}

  /** Whether this is one of Slurm's ways to say that there is no value, or no limit. */
  static boolean isUnset(String text) {
    return StringUtils.equalsAnyIgnoreCase(
        text, "", "-1", "(null)", "N/A", "NONE", "UNLIMITED", "INFINITE");
  }

  private static String oneOf(String text, String... choices) {
    if (!List.of(choices).contains(text)) {
      throw Quantities.invalid(text, choices[0] + " or " + choices[1]);
    }
    return text;
  }

  private static String whole(String text, long least) {
    long number = NumberUtils.toLong(text.replaceFirst("\\.0+$", ""), -1);
    if (number < least || number > 0xffff_ffffL) {
      throw Quantities.invalid(text, "a whole number from " + least + " to 4294967295");
    }
    return Long.toString(number);
  }

  private static String digits(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  /** The items of a list, in capitals and in order. */
  public static List<String> words(String text) {
    return Stream.of(StringUtils.split(text.toUpperCase(Locale.ROOT), ", "))
        .distinct()
        .sorted()
        .toList();
  }

  /** From minutes, m:s, h:m:s, d-h, d-h:m or d-h:m:s. */
  public static long micros(String text) {
    Matcher parts = TIME.matcher(text);
    if (!parts.matches()) {
      throw Quantities.invalid(text, "minutes, or a time such as 12:00:00 or 7-0");
    }
    long[] units =
        parts.group(1) != null || parts.group(4) != null
            ? new long[] {86_400, 3600, 60, 1}
            : new long[] {0, 60, 1, 0};
    long seconds = 0;
    for (int i = 0; i < units.length; i++) {
      seconds += units[i] * NumberUtils.toLong(parts.group(i + 1));
    }
    return seconds * Table.MICROS_PER_SECOND;
  }

  private static String time(long seconds) {
    return String.format(
        Locale.ROOT,
        "%s%02d:%02d:%02d",
        seconds < 86_400 ? "" : seconds / 86_400 + "-",
        seconds / 3600 % 24,
        seconds / 60 % 60,
        seconds % 60);
  }

  /**
   * A list such as cpu=4,mem=8G, by Slurm's names. Memory is in bytes, and -1 takes an item out.
   */
  public static SortedMap<String, BigDecimal> tres(String text) {
    SortedMap<String, BigDecimal> amounts = new TreeMap<>();
    for (String item : StringUtils.split(text, ',')) {
      if (item.strip().endsWith("=-1")) {
        amounts.remove(name(item));
      } else {
        Matcher amount = amount(item, "cpu=32,mem=64G");
        amounts.put(name(item), new BigDecimal(amount.group(1)).multiply(unit(item, amount)));
      }
    }
    return amounts;
  }

  private static String tresText(Map<String, BigDecimal> amounts) {
    return amounts.entrySet().stream()
        .map(
            each ->
                each.getKey()
                    + "="
                    + (each.getKey().equals(MEMORY)
                        ? digits(each.getValue().divide(MEBI, MathContext.DECIMAL64)) + "M"
                        : digits(each.getValue())))
        .collect(Collectors.joining(","));
  }

  /** A list such as CPU=1,Mem=0.25G, in which a unit says how much of a resource weighs that. */
  public static SortedMap<String, Double> weights(String text) {
    SortedMap<String, Double> weights = new TreeMap<>();
    for (String item : StringUtils.split(text, ',')) {
      Matcher amount = amount(item, "CPU=1,Mem=0.25G");
      weights.put(
          name(item), Double.parseDouble(amount.group(1)) / unit(item, amount).doubleValue());
    }
    return weights;
  }

  private static String name(String item) {
    return StringUtils.substringBefore(item, '=').strip().toLowerCase(Locale.ROOT);
  }

  private static Matcher amount(String item, String example) {
    Matcher amount = AMOUNT.matcher(StringUtils.substringAfter(item, '=').strip());
    if (!amount.matches() || name(item).isEmpty()) {
      throw Quantities.invalid(item, "a list such as " + example);
    }
    return amount;
  }

  private static BigDecimal unit(String item, Matcher amount) {
    return amount.group(2).isEmpty() && name(item).equals(MEMORY)
        ? MEBI
        : SacctRow.count("1" + amount.group(2));
  }

  /** The name that a cluster's list of resources has for one of Slurm's, such as gres/gpu. */
  public static String resource(String tres) {
    return tres.equals(MEMORY) ? BatchJob.MEMORY : StringUtils.removeStart(tres, "gres/");
  }
}
