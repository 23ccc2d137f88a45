package org.clustergym.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.OutputStreamWriter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.io.IOUtils;

/** Writes what {@link CsvFile} reads back. */
public final class CsvWriter {
  private static final Pattern UNSEEN = Pattern.compile("[\\p{Cc}\\p{Cf}]+");
  private static final Pattern FORMULA = Pattern.compile("^\\s*[=+@-]");

  private CsvWriter() {}

  /** Throws what {@link #write} would for a file of another kind. Call it before long work. */
  public static void requireReplaceable(Path file, CsvColumns columns) {
    String start =
        CSVFormat.DEFAULT.format(columns.names().subList(0, columns.required()).toArray());
    Pattern header =
        Pattern.compile(
            Pattern.quote(start)
                + (columns.required() < columns.names().size() ? "[,\\r\\n]?" : "[\\r\\n]?"));
    Disk.requireReplaceable(
        file,
        "a table with the columns " + start,
        old -> {
          char[] head = new char[start.length() + 1];
          return header.matcher(new String(head, 0, IOUtils.read(old, head))).matches();
        });
  }

  /** Replaces only a file whose header starts with the same required columns. */
  public static void write(Path file, CsvColumns columns, Stream<List<?>> rows) {
    write(file, columns, rows, Access.USUAL);
  }

  public static void write(Path file, CsvColumns columns, Stream<List<?>> rows, Access access) {
    requireReplaceable(file, columns);
    Disk.replace(
        file,
        access,
        bytes -> {
          CSVPrinter out =
              CSVFormat.DEFAULT
                  .builder()
                  .setRecordSeparator('\n')
                  .get()
                  .print(new BufferedWriter(new OutputStreamWriter(bytes, UTF_8)));
          out.printRecord(columns.names());
          out.printRecords(rows);
          out.flush();
        });
  }

  /**
   * A user's text as a cell. A spreadsheet runs one that starts like a formula, unless an
   * apostrophe comes first.
   */
  public static String inert(String text) {
    return FORMULA.matcher(UNSEEN.matcher(text).replaceAll(" ")).replaceFirst("'$0");
  }

  /** In plain digits; empty for NaN. */
  public static String number(double value) {
    return Double.isNaN(value)
        ? ""
        : BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }

  public static String optional(long value) {
    return value == CsvRow.BLANK ? "" : Long.toString(value);
  }

  public static String millionths(long value) {
    return value == CsvRow.BLANK
        ? ""
        : BigDecimal.valueOf(value, 6).stripTrailingZeros().toPlainString();
  }
}
