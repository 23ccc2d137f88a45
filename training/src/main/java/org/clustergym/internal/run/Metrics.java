package org.clustergym.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.EarlierPolicies;
import org.clustergym.internal.network.RunDescription;

/** A run's {@code metrics.csv}, whose columns depend on its learner. */
public final class Metrics {
  public static final String FILE = "metrics.csv";
  static final String ITERATION = "iteration";
  private static final CSVFormat CSV = CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();

  private Metrics() {}

  /** The whole rows. A crash or a copy can cut the file, and part of a number is a wrong number. */
  public static List<Map<String, String>> read(Path file) {
    List<Map<String, String>> rows;
    try (Reader reader = Disk.openText(file)) {
      String text = IOUtils.toString(reader);
      rows =
          CSVParser.parse(
                  text.substring(0, text.lastIndexOf('\n') + 1), CSV.builder().setHeader().get())
              .stream()
              .filter(CSVRecord::isConsistent)
              .map(CSVRecord::toMap)
              .filter(row -> NumberUtils.isDigits(row.get(ITERATION)))
              .toList();
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    } catch (UncheckedIOException | IllegalArgumentException e) {
      throw new InputException(
          file + " is damaged: " + e.getMessage() + ". Restore it or remove it", e);
    }
    if (!rows.isEmpty() && !rows.get(0).containsKey(Checkpoint.RETURN)) {
      Optional<RunDescription> run = RunDescription.of(file.resolveSibling(Checkpoint.FILE));
      rows.forEach(row -> migrate(row, run));
    }
    return rows;
  }

  /** Version 1 had one column for the score and the return. */
  private static void migrate(Map<String, String> row, Optional<RunDescription> run) {
    String number = row.put(Checkpoint.SCORE, "");
    row.put(Checkpoint.RETURN, "");
    if (NumberUtils.isCreatable(number) && run.isPresent()) {
      EarlierPolicies.named(NumberUtils.toDouble(number), run.get())
          .forEach((name, value) -> row.put(name, value.toString()));
    }
  }

  static void requireReplaceable(Path file) {
    String start = ITERATION + ",steps,";
    Disk.requireReplaceable(
        file,
        "a run's metrics",
        text -> {
          char[] found = new char[start.length()];
          return start.startsWith(new String(found, 0, IOUtils.read(text, found)));
        });
  }

  /** Replaces the file, and returns its columns. */
  static Set<String> write(Path file, List<Map<String, String>> rows) throws IOException {
    Set<String> columns = new LinkedHashSet<>();
    rows.forEach(row -> columns.addAll(row.keySet()));
    StringBuilder text = new StringBuilder();
    if (!rows.isEmpty()) {
      CSV.printRecord(text, columns.toArray());
    }
    for (Map<String, String> row : rows) {
      text.append(line(columns, row));
    }
    Disk.replace(file, text.toString().getBytes(UTF_8));
    return columns;
  }

  static String line(Set<String> columns, Map<String, String> row) throws IOException {
    StringBuilder line = new StringBuilder();
    CSV.printRecord(line, columns.stream().map(row::get).toArray());
    return line.toString();
  }
}
