package org.clustergym.internal.io;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.internal.util.Names;

/**
 * One row of a CSV file. Its fields parse to exact integers, or fail naming file, line and column.
 */
public final class CsvRow {
  /** What the {@code optional} methods return for an empty field. */
  public static final long BLANK = -1;

  public static final String CORRECT_IT = "Correct or remove the row";

  private static final int MAX_NUMBER_LENGTH = 64;
  private static final Pattern SPREADSHEET_ROUNDED =
      Pattern.compile("\\d(\\.\\d{1,5})?E\\+\\d{1,3}");

  private final Path file;
  private final long line;
  private final List<String> names;
  private final int[] positions;
  private final String[] fields;
  private final NumberStyle numbers;

  CsvRow(
      Path file,
      long line,
      List<String> names,
      int[] positions,
      String[] fields,
      NumberStyle numbers) {
    this.file = file;
    this.line = line;
    this.names = names;
    this.positions = positions;
    this.fields = fields;
    this.numbers = numbers;
  }

  /** A row from a file that is no table, with a field for each name. */
  public static CsvRow of(Path file, long line, List<String> names, String... fields) {
    int[] positions = IntStream.range(0, fields.length).toArray();
    return new CsvRow(file, line, names, positions, fields, new NumberStyle(','));
  }

  /** Whether its first field is Total, or the like. */
  public boolean isNamedTotal() {
    return CsvColumns.meansTotal(fields[0]);
  }

  /** The trimmed field; empty if blank, or if the file lacks this optional column. */
  public String text(int column) {
    String text = peek(column);
    return Encoding.isDecoded(text)
        ? text
        : Encoding.requireDecoded(text, cause -> error(names.get(column) + ": " + cause));
  }

  /** As {@link #text}, for a look at a field that will name nothing, and so may be undecoded. */
  public String peek(int column) {
    return has(column) ? fields[positions[column]] : "";
  }

  public boolean has(int column) {
    return positions[column] >= 0 && positions[column] < fields.length;
  }

  public int column(String name) {
    return names.indexOf(name);
  }

  /** This row with one field replaced, for a value that was nested in another. */
  public CsvRow withField(int column, String text) {
    int[] moved = positions.clone();
    moved[column] = fields.length;
    String[] longer = Arrays.copyOf(fields, fields.length + 1);
    longer[fields.length] = text;
    return new CsvRow(file, line, names, moved, longer, new NumberStyle(','));
  }

  /** A whole number from 0 to {@code max}. */
  public long integer(int column, long max) {
    return integer(column, required(column), max);
  }

  /** Parses one of several whole numbers that a field holds. */
  public long integer(int column, String text, long max) {
    if (text.indexOf('+') > 0
        && SPREADSHEET_ROUNDED.matcher(text).matches()
        && new BigDecimal(text).scale() < 0) {
      throw badField(column, text, "a spreadsheet has rounded it. Use the original file");
    }
    return parse(column, text, 0, max);
  }

  /** A whole number from {@code -max} to {@code max}. */
  public long signedInteger(int column, long max) {
    return text(column).startsWith("-")
        ? -integer(column, text(column).substring(1), max)
        : integer(column, max);
  }

  /** One of an enum's names, in any letter case. */
  public <E extends Enum<E>> E choice(int column, Class<E> type) {
    return parsed(column, text -> Names.constant("value", text, type));
  }

  public long optionalInteger(int column, long max) {
    return text(column).isEmpty() ? BLANK : integer(column, max);
  }

  /** A decimal from 0 to {@code max} in millionths, rounded half up from its text. */
  public long millionths(int column, long max) {
    return parse(column, required(column), 6, max);
  }

  public long optionalMillionths(int column, long max) {
    return text(column).isEmpty() ? BLANK : millionths(column, max);
  }

  /** 1 or 0, from that digit or from true or false. */
  public long optionalFlag(int column) {
    return switch (text(column).toLowerCase(Locale.ROOT)) {
      case "true" -> 1;
      case "false" -> 0;
      default -> optionalInteger(column, 1);
    };
  }

  /** Like {@link #parsed}, for a number or a time. */
  public <T> T value(int column, Function<String, T> parser) {
    return value(column, parser, CORRECT_IT);
  }

  /** The same, where an error has a better {@code fix} than to edit the row. */
  public <T> T value(int column, Function<String, T> parser, String fix) {
    return parsed(column, text -> parser.apply(numbers.plain(text)), fix);
  }

  /** Parses a field that must not be empty, and puts its place before any error. */
  public <T> T parsed(int column, Function<String, T> parser) {
    return parsed(column, parser, CORRECT_IT);
  }

  private <T> T parsed(int column, Function<String, T> parser, String fix) {
    String text = required(column);
    try {
      return parser.apply(text);
    } catch (InputException e) {
      throw error(names.get(column) + ": " + e.getMessage() + ". " + fix);
    }
  }

  /** The names that index this row's fields. */
  public List<String> columns() {
    return names;
  }

  public long line() {
    return line;
  }

  public InputException error(String causeAndFix) {
    return new InputException(file + ":" + line + ": " + causeAndFix);
  }

  public String required(int column) {
    if (text(column).isEmpty()) {
      throw error(names.get(column) + " is empty. Fill it in or remove the row");
    }
    return text(column);
  }

  private long parse(int column, String text, int decimals, long max) {
    try {
      if (text.length() <= MAX_NUMBER_LENGTH) {
        BigDecimal value = new BigDecimal(numbers.plain(text));
        // Checked first: rounding 1e-999999999 would take minutes.
        if (Math.abs((long) value.scale()) <= 400
            && value.signum() >= 0
            && value.compareTo(BigDecimal.valueOf(max)) <= 0) {
          RoundingMode rounding = decimals == 0 ? RoundingMode.UNNECESSARY : RoundingMode.HALF_UP;
          return value.movePointRight(decimals).setScale(0, rounding).longValueExact();
        }
      }
    } catch (InputException e) {
      throw error(names.get(column) + ": " + e.getMessage());
    } catch (NumberFormatException | ArithmeticException e) {
      // Reported below, in the same words as a number out of range.
    }
    String kind = decimals == 0 ? "a whole number" : "a number";
    throw badField(
        column, text, "expected " + kind + " from 0 to " + max + ". Correct or remove the row");
  }

  private InputException badField(int column, String text, String causeAndFix) {
    String shown =
        text.length() > MAX_NUMBER_LENGTH ? text.substring(0, MAX_NUMBER_LENGTH) + "..." : text;
    return error(names.get(column) + " is '" + shown + "': " + causeAndFix);
  }
}
