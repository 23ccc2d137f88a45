package org.clustergym.internal.board;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Measure;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.evaluation.PooledRatio;
import org.clustergym.internal.policy.PolicyNames;

/**
 * A board as one table. Each of its own tables is a line: heuristic, agent, formula and bound. A
 * scenario that is played on several logs has a pooled line too.
 */
public final class Summary {
  private static final List<String> TITLES =
      List.of(
          "scenario",
          "measure (tail)",
          "best heuristic",
          "mean (tail)",
          "agent",
          "mean (tail)",
          "change, % (95%)",
          "formula's mean (tail)",
          "change, % (95%)",
          "bound");

  /** An entry's mean with its tail, and the change of that mean from the best heuristic's. */
  private record Figures(Sheet.Cell mean, Sheet.Cell change, int seeds) {
    static final Figures NONE = new Figures(Sheet.Cell.EMPTY, Sheet.Cell.EMPTY, 0);
  }

  private Summary() {}

  public static Sheet of(Board board, Suite suite) {
    List<Sheet.Line> lines = new ArrayList<>();
    List<String> notes = new ArrayList<>(suite.leftOut());
    for (int i = 0; i < board.tables().size(); i++) {
      Board.Table table = board.tables().get(i);
      String label = Sheets.label(table, board);
      lines.add(line(label, table, table.baseline(), name -> figures(table, name)));
      pooledAfter(i, board, suite).ifPresent(lines::add);
      table.absent().stream()
          .filter(each -> each.status().equals("failed") || isExpected(each.name()))
          .map(each -> "%s: %s has no score: %s".formatted(label, each.name(), each.reason()))
          .forEach(notes::add);
    }
    return new Sheet(
        "Each change is from the best heuristic's mean, on the same episodes.",
        TITLES.stream().map(title -> new Sheet.Column(title, title, true)).toList(),
        lines,
        notes);
  }

  private static boolean isExpected(String name) {
    return PolicyNames.isShipped(name) || name.equals(Contest.TRAINED);
  }

  /** Empty unless this is the last table of a scenario and split that has several logs. */
  private static Optional<Sheet.Line> pooledAfter(int position, Board board, Suite suite) {
    Function<Integer, String> group =
        at -> board.tables().get(at).scenario() + ", " + board.tables().get(at).split();
    List<Integer> alike =
        IntStream.range(0, suite.tables().size())
            .filter(at -> group.apply(at).equals(group.apply(position)))
            .boxed()
            .toList();
    List<Pool.Log> logs = Pooling.logsOf(suite, alike);
    if (logs.size() < 2 || alike.get(alike.size() - 1) != position) {
      return Optional.empty();
    }
    Pool pool = new Pooling(board.tables(), logs).rank();
    Board.Table table = board.tables().get(position);
    return Optional.of(
        line(
            "%s, %d logs pooled, as ratios".formatted(group.apply(position), logs.size()),
            table,
            pool.baseline(),
            name -> figures(pool, tail(table), name)));
  }

  private static Sheet.Line line(
      String label, Board.Table table, String baseline, Function<String, Figures> figures) {
    Measure measure = table.measure(table.rankedBy());
    boolean hasHeuristic =
        table.row(baseline).filter(row -> row.kind() == Board.Kind.HEURISTIC).isPresent();
    Function<Figures, Sheet.Cell> change = each -> hasHeuristic ? each.change : Sheet.Cell.EMPTY;
    String name =
        table.rows().stream()
            .filter(
                row -> row.kind() == Board.Kind.AGENT && !row.name().equals(PolicyNames.DISTILLED))
            .filter(row -> figures.apply(row.name()).seeds > 0)
            .min(Comparator.comparing(row -> !row.isAdded()))
            .map(Board.Row::name)
            .orElse("");
    Figures agent = figures.apply(name);
    Figures formula = figures.apply(PolicyNames.DISTILLED);
    return new Sheet.Line(
        Board.Kind.AGENT,
        List.of(
            new Sheet.Cell(label, "", null),
            new Sheet.Cell(
                Measures.title(measure) + (measure.higherIsBetter() ? ", higher is better" : ""),
                tail(table).map(Measures::title).orElse(""),
                null),
            new Sheet.Cell(hasHeuristic ? baseline : "", "", null),
            hasHeuristic ? figures.apply(baseline).mean : Sheet.Cell.EMPTY,
            new Sheet.Cell(name, agent.seeds > 1 ? agent.seeds + " seeds" : "", null),
            agent.mean,
            change.apply(agent),
            formula.mean,
            change.apply(formula),
            figures.apply(PolicyNames.BOUND).mean));
  }

  /** The table's first limit, or else the scenario's usual measure of its worst-served work. */
  private static Optional<Measure> tail(Board.Table table) {
    return Stream.concat(table.limits().stream(), Measures.TAILS.stream())
        .filter(name -> !name.equals(table.rankedBy()))
        .flatMap(name -> table.measures().stream().filter(each -> each.name().equals(name)))
        .findFirst();
  }

  private static Figures figures(Board.Table table, String name) {
    if (table.row(name).isEmpty()) {
      return Figures.NONE;
    }
    Board.Row row = table.row(name).orElseThrow();
    Measure measure = table.measure(table.rankedBy());
    PooledRatio.Sample sample =
        new PooledRatio.Sample(
            table.values(measure, row.runs()),
            table.values(measure, table.row(table.baseline()).orElseThrow().runs()),
            table.statistics());
    return new Figures(
        new Sheet.Cell(
            ("%" + Sheets.digits(table)).formatted(row.mean().value()),
            tail(table).map(each -> Sheets.measure(table, each.name(), row)).orElse(""),
            row.mean().value()),
        sample.hasRatio()
            ? percent(PooledRatio.overEpisodes(List.of(new PooledRatio.Log(List.of(sample), true))))
            : Sheet.Cell.EMPTY,
        row.runs().size());
  }

  private static Figures figures(Pool pool, Optional<Measure> tail, String name) {
    return pool.rows().stream()
        .filter(row -> row.name().equals(name))
        .map(
            row -> {
              Estimate ratio = row.ratio(pool.rankedBy()).pooled();
              String ofTail =
                  tail.map(each -> row.ratios().get(each.name()))
                      .map(each -> Sheets.RATIO.formatted(each.pooled().value()))
                      .orElse("");
              return new Figures(
                  new Sheet.Cell(Sheets.RATIO.formatted(ratio.value()), ofTail, ratio.value()),
                  percent(ratio),
                  row.trainingSeeds());
            })
        .findFirst()
        .orElse(Figures.NONE);
  }

  private static Sheet.Cell percent(Estimate ratio) {
    return Sheets.cell(ratio.map(each -> 100 * (each - 1)), "%+.1f");
  }
}
