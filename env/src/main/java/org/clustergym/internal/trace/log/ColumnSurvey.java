package org.clustergym.internal.trace.log;

import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.NumberStyle;
import org.clustergym.internal.trace.ImportOptions;

/** Finds which of a table's columns, from some first one on, hold amounts and not text. */
public final class ColumnSurvey {
  /** Numbers that name a thing, such as the row numbers that pandas and R save. */
  private static final Pattern LABEL =
      Pattern.compile("unnamed(_\\d+)*|_\\d+|level_\\d|index|.*_id");

  private static final String OUTCOME =
      "(start|end|finish|wait)(_?time)?|.*ed_at|status|state|exit_?code";

  /** Numbers that tell what became of a job, or whose it is. */
  private static final Pattern HISTORY =
      Pattern.compile(OUTCOME + "|user|[ug]id|name|queue|partition");

  private static final Pattern ABOVE_ZERO = Pattern.compile("[^1-9eE-]*[1-9]");

  private final int first;
  private List<String> names = List.of();
  private long[] numbers = {};
  private long[] texts = {};
  private boolean[] positive = {};

  public ColumnSurvey(int first) {
    this.first = first;
  }

  /** Whether a column of this name tells what became of a job. */
  static boolean isOutcome(String name) {
    return ImportOptions.word(name).matches("duration|" + OUTCOME);
  }

  List<String> names() {
    return names;
  }

  public void add(CsvRow row) {
    if (names.isEmpty()) {
      names = row.columns();
      numbers = new long[names.size()];
      texts = new long[names.size()];
      positive = new boolean[names.size()];
    }
    for (int column = first; column < names.size(); column++) {
      String text = row.peek(column);
      if (NumberStyle.isNumber(StringUtils.removeStart(text, '-'))) {
        numbers[column]++;
        positive[column] = positive[column] || ABOVE_ZERO.matcher(text).lookingAt();
      } else if (!StringUtils.equalsAnyIgnoreCase(
          text, "", "-", "na", "n/a", "nan", "null", "none")) {
        texts[column]++;
      }
    }
  }

  /** The columns that are mostly numbers: one bad field does not turn amounts into text. */
  public List<String> amounts() {
    return where(column -> true);
  }

  /** Those of a table of jobs in which some job asks for more than nothing. */
  public List<String> asked() {
    return where(
        column ->
            positive[column] && !HISTORY.matcher(ImportOptions.word(names.get(column))).matches());
  }

  private List<String> where(IntPredicate wanted) {
    return IntStream.range(first, names.size())
        .filter(column -> numbers[column] > 0 && numbers[column] >= texts[column])
        .filter(wanted)
        .mapToObj(names::get)
        .filter(name -> !LABEL.matcher(ImportOptions.word(name)).matches())
        .toList();
  }
}
