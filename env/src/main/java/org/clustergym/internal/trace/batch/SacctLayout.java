package org.clustergym.internal.trace.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.clustergym.internal.io.CsvColumns;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that are read in a row with too many fields, by what their values look like.
 * The extra fields belong to columns that are not read.
 */
final class SacctLayout {
  private static final Pattern FREE_TEXT =
      Pattern.compile(
          "jobname|submitline|.*comment|workdir|constraints|extra|container|std(in|out|err)|wckey");
  private static final Pattern TIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\S*|\\d{10}");

  /** Columns that are not read, and whose values still show where a row's fields belong. */
  private static final Pattern NUMERIC_COLUMNS =
      Pattern.compile(
          "suspended|reserved|planned|(system|total|user)cpu|cputime(raw)?|[ug]id|priority|(derived)?exitcode|(assoc|wckey)id|dbindex|qosraw");

  private static final Pattern NUMERIC = Pattern.compile("INVALID|[\\d:.-]*");

  private final List<String> header;

  /** For each column, what its values look like; null if it is not read. */
  private final @Nullable Pattern[] forms;

  private final boolean[] numeric;

  /** For each column that is read and comes again, both of its positions. */
  private final List<int[]> repeats = new ArrayList<>();

  private final int idColumn;
  private final int lastRead;

  SacctLayout(List<String> header) {
    this.header = header;
    forms = new Pattern[header.size()];
    List<String> names = SacctRow.COLUMNS.names();
    int[] positions = SacctRow.COLUMNS.positionsIn(header);
    // A list of nodes holds commas, which may be the delimiter. A row can do without it.
    positions[names.indexOf("NodeList")] = -1;
    List<String> keys = header.stream().map(CsvColumns::key).toList();
    for (int i = 0; i < positions.length; i++) {
      for (int column = 0; positions[i] >= 0 && column < forms.length; column++) {
        if (keys.get(column).equals(keys.get(positions[i]))) {
          forms[column] = Pattern.compile(form(names.get(i)));
          if (column != positions[i]) {
            repeats.add(new int[] {positions[i], column});
          }
        }
      }
    }
    numeric = new boolean[forms.length];
    for (int column = 0; column < forms.length; column++) {
      numeric[column] = NUMERIC_COLUMNS.matcher(keys.get(column)).matches();
    }
    int id = positions[names.indexOf("JobID")];
    idColumn = id >= 0 ? id : positions[names.indexOf("JobIDRaw")];
    lastRead = Arrays.stream(positions).max().orElseThrow();
  }

  private static String form(String column) {
    return switch (column) {
      case "JobID", "JobIDRaw" -> "\\d[\\w.+\\[\\],%:-]*";
      case "Submit" -> "[\\d.]{9,}|.{0,30}\\d:\\d\\d.{0,20}";
      case "Eligible", "Start", "End" -> "|Unknown|None|" + form("Submit");
      case "Elapsed", "ElapsedRaw" -> "INVALID|[\\d:.-]*";
      case "State" -> "[A-Z_+]+( by \\w+)?";
      case "AllocTRES", "ReqTRES" -> "|[\\w/:.-]+=\\d\\S*";
      case "ReqMem" -> "|[\\d.]+[KMGTP]?[cn?]?";
      case "Timelimit", "TimelimitRaw" -> "INVALID|UNLIMITED|Partition_Limit|[\\d:.-]*";
      case "Reason" -> "|[A-Z][\\w ,:\\[\\]-]*";
      case "User",
          "Partition",
          "Cluster",
          "Account",
          "QOS",
          "Reservation",
          "AllocGRES",
          "ReqGRES" ->
          "\\S*";
      default -> "|[\\d.]+[KM]?";
    };
  }

  /** The name of a column that the row has twice with different values; empty if there is none. */
  String contradiction(String[] row) {
    for (int[] pair : repeats) {
      if (pair[1] < row.length && !row[pair[0]].equals(row[pair[1]])) {
        return header.get(pair[0]);
      }
    }
    return "";
  }

  boolean startsWithText() {
    return isFreeText(0);
  }

  private boolean isFreeText(int column) {
    return FREE_TEXT.matcher(CsvColumns.key(header.get(column))).matches();
  }

  /** Whether a named column follows all that are read, so that a row may go on after them. */
  boolean endsInText() {
    return lastRead + 1 < header.size() && !header.get(lastRead + 1).isEmpty();
  }

  /** Whether a line has a job's id in its place. */
  boolean startsRow(List<String> fields) {
    return idColumn >= 0 && idColumn < fields.size() && fits(idColumn, fields.get(idColumn));
  }

  /** Whether a line has a field that is a time, as every job's row has. */
  boolean hasTime(List<String> fields) {
    return fields.stream().anyMatch(TIME.asMatchPredicate());
  }

  /** The rows that these fields could be: none, one, or two that differ. */
  List<String[]> readings(List<String> fields) {
    if (fields.size() <= lastRead) {
      return List.of();
    }
    List<String> padded = new ArrayList<>(fields);
    padded.addAll(Collections.nCopies(Math.max(0, forms.length - fields.size()), ""));
    List<String[]> readings = readings(padded, this::isFreeText);
    return readings.isEmpty() ? readings(padded, column -> forms[column] == null) : readings;
  }

  /**
   * Tries the extra fields as far right as they can be, and as far left. Any other way lies
   * between.
   */
  private List<String[]> readings(List<String> fields, IntPredicate stretches) {
    int[] bounds =
        IntStream.rangeClosed(-1, forms.length)
            .filter(column -> column < 0 || column == forms.length || stretches.test(column))
            .toArray();
    String[] one = place(fields, bounds, true);
    String[] other = place(fields, bounds, false);
    if (one == null || other == null) {
      return List.of();
    }
    return Arrays.equals(one, other) ? List.<String[]>of(one) : List.of(one, other);
  }

  /** Slides each run of columns between two bounds to the nearest place where all of it fits. */
  private String @Nullable [] place(List<String> fields, int[] bounds, boolean fromLeft) {
    int extra = fields.size() - forms.length;
    int runs = bounds.length - 1;
    String[] row = new String[forms.length];
    Arrays.fill(row, "");
    int shift = fromLeft ? 0 : extra;
    for (int i = 0; i < runs; i++) {
      int run = fromLeft ? i : runs - 1 - i;
      // The first run starts the line, and the last ends it.
      int least = run == runs - 1 ? extra : 0;
      int most = run == 0 ? 0 : extra;
      shift = fromLeft ? Math.max(shift, least) : Math.min(shift, most);
      while (shift >= least
          && shift <= most
          && !copy(fields, bounds[run] + 1, bounds[run + 1], shift, row)) {
        shift += fromLeft ? 1 : -1;
      }
      if (shift < least || shift > most) {
        return null;
      }
    }
    return row;
  }

  /** Copies a run's fields into the row, as long as they fit their columns. */
  private boolean copy(List<String> fields, int from, int to, int shift, String[] row) {
    for (int column = from; column < to; column++) {
      if (!fits(column, fields.get(column + shift))) {
        return false;
      }
      row[column] = forms[column] == null ? "" : fields.get(column + shift);
    }
    return true;
  }

  private boolean fits(int column, String field) {
    Pattern form = forms[column];
    return form == null
        ? !numeric[column] || NUMERIC.matcher(field).matches()
        : form.matcher(field).matches();
  }
}
