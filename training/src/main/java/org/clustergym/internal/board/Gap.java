package org.clustergym.internal.board;

import java.util.List;
import java.util.Optional;
import org.clustergym.internal.policy.PolicyNames;

/**
 * From a table's best heuristic to its bound, in mean scores.
 *
 * @param best the best score of any entry but the bound, which the optimum is no worse than
 */
record Gap(double baseline, double bound, double best) {
  /** The key of {@link #closedPercent} among a row's measures. */
  static final String CLOSED = "gap_closed_percent";

  /** A bound is loose where it is this many times better than every entry. */
  private static final double LOOSE = 2;

  /** These rows, each with the share of the gap that it closes, if there is one. */
  static List<Board.Row> addedTo(List<Board.Row> rows, String baseline) {
    return of(rows, baseline)
        .filter(Gap::isOpen)
        .map(gap -> rows.stream().map(gap::addedTo).toList())
        .orElse(rows);
  }

  private Board.Row addedTo(Board.Row row) {
    return row.with(row.measures().with(CLOSED, closedPercent(row.mean().value())), row.runs());
  }

  /** Empty without a bound or a heuristic. */
  private static Optional<Gap> of(List<Board.Row> rows, String baseline) {
    Optional<Board.Row> heuristic =
        rows.stream()
            .filter(row -> row.name().equals(baseline) && row.kind() == Board.Kind.HEURISTIC)
            .findFirst();
    Optional<Board.Row> line = rows.stream().filter(row -> is(row, PolicyNames.BOUND)).findFirst();
    if (heuristic.isEmpty() || line.isEmpty()) {
      return Optional.empty();
    }
    double bound = line.get().mean().value();
    double best =
        rows.stream()
            .filter(row -> row.kind() != Board.Kind.REFERENCE || is(row, PolicyNames.OPTIMUM))
            .map(row -> row.mean().value())
            .reduce((one, other) -> Math.abs(other - bound) < Math.abs(one - bound) ? other : one)
            .orElseThrow();
    return Optional.of(new Gap(heuristic.get().mean().value(), bound, best));
  }

  private static boolean is(Board.Row row, String line) {
    return row.kind() == Board.Kind.REFERENCE
        && row.runs().stream().anyMatch(run -> run.result().policy().equals(line));
  }

  private boolean isOpen() {
    return Math.abs(baseline - bound) > 1e-9 * Math.abs(baseline);
  }

  /** 0 for the baseline, 100 for the bound, and below 0 for a score that is worse than both. */
  private double closedPercent(double score) {
    return 100 * ((score - baseline) / (bound - baseline)) + 0.0;
  }

  /** What a reader must know of a table's gap, or nothing. */
  static String remark(Board.Table table) {
    return of(table.rows(), table.baseline()).map(Gap::remark).orElse("");
  }

  private String remark() {
    if (!isOpen()) {
      return "The best heuristic meets the bound, so no policy can do better.";
    }
    return Math.max(best, bound) > LOOSE * Math.min(best, bound)
        ? "The bound is over a factor of 2 from every entry. It may be too loose for the gap closed to mean much."
        : "";
  }
}
