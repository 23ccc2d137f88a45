package org.clustergym.internal.cli;

import java.nio.file.Path;
import java.util.List;
import org.clustergym.internal.whatif.Answer;
import org.clustergym.internal.whatif.AnswerFiles;
import org.clustergym.internal.whatif.FleetAnswer;
import org.clustergym.internal.whatif.Tables;

/** What {@code whatif} prints. The page has more. */
final class WhatIfText {
  private static final int MOST_PENDING = 10;

  private final StringBuilder text = new StringBuilder();

  private WhatIfText() {}

  static String of(Answer answer, Path folder) {
    WhatIfText out = new WhatIfText();
    out.lines(List.of(answer.headline()));
    out.lines(List.of(answer.verdict()));
    out.lines(answer.unmodelled().stream().map(gap -> "- " + gap).toList());
    out.table(Tables.fidelity(answer, "size"));
    out.table(Tables.fidelity(answer, "partition"));
    out.table(Tables.waits(answer));
    out.table(Tables.usage(answer));
    out.table(Tables.fewest(answer));
    out.lines(Tables.notes(answer));
    Answer.Recommendation advice = answer.recommendation();
    if (advice != null) {
      out.table(Tables.checks(advice));
      out.lines(advice.confirmed() ? advice.lines() : List.of());
    }
    out.table(Tables.pending(answer, MOST_PENDING));
    if (answer.pending().size() > MOST_PENDING) {
      out.lines(List.of("pending.csv has all %,d.".formatted(answer.pending().size())));
    }
    out.lines(List.of(Tables.method(answer), "Open " + folder.resolve(AnswerFiles.PAGE)));
    return out.text.toString();
  }

  static String of(FleetAnswer answer, Path folder) {
    WhatIfText out = new WhatIfText();
    out.lines(List.of(answer.headline()));
    out.table(answer.table(answer.cases()));
    out.lines(answer.fewest().isEmpty() ? List.of() : List.of("The fewest " + answer.unit() + ":"));
    out.table(answer.table(answer.fewest()));
    out.lines(List.of(FleetAnswer.METHOD, "Open " + folder.resolve(AnswerFiles.PAGE)));
    return out.text.toString();
  }

  private void lines(List<String> lines) {
    lines.forEach(line -> text.append(printable(line)).append('\n'));
    text.append(lines.isEmpty() ? "" : "\n");
  }

  private void table(Tables.Table table) {
    if (!table.rows().isEmpty()) {
      TextTable aligned =
          new TextTable().row(table.header().stream().map(WhatIfText::printable).toArray());
      table
          .rows()
          .forEach(row -> aligned.row(row.cells().stream().map(WhatIfText::printable).toArray()));
      text.append(aligned).append('\n');
    }
  }

  /** A name from the log must not steer the terminal. */
  private static String printable(String line) {
    return line.replaceAll("\\p{Cc}", " ");
  }
}
