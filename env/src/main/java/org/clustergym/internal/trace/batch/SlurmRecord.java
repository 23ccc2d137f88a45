package org.clustergym.internal.trace.batch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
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
import org.clustergym.internal.io.CsvDialect;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.Encoding;
import org.clustergym.internal.io.Lines;

/** One thing that scontrol or sacctmgr shows, or one line of slurm.conf: fields by name. */
record SlurmRecord(Path file, long line, Map<String, String> fields) {
  private static final Pattern FIELD = Pattern.compile("(?:^|\\s)(\\w+)\\h*=\\h?(\"[^\"]*\"|\\S*)");

  private static final Pattern TIGHT_FIELD = Pattern.compile("(?:^|\\s)(\\w+)=(\"[^\"]*\"|\\S*)");

  /** The two lines of a configuration that have no equals sign. */
  private static final Pattern NO_SIGN =
      Pattern.compile("(?i)^(include|configuration)(?: data as of)?\\h+");

  /** A reason may hold the separator. No column that is read comes after one. */
  private static final CsvDialect FREE_TEXT_LAST =
      new CsvDialect() {
        @Override
        public String[] row(List<String> header, String[] fields, long line) {
          boolean spills = fields.length > header.size() && header.contains("Reason");
          return spills ? Arrays.copyOf(fields, header.size()) : fields;
        }
      };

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
    String head = Sacct.headOf(file);
    if (SacctText.hasFixedWidths(head)) {
      throw new InputException(
          file + ":1: its columns have fixed widths, which cut values short. Run sacctmgr with -P");
    }
    List<SlurmRecord> records = new ArrayList<>();
    if (!head.isBlank()) {
      CsvFile.read(
          file,
          CsvColumns.named(column).andOthers(),
          FREE_TEXT_LAST,
          row -> {
            Map<String, String> fields = new HashMap<>();
            for (int i = 0; i < row.columns().size(); i++) {
              fields.put(CsvColumns.key(row.columns().get(i)), row.peek(i));
            }
            records.add(new SlurmRecord(file, row.line(), fields));
          },
          reason -> {});
    }
    return records;
  }

  private void add(Pattern field, String text) {
    for (Matcher found = field.matcher(text.replace('\u00a0', ' ')); found.find(); ) {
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
