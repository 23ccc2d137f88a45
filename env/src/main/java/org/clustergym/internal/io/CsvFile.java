package org.clustergym.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.SequenceReader;
import org.clustergym.InputException;

/**
 * Streams a CSV file as people save it: plain or gzipped, with any usual separator, empty rows, a
 * few title lines above the table and sums below it.
 */
public final class CsvFile {
  /** Enough for the ids of a million machines in one field. */
  public static final int MAX_ROW_CHARACTERS = 16 << 20;

  private static final int MAX_TITLE_LINES = 20;

  private final Path file;
  private final CsvDialect dialect;
  private final Consumer<String> skipped;
  private CsvColumns columns;
  private CSVFormat format = CSVFormat.DEFAULT;
  private List<String> header = List.of();
  private int[] positions;
  private long line = 1;

  private CsvFile(Path file, CsvColumns columns, CsvDialect dialect, Consumer<String> skipped) {
    this.file = file;
    this.columns = columns;
    this.dialect = dialect;
    this.skipped = skipped;
    positions = IntStream.range(0, columns.names().size()).toArray();
  }

  /** Gives each data row to {@code rows}, and the reason for each other line to {@code skipped}. */
  public static void read(
      Path file, CsvColumns columns, Consumer<CsvRow> rows, Consumer<String> skipped) {
    read(file, columns, CsvDialect.ORDINARY, rows, skipped);
  }

  public static void read(
      Path file,
      CsvColumns columns,
      CsvDialect dialect,
      Consumer<CsvRow> rows,
      Consumer<String> skipped) {
    CsvFile csv = new CsvFile(file, columns, dialect, skipped);
    try (RowLimit limit = new RowLimit(file, MAX_ROW_CHARACTERS);
        BufferedReader text = new BufferedReader(limit)) {
      StringReader firstRow = new StringReader(csv.findTable(text, limit));
      csv.readRows(csv.format.parse(new SequenceReader(firstRow, text)), limit, rows);
    } catch (UncheckedIOException e) {
      throw csv.unreadable(requireNonNull(e.getCause()));
    } catch (IOException e) {
      throw csv.unreadable(e);
    }
  }

  /**
   * Reads past the header. A file without one has lost its first row by then, which is returned.
   */
  private String findTable(BufferedReader text, RowLimit limit) throws IOException {
    List<String> missing = columns.missingFrom(List.of());
    int titles = 0;
    for (String next; titles <= MAX_TITLE_LINES && (next = text.readLine()) != null; line++) {
      List<String> fields = split(next);
      boolean named = columns.missingFrom(fields).isEmpty();
      if (columns.headerless() && fields.stream().filter(NumberStyle::isNumber).count() > 1) {
        return next + "\n";
      }
      if (named
          || (columns.headerless() && fields.size() == positions.length && !fields.contains(""))) {
        takeHeader(fields, named);
        return "";
      }
      missing =
          columns.missingFrom(fields).size() < missing.size()
              ? columns.missingFrom(fields)
              : missing;
      boolean blank = fields.stream().allMatch(String::isEmpty);
      skipped.accept(blank ? "empty_row" : "title_or_header");
      titles += blank ? 0 : 1;
      limit.nextRow();
    }
    if (!columns.headerless()) {
      throw error(1, "the header lacks " + missing + ". Name the columns in the first row");
    }
    if (titles > 0) {
      throw error(1, "found no rows of numbers. Expected the columns " + columns.names());
    }
    return "";
  }

  private List<String> split(String text) throws IOException {
    String separator = dialect.separator(text);
    // Programs that separate with bars, such as Slurm, print names as they are, quotes and all.
    boolean quoted = text.contains("\"") || ",;\t".contains(separator);
    format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(separator)
            .setQuote(quoted ? Character.valueOf('"') : null)
            .setTrim(true)
            .setIgnoreSurroundingSpaces(true)
            .setIgnoreEmptyLines(false)
            .get();
    // A title is prose, so its quotes need not pair up.
    CSVFormat lenient = format.builder().setLenientEof(true).setTrailingData(true).get();
    try (CSVParser parser = CSVParser.parse(text, lenient)) {
      return parser.stream().findFirst().map(CSVRecord::toList).orElse(List.of());
    }
  }

  /** A header in the user's own words is taken in the published order, unless it contradicts it. */
  private void takeHeader(List<String> fields, boolean named) {
    header = fields;
    columns = columns.in(header);
    int[] found = columns.positionsIn(header);
    if (!named && Arrays.stream(positions).anyMatch(i -> found[i] >= 0 && found[i] != i)) {
      throw error(
          line,
          "the header lacks %s. Rename them, or use the order %s"
              .formatted(columns.missingFrom(header), columns.names()));
    }
    if (!dialect.checksRepeats() && !columns.repeatedIn(header).isEmpty()) {
      throw error(line, "the header has " + columns.repeatedIn(header) + " twice. Keep one");
    }
    if (columns.headerless()) {
      skipped.accept("title_or_header");
    }
    positions = named ? found : positions;
    line++;
  }

  private void readRows(CSVParser parser, RowLimit limit, Consumer<CsvRow> rows) {
    long firstLine = line;
    NumberStyle numbers = new NumberStyle(format.getDelimiterString().charAt(0));
    int width = header.isEmpty() ? positions.length : header.size();
    int needed =
        header.isEmpty() ? columns.required() : Arrays.stream(positions).max().orElseThrow() + 1;
    long filledSumLine = 0;
    long doubtfulLine = 0;
    for (CSVRecord record : parser) {
      String[] fields = record.values();
      if (isEmptyFrom(fields, 0)) {
        skipped.accept("empty_row");
      } else if (columns.isSum(fields, positions)) {
        skipped.accept("total_row");
        filledSumLine =
            fields.length == width && !record.toList().contains("") ? line : filledSumLine;
      } else if (fields.length == header.size() && header.equals(Arrays.asList(fields))) {
        skipped.accept("title_or_header");
        filledSumLine = 0;
      } else if (filledSumLine > 0) {
        throw error(
            filledSumLine,
            "a row named Total stands inside the table. If it is a sum, remove it; else rename it");
      } else if ((fields = dialect.row(header, fields, line)) != null) {
        if (fields.length < needed || !isEmptyFrom(fields, width)) {
          throw error(
              line,
              "expected %d fields, found %d. If the file is cut short, copy it again; else correct the row"
                  .formatted(width, fields.length));
        }
        doubtfulLine = numbers.doubtful().isEmpty() ? line : doubtfulLine;
        rows.accept(new CsvRow(file, line, columns.names(), positions, fields, numbers));
      }
      line = firstLine + parser.getCurrentLineNumber();
      limit.nextRow();
    }
    if (!numbers.doubtful().isEmpty()) {
      throw error(
          doubtfulLine,
          "the point in '%s' could be a decimal mark or separate thousands. Write 1,5 or 1500, not 1.500"
              .formatted(numbers.doubtful()));
    }
  }

  private static boolean isEmptyFrom(String[] fields, int first) {
    for (int i = first; i < fields.length; i++) {
      if (!fields[i].isEmpty()) {
        return false;
      }
    }
    return true;
  }

  private InputException unreadable(IOException e) {
    return e instanceof CSVException
        ? error(line, "a quote is not closed, or text follows it. Correct the row")
        : RowLimit.failure(file, line, e);
  }

  private InputException error(long at, String causeAndFix) {
    return new InputException(file + ":" + at + ": " + causeAndFix);
  }
}
