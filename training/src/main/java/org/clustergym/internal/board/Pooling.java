package org.clustergym.internal.board;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Measure;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.evaluation.MeasureSet;
import org.clustergym.internal.evaluation.PooledRatio;
import org.clustergym.internal.run.SeenData;
import org.clustergym.internal.scenario.TimeSplit.Stretch;

/** Works out a {@link Pool} from a board's tables. */
final class Pooling {
  /** Stands for each table's own measure, where they are ranked by different ones. */
  private static final String OWN = "score";

  private final List<Board.Table> board;
  private final List<Pool.Log> logs;
  private final List<Board.Table> tables;
  private final List<Measure> measures;

  Pooling(List<Board.Table> board, List<Pool.Log> logs) {
    this.board = board;
    this.logs = logs;
    tables = logs.stream().flatMap(log -> log.tables().stream()).map(board::get).toList();
    Board.Table first = tables.get(0);
    Measure ranked = first.measure(first.rankedBy());
    boolean alike =
        tables.stream().allMatch(table -> table.measure(table.rankedBy()).equals(ranked));
    measures =
        Stream.concat(
                Stream.of(alike ? ranked : new Measure(OWN, "", Measure.Better.LOWER)),
                Stream.concat(
                        Stream.of(first.measures().get(0)),
                        new MeasureSet(first.measures()).besideScore().stream())
                    .filter(
                        each -> tables.stream().allMatch(table -> table.measures().contains(each))))
            .distinct()
            .toList();
  }

  /** Groups a suite's tables by their data. */
  static List<Pool.Log> logsOf(Suite suite) {
    return logsOf(suite, IntStream.range(0, suite.tables().size()).boxed().toList());
  }

  /** The same, for the tables at these positions. */
  static List<Pool.Log> logsOf(Suite suite, List<Integer> chosen) {
    List<Episodes> all = suite.tables().stream().map(Suite.Table::episodes).toList();
    List<List<Integer>> groups = new ArrayList<>();
    for (int i : chosen) {
      Scenario scenario = all.get(i).scenario();
      List<Integer> group =
          groups.stream()
              .filter(each -> playSameData(all.get(each.get(0)).scenario(), scenario))
              .findFirst()
              .orElseGet(ArrayList::new);
      if (group.isEmpty()) {
        groups.add(group);
      }
      group.add(i);
    }
    return groups.stream()
        .map(
            positions -> {
              List<Episodes> own = positions.stream().map(all::get).toList();
              return new Pool.Log(
                  nameOf(own.get(0).scenario()),
                  positions,
                  own.stream().mapToInt(Episodes::count).sum(),
                  disjoint(own));
            })
        .toList();
  }

  /** One log may be in two stores. */
  private static boolean playSameData(Scenario one, Scenario other) {
    return nameOf(one).equals(nameOf(other))
        || (!SeenData.storeOf(one.config()).isEmpty()
            && one.source().matches(other.source().fingerprint()));
  }

  private static String nameOf(Scenario scenario) {
    String store = SeenData.storeOf(scenario.config());
    return store.isEmpty() ? scenario.id() : store;
  }

  private static boolean disjoint(List<Episodes> tables) {
    List<Stretch> stretches =
        tables.stream()
            .map(
                each ->
                    Stretch.of(each.scenario().config(), each.split()).orElse(new Stretch(0, 100)))
            .toList();
    return IntStream.range(0, stretches.size())
        .noneMatch(i -> stretches.subList(0, i).stream().anyMatch(stretches.get(i)::overlaps));
  }

  /** By the measure that the tables are ranked by. */
  Pool rank() {
    return rank(measures.get(0));
  }

  Pool rank(Measure measure) {
    List<Board.Absence> absent = new ArrayList<>();
    List<Board.Row> entries = new ArrayList<>();
    tables.stream()
        .flatMap(
            table ->
                Stream.concat(
                    table.rows().stream().map(Board.Row::name),
                    table.absent().stream().map(Board.Absence::name)))
        .distinct()
        .forEach(
            name ->
                absence(name, measure)
                    .ifPresentOrElse(
                        absent::add, () -> entries.add(tables.get(0).row(name).orElseThrow())));
    List<String> limits =
        measures.stream()
            .map(Measure::name)
            .filter(name -> tables.stream().anyMatch(table -> table.limits().contains(name)))
            .toList();
    if (entries.isEmpty()) {
      return new Pool(logs, measures, measure.name(), limits, "", List.of(), absent);
    }
    // Geometric means give the same order against any entry.
    String any = entries.get(0).name();
    entries.sort(
        Comparator.comparing((Board.Row entry) -> !entry.kind().ranked())
            .thenComparingDouble(
                entry -> measure.lowerIsBetter(pooled(measure, entry.name(), any).value())));
    String baseline =
        entries.stream()
            .filter(entry -> entry.kind() == Board.Kind.HEURISTIC)
            .findFirst()
            .orElse(entries.get(0))
            .name();
    entries.sort(
        Comparator.comparing((Board.Row entry) -> !entry.kind().ranked())
            .thenComparing(entry -> !breaks(entry, baseline, limits).isEmpty()));
    boolean intervals = pooled(measure, baseline, baseline).low() != null;
    Ranks ranks =
        Ranks.of(
            entries,
            entry ->
                intervals && entry.kind().ranked() && breaks(entry, baseline, limits).isEmpty(),
            (entry, leader) -> pooled(measure, entry.name(), leader.name()).excludes(1));
    List<Pool.Row> rows = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      Board.Row entry = entries.get(i);
      List<List<Board.Run>> runs = tables.stream().map(table -> runs(table, entry.name())).toList();
      rows.add(
          new Pool.Row(
              ranks.rank(i),
              ranks.tied(i),
              entry.name(),
              entry.kind(),
              runs.stream().mapToInt(List::size).min().orElseThrow(),
              runs.stream().flatMap(List::stream).allMatch(Board.Run::unseenLog),
              ratios(entry.name(), baseline),
              breaks(entry, baseline, limits)));
    }
    return new Pool(logs, measures, measure.name(), limits, baseline, rows, absent);
  }

  /** An entry is pooled only if every table has it, since a choice of tables could flatter it. */
  private Optional<Board.Absence> absence(String name, Measure measure) {
    for (Pool.Log log : logs) {
      for (Board.Table table : log.tables().stream().map(board::get).toList()) {
        if (table.row(name).isEmpty()) {
          return Optional.of(
              new Board.Absence(name, "unsuited", "a table of " + log.name() + " lacks it"));
        } else if (!sample(table, measure, name, name).hasRatio()) {
          return Optional.of(
              new Board.Absence(
                  name,
                  "unsuited",
                  "it has no %s above 0 on %s".formatted(measure.name(), log.name())));
        }
      }
    }
    return Optional.empty();
  }

  /** A limit with no ratio, as where a mean is 0, must hold in every table. */
  private List<String> breaks(Board.Row entry, String baseline, List<String> limits) {
    return measures.stream()
        .filter(limit -> limits.contains(limit.name()) && entry.kind().ranked())
        .filter(
            limit ->
                hasRatio(limit, entry.name(), baseline)
                    ? limit.lowerIsBetter(pooled(limit, entry.name(), baseline).value() - 1) > 0
                    : !tables.stream()
                        .map(table -> sample(table, limit, entry.name(), baseline))
                        .allMatch(each -> limit.lowerIsBetter(each.difference()) <= 0))
        .map(Measure::name)
        .toList();
  }

  private Map<String, Pool.Ratio> ratios(String name, String baseline) {
    Map<String, Pool.Ratio> ratios = new LinkedHashMap<>();
    for (Measure measure : measures) {
      if (hasRatio(measure, name, baseline)) {
        Map<String, Estimate> byLog = new LinkedHashMap<>();
        logs.forEach(
            log ->
                byLog.put(
                    log.name(),
                    PooledRatio.overEpisodes(List.of(samples(log, measure, name, baseline)))));
        ratios.put(
            measure.name(),
            new Pool.Ratio(
                pooled(measure, name, baseline),
                PooledRatio.overLogs(samples(measure, name, baseline)),
                byLog));
      }
    }
    return ratios;
  }

  private boolean hasRatio(Measure measure, String name, String other) {
    return tables.stream().allMatch(table -> sample(table, measure, name, other).hasRatio());
  }

  private Estimate pooled(Measure measure, String name, String other) {
    return PooledRatio.overEpisodes(samples(measure, name, other));
  }

  private List<PooledRatio.Log> samples(Measure measure, String name, String other) {
    return logs.stream().map(log -> samples(log, measure, name, other)).toList();
  }

  private PooledRatio.Log samples(Pool.Log log, Measure measure, String name, String other) {
    return new PooledRatio.Log(
        log.tables().stream().map(at -> sample(board.get(at), measure, name, other)).toList(),
        log.disjoint());
  }

  /** The ratio is inverted in a table whose own measure points the other way. */
  private static PooledRatio.Sample sample(
      Board.Table table, Measure pooled, String name, String other) {
    Measure measure = table.measures().contains(pooled) ? pooled : table.measure(table.rankedBy());
    boolean inverted = measure.higherIsBetter() != pooled.higherIsBetter();
    return new PooledRatio.Sample(
        table.values(measure, runs(table, inverted ? other : name)),
        table.values(measure, runs(table, inverted ? name : other)),
        table.statistics());
  }

  private static List<Board.Run> runs(Board.Table table, String name) {
    return table.row(name).orElseThrow().runs();
  }
}
