package org.clustergym.internal.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rows as aligned text: numbers to the right, the rest to the left. */
final class TextTable {
  private static final Pattern NUMERIC =
      Pattern.compile("[-+=]?\\d[\\d,.]*(%| s| min| h| days)?( \\(.*\\))?");

  private final List<List<String>> rows = new ArrayList<>();

  /** Formats counts with thousands separators, and decimals to one place. */
  TextTable row(Object... cells) {
    rows.add(Arrays.stream(cells).map(TextTable::format).toList());
    return this;
  }

  private static String format(Object cell) {
    String pattern = cell instanceof Double ? "%,.1f" : cell instanceof Number ? "%,d" : "%s";
    return String.format(Locale.ROOT, pattern, cell);
  }

  @Override
  public String toString() {
    List<StringBuilder> lines = Stream.generate(StringBuilder::new).limit(rows.size()).toList();
    for (int column = 0; !rows.isEmpty() && column < rows.get(0).size(); column++) {
      int at = column;
      List<String> cells = rows.stream().map(row -> row.get(at)).toList();
      int width = Math.max(1, cells.stream().mapToInt(String::length).max().orElseThrow());
      String align = cells.stream().anyMatch(NUMERIC.asMatchPredicate()) ? "%" : "%-";
      for (int row = 0; row < cells.size(); row++) {
        lines.get(row).append(String.format(align + width + "s  ", cells.get(row)));
      }
    }
    return lines.stream()
        .map(line -> line.toString().stripTrailing() + "\n")
        .collect(Collectors.joining());
  }
}
