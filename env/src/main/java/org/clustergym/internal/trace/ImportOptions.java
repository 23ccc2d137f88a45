package org.clustergym.internal.trace;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about an import, beyond where its files are. Null is "not said".
 *
 * @param mapped new names for columns and resources, in every file
 * @param ignored columns and resources to leave out, in every file
 * @param zone that of dates with no offset
 * @param timeUnit that of moments that are bare numbers
 * @param encoding that of every file without a byte-order mark
 * @param attributes columns to show to policies, each as NAME or NAME=duration
 */
public record ImportOptions(
    Map<String, String> mapped,
    List<String> ignored,
    @Nullable ZoneId zone,
    @Nullable RepeatedHour repeatedHour,
    @Nullable TimeUnit timeUnit,
    Charset encoding,
    List<String> attributes) {
  /** The names that scenarios have settings for. */
  public static final List<String> USUAL_RESOURCES = List.of("cpu", "gpu", "memory");

  public static final ImportOptions NONE = new ImportOptions(Map.of(), List.of(), null, null, null);

  public static final String ATTRIBUTE = "--attribute";
  public static final List<String> NAME_FLAGS = List.of("--map", "--ignore");
  public static final List<String> NAME_AND_TIME_FLAGS =
      List.of("--map", "--ignore", "--time-zone", "--repeated-hour", "--time-unit");
  public static final List<String> ALL_FLAGS =
      Stream.concat(NAME_AND_TIME_FLAGS.stream(), Stream.of(ATTRIBUTE)).toList();

  /** Which is meant by a local time that came twice, as clocks went back. */
  public enum RepeatedHour {
    FIRST,
    SECOND
  }

  public enum TimeUnit {
    SECONDS,
    /** Since the end of 1899, as spreadsheets count them. */
    DAYS
  }

  public ImportOptions {
    if (mapped.values().stream().anyMatch(String::isBlank)) {
      throw new InputException("--map needs a name after the =, as in --map mem=memory");
    }
    if (repeatedHour != null && zone == null) {
      throw new InputException("--repeated-hour needs the log's zone. Add --time-zone");
    }
  }

  /** For files in UTF-8. */
  public ImportOptions(
      Map<String, String> mapped,
      List<String> ignored,
      @Nullable ZoneId zone,
      @Nullable RepeatedHour repeatedHour,
      @Nullable TimeUnit timeUnit) {
    this(mapped, ignored, zone, repeatedHour, timeUnit, StandardCharsets.UTF_8, List.of());
  }

  /** Refuses a flag that would have no effect on this format. */
  public void requireHeededBy(String format, List<String> heeded) {
    List<Boolean> given =
        List.of(
            !mapped.isEmpty(),
            !ignored.isEmpty(),
            zone != null,
            repeatedHour != null,
            timeUnit != null,
            !attributes.isEmpty());
    for (int i = 0; i < given.size(); i++) {
      if (given.get(i) && !heeded.contains(ALL_FLAGS.get(i))) {
        throw new InputException(
            "the format %s does not use %s. Leave it out".formatted(format, ALL_FLAGS.get(i)));
      }
    }
  }

  /** The name by which a column or resource is read; empty if it is ignored. */
  public String renamed(String name) {
    String renamed =
        mapped.entrySet().stream()
            .filter(entry -> alike(entry.getKey(), name))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(name);
    return ignored.stream().anyMatch(each -> alike(each, name) || alike(each, renamed))
        ? ""
        : renamed;
  }

  /** The flags that settle amounts which jobs ask for and which go by none of the known names. */
  public static String waysToMatch(List<String> asked, List<String> known) {
    String first = word(asked.get(0));
    List<String> others = known.stream().map(ImportOptions::word).toList();
    String near =
        others.stream()
            .filter(name -> name.contains(first) || first.contains(name))
            .findFirst()
            .orElse("NAME");
    // Scenarios have settings for the usual names, so those are kept.
    String pair = USUAL_RESOURCES.contains(first) ? near + "=" + first : first + "=" + near;
    String map =
        "If %s is %s, in the same unit, add --map %s. "
            .formatted(
                first,
                others.contains(near) ? near : "another name for " + String.join(" or ", others),
                pair);
    return "%sTo simulate without %s, add --ignore %s"
        .formatted(
            others.isEmpty() ? "" : map,
            asked.size() == 1 ? "it" : "them",
            asked.stream().map(ImportOptions::word).collect(Collectors.joining(",")));
  }

  /** A name as it can be pasted into a shell. */
  public static String word(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}/]+", "_");
  }

  private static boolean alike(String one, String other) {
    return word(one).replace("_", "").equals(word(other).replace("_", ""));
  }
}
