package org.clustergym.internal.io;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** How a table's lines divide into fields. The defaults are those of ordinary CSV. */
public interface CsvDialect {
  CsvDialect ORDINARY = new CsvDialect() {};

  /** The separator of a line that may be the table's first. */
  default String separator(String line) {
    return Stream.of(",", ";", "\t", "|")
        .max(Comparator.comparingInt(each -> StringUtils.countMatches(line, each)))
        .orElseThrow();
  }

  /** Whether a header may name a column twice, as {@link #row} checks that both agree. */
  default boolean checksRepeats() {
    return false;
  }

  /** The row that ends on this line, or null if none does. */
  default String @Nullable [] row(List<String> header, String[] fields, long line) {
    return fields;
  }
}
