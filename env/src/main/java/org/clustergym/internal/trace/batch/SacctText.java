package org.clustergym.internal.trace.batch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvDialect;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvRow;
import org.jspecify.annotations.Nullable;

/**
 * The text of {@code sacct --parsable2}. Slurm quotes nothing, so a job's name or command may hold
 * the delimiter or a line break. This puts such rows together again.
 */
final class SacctText implements CsvDialect {
  private static final Pattern UNDERLINE = Pattern.compile("(?m)^ *-{3,} +-{3}");
  private static final Pattern SUBMIT = Pattern.compile("(?i)\\bsubmit\\b");
  private static final Pattern OTHER_NAME =
      Pattern.compile("(?i)\\b(jobid(raw)?|start|elapsed)\\b");
  private static final Pattern HEADER =
      Pattern.compile("\\w++([^\\w\"]{1,16}+)\\w++(?:\\1\\w*+)++");

  /** An item of a list of resources, such as cpu=4 or gpu:a100:1. */
  private static final Pattern ITEM = Pattern.compile("([a-z][\\w/:.-]{0,99})([=:])\\d[\\w.]*");

  private static final int MAX_FIELDS = 10_000;

  private final Path file;
  private final Consumer<String> skipped;
  private String separator = "|";
  private @Nullable SacctLayout layout;
  private boolean anyRow;

  /** The fields so far of a row that goes on in the next line. */
  private final List<String> begun = new ArrayList<>();

  private long begunLine;

  private SacctText(Path file, Consumer<String> skipped) {
    this.file = file;
    this.skipped = skipped;
  }

  /** Whether a file begins as Slurm's tables do when they are printed for the eye. */
  static boolean hasFixedWidths(String head) {
    return head.lines().limit(3).anyMatch(line -> UNDERLINE.matcher(line).lookingAt());
  }

  /** {@code head} is the start of the file. */
  static void read(Path file, String head, Consumer<CsvRow> rows, Consumer<String> skipped) {
    if (hasFixedWidths(head)) {
      throw new InputException(
          file
              + ":1: its columns have fixed widths, which cut values short. Run sacct with --parsable2");
    }
    if (!head.isBlank() && !SUBMIT.matcher(head).find()) {
      throw new InputException(
          file
              + (OTHER_NAME.matcher(head.lines().findFirst().orElse("")).find()
                  ? ":1: the header lacks Submit. Add it to sacct's --format"
                  : ":1: no header names the columns. Run sacct with --parsable2, and without --noheader"));
    }
    SacctText text = new SacctText(file, skipped);
    CsvFile.read(file, SacctRow.COLUMNS, text, rows, skipped);
    if (!text.begun.isEmpty()) {
      throw text.broken();
    }
  }

  /** Whatever stands between the header's names, as {@code --delimiter} takes any text. */
  @Override
  public String separator(String line) {
    Matcher header = HEADER.matcher(line);
    separator =
        header.matches() && header.group(1).equals(header.group(1).strip())
            ? header.group(1)
            : CsvDialect.super.separator(line);
    return separator;
  }

  @Override
  public String @Nullable [] row(List<String> header, String[] pieces, long line) {
    if (layout == null) {
      layout = new SacctLayout(header);
    }
    boolean couldEndText =
        anyRow
            && layout.endsInText()
            && !layout.startsRow(Arrays.asList(pieces))
            && !layout.hasTime(Arrays.asList(pieces));
    if (begun.isEmpty() && pieces.length == header.size() && !couldEndText) {
      return whole(pieces, layout, line);
    }
    List<String> fields = separator.equals(",") ? withWholeLists(pieces) : Arrays.asList(pieces);
    List<String[]> readings = layout.readings(fields);
    if (readings.isEmpty() && fields.stream().skip(header.size()).allMatch(String::isEmpty)) {
      readings = layout.readings(fields.stream().limit(header.size()).toList());
    }
    if (!begun.isEmpty()) {
      // A whole row continues nothing, unless it starts in the middle of a text.
      boolean inFirstColumn =
          layout.startsWithText() && !layout.startsRow(begun) && !layout.hasTime(begun);
      if ((!readings.isEmpty() && !inFirstColumn) || begun.size() > MAX_FIELDS) {
        throw broken();
      }
      // No column that is read takes a line break, so the text around it does not matter.
      begun.set(begun.size() - 1, "\n");
      begun.addAll(fields.subList(1, fields.size()));
      readings = layout.readings(begun);
      skipped.accept("rest_of_a_row");
    } else if (readings.isEmpty() && couldEndText) {
      skipped.accept("rest_of_a_row");
    } else {
      begun.addAll(fields);
      begunLine = line;
    }
    if (readings.size() > 1) {
      throw new InputException(
          "%s:%d: free text holds the delimiter, and the row can be read in two ways. Leave such columns as JobName out of sacct's --format, or give it --delimiter='^|^'"
              .formatted(file, begunLine));
    }
    if (readings.isEmpty()) {
      return null;
    }
    begun.clear();
    return whole(readings.get(0), layout, begunLine);
  }

  private String[] whole(String[] row, SacctLayout columns, long line) {
    anyRow = true;
    if (!columns.contradiction(row).isEmpty()) {
      throw new InputException(
          "%s:%d: the header has %s twice, and the row's two values differ. Keep one"
              .formatted(file, line, columns.contradiction(row)));
    }
    return row;
  }

  /** Its --format may name a column twice. */
  @Override
  public boolean checksRepeats() {
    return true;
  }

  /**
   * Under {@code --delimiter=,} a list of resources falls apart. A repeated name starts another.
   */
  private static List<String> withWholeLists(String[] pieces) {
    List<String> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    String sign = "";
    for (String piece : pieces) {
      Matcher item = ITEM.matcher(piece);
      boolean listed = item.matches();
      if (listed
          && item.group(2).equals(sign)
          && names.size() < 100
          && !item.group(1).equals("billing")
          && names.add(item.group(1))) {
        fields.set(fields.size() - 1, fields.get(fields.size() - 1) + "," + piece);
      } else {
        fields.add(piece);
        names = new HashSet<>(Collections.singleton(listed ? item.group(1) : ""));
        sign = listed ? item.group(2) : "";
      }
    }
    return fields;
  }

  private InputException broken() {
    return new InputException(
        "%s:%d: the row's fields do not match the header's. If the file is cut short, copy it again; else correct the row"
            .formatted(file, begunLine));
  }
}
