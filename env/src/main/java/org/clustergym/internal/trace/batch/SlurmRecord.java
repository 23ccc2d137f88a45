package org.clustergym.internal.trace.batch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.Encoding;
import org.clustergym.internal.io.Lines;

/** One thing that scontrol or sacctmgr shows, or one line of slurm.conf: fields by name. */
record SlurmRecord(Path file, long line, Map<String, String> fields) {
  private static final Pattern FIELD = Pattern.compile("(?:^|\\s)(\\w+)\\h*=\\h?(\"[^\"]*\"|\\S*)");

  private static final Pattern TIGHT_FIELD = Pattern.compile("(?:^|\\s)(\\w+)=(\"[^\"]*\"|\\S*)");

  /** The two lines of a configuration that have no equals sign. */
  private static final Pattern NO_SIGN =
      Pattern.compile("(?i)^(include|configuration)(?: data as of)?\\h+");

  private static final int MAX_LINE_CHARACTERS = 1 << 20;

  /** What scontrol shows, where each record begins with a field of this name. */
  static List<SlurmRecord> blocks(Path file, String first) {
    List<SlurmRecord> records = new ArrayList<>();
    Lines.forEach(
        file,
        MAX_LINE_CHARACTERS,
        (text, line) -> {
          if (StringUtils.startsWithIgnoreCase(text.strip(), first + "=")) {
            records.add(new SlurmRecord(file, line, new HashMap<>()));
          }
          if (!records.isEmpty()) {
            records.get(records.size() - 1).add(TIGHT_FIELD, text);
          }
        });
    return records;
  }

  /** A record for each line of slurm.conf, or of the configuration that scontrol shows. */
  static List<SlurmRecord> lines(Path file) {
    List<SlurmRecord> records = new ArrayList<>();
    boolean[] goesOn = {false};
    Lines.forEach(
        file,
        MAX_LINE_CHARACTERS,
        (text, line) -> {
          if (!goesOn[0]) {
            records.add(new SlurmRecord(file, line, new HashMap<>()));
          }
          String code = StringUtils.substringBefore(text, '#').strip();
          goesOn[0] = code.endsWith("\\");
          records
              .get(records.size() - 1)
              .add(FIELD, NO_SIGN.matcher(StringUtils.removeEnd(code, "\\")).replaceFirst("$1="));
        });
    return records;
  }

  /** The rows of sacctmgr -P, whose header has a column of this name. None if it is empty. */
  static List<SlurmRecord> rows(Path file, String column) {
    List<String> header = new ArrayList<>();
    List<SlurmRecord> records = new ArrayList<>();
    Lines.forEach(
        file,
        MAX_LINE_CHARACTERS,
        (text, line) -> {
          String[] fields = StringUtils.stripAll(text.split("\\|", -1));
          if (text.isBlank()) {
            return;
          }
          if (header.isEmpty()) {
            Stream.of(fields).map(CsvColumns::key).forEach(header::add);
            if (!header.contains(CsvColumns.key(column))) {
              throw new InputException(
                  "no header with bars names the column %s. Run sacctmgr with -P, and without -n"
                      .formatted(column));
            }
          } else if (fields.length < header.size()) {
            throw new InputException(
                "expected %d fields, found %d. If the file is cut short, copy it again"
                    .formatted(header.size(), fields.length));
          } else if (!Stream.of(fields).map(CsvColumns::key).toList().equals(header)) {
            SlurmRecord row = new SlurmRecord(file, line, new HashMap<>());
            for (int i = 0; i < header.size(); i++) {
              row.fields.putIfAbsent(header.get(i), fields[i]);
            }
            records.add(row);
          }
        });
    return records;
  }

  static boolean hasBars(Path file) {
    boolean[] found = {false};
    Lines.forEach(file, MAX_LINE_CHARACTERS, (text, line) -> found[0] |= text.contains("|"));
    return found[0];
  }

  private void add(Pattern field, String text) {
    for (Matcher found = field.matcher(text); found.find(); ) {
      fields.putIfAbsent(CsvColumns.key(found.group(1)), StringUtils.unwrap(found.group(2), '"'));
    }
  }

  boolean has(String name) {
    return fields.containsKey(CsvColumns.key(name));
  }

  /** The first of these fields that it has; empty if that says that there is no value. */
  String text(String... names) {
    String text =
        Stream.of(names)
            .filter(this::has)
            .findFirst()
            .map(name -> fields.get(CsvColumns.key(name)))
            .orElse("");
    return SlurmValues.isUnset(text) ? "" : Encoding.requireDecoded(text, this::error);
  }

  /** Parses a text of this record, and puts its place before any error. */
  <T> T parse(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (InputException e) {
      throw error(e.getMessage() + ". Correct it, or export the file again");
    }
  }

  /** Those of its fields that a replay follows. */
  Map<String, String> settings(SlurmKey.Scope scope) {
    Map<String, String> values = new TreeMap<>();
    fields
        .keySet()
        .forEach(
            name -> SlurmKey.named(scope, name).ifPresent(key -> put(key, text(name), values)));
    return values;
  }

  void put(SlurmKey key, String text, Map<String, String> values) {
    var unused =
        parse(
            text,
            value -> {
              key.put(values, value);
              return values;
            });
  }

  InputException error(String causeAndFix) {
    return new InputException(file + ":" + line + ": " + causeAndFix);
  }
}
