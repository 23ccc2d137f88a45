package org.clustergym.internal.board;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.translate.CharSequenceTranslator;
import org.apache.commons.text.translate.LookupTranslator;

/** A leaderboard's table for a paper. It needs the packages booktabs and graphicx. */
final class Latex {
  static final String MARK = "% ClusterGym leaderboard";

  private static final CharSequenceTranslator ESCAPE =
      new LookupTranslator(
          Stream.concat(
                  "#$%&_{}"
                      .chars()
                      .mapToObj(Character::toString)
                      .map(sign -> Map.entry(sign, "\\" + sign)),
                  Map.of(
                      "\\",
                      "\\textbackslash{}",
                      "~",
                      "\\textasciitilde{}",
                      "^",
                      "\\textasciicircum{}",
                      "<",
                      "\\textless{}",
                      ">",
                      "\\textgreater{}",
                      "|",
                      "\\textbar{}",
                      "[",
                      "{[}",
                      "µ",
                      "$\\mu$")
                      .entrySet()
                      .stream())
              .collect(
                  Collectors.<Map.Entry<String, String>, CharSequence, CharSequence>toMap(
                      Map.Entry::getKey, Map.Entry::getValue)));

  private Latex() {}

  static String of(Sheet table) {
    List<String> rows =
        table.rows().stream()
            .map(
                row ->
                    row.stream()
                        .map(ESCAPE::translate)
                        .collect(Collectors.joining(" & ", "", " \\\\")))
            .toList();
    return String.join(
        "\n",
        MARK + ". It needs the packages booktabs and graphicx.",
        "\\begin{table*}",
        "\\centering",
        "\\caption{" + ESCAPE.translate(table.title()) + "}",
        "\\resizebox{\\linewidth}{!}{%",
        "\\begin{tabular}{rl" + "r".repeat(table.rows().get(0).size() - 2) + "}",
        "\\toprule",
        rows.get(0),
        "\\midrule",
        String.join("\n", rows.subList(1, rows.size())),
        "\\bottomrule",
        "\\end{tabular}}",
        "\\end{table*}\n");
  }
}
