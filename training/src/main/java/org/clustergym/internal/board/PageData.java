package org.clustergym.internal.board;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.io.Json;

/**
 * What the leaderboard's page is given. It has a finished ranking, a "view", for each measure, so
 * that the page itself works out no statistics.
 */
final class PageData {
  private PageData() {}

  static ObjectNode of(Board board, List<String> columns) {
    ObjectNode page = Json.object().put("suite", board.suite()).put("version", board.version());
    ArrayNode tables = page.putArray("tables");
    board.tables().forEach(table -> tables.add(table(table, board, columns)));
    if (board.pool() != null) {
      tables.add(pool(board, board.pool(), columns));
    }
    return page;
  }

  /** Without the bulk that the command's figures do not need. */
  static ObjectNode forFigures(ObjectNode page) {
    ObjectNode copy = page.deepCopy();
    for (JsonNode table : copy.path("tables")) {
      String measure = table.path("ranked_by").asText();
      table.path("views").forEach(view -> view.withObject("").remove(List.of("sheet", "means")));
      for (JsonNode row : table.path("rows")) {
        row.path("runs")
            .forEach(
                run ->
                    run.withObject("")
                        .putNull("films")
                        .withObjectProperty("values")
                        .retain(measure));
      }
    }
    return copy;
  }

  private static ObjectNode table(Board.Table table, Board board, List<String> columns) {
    ObjectNode json =
        Json.MAPPER.valueToTree(
            table.with(table.measure(table.rankedBy()), table.baseline(), List.of(), List.of()));
    json.put("label", Sheets.label(table, board)).put("sweep_label", Sheets.labelOfSweep(table));
    json.set("score", about(table.measures().get(0)));
    json.set("swept_with", Json.MAPPER.valueToTree(sweptWith(table, board)));
    List<Measure> measures = table.rankable();
    ArrayNode rows = json.putArray("rows");
    table.rows().forEach(row -> rows.add(row(table, row, measures)));
    ObjectNode views = json.putObject("views");
    measures.parallelStream()
        .map(measure -> Standings.by(table, measure))
        .toList()
        .forEach(
            ranked ->
                views.set(
                    ranked.rankedBy(),
                    view(
                            ranked.measure(ranked.rankedBy()),
                            Sheets.of(ranked).choosing(columns),
                            ranked.rows().stream().map(Board.Row::mean).toList())
                        .put("baseline", Sheet.plain(ranked.baseline()))
                        .put("rival", ranked.rival().map(row -> Sheet.plain(row.name())).orElse(""))
                        .put("counterpart", counterpart(ranked, measures))));
    return json;
  }

  private static ObjectNode pool(Board board, Pool pool, List<String> columns) {
    ObjectNode json = Json.object().put("label", "Pooled").put("ranked_by", pool.rankedBy());
    json.putArray("rows");
    ObjectNode views = json.putObject("views");
    Pooling pooling = new Pooling(board.tables(), pool.logs());
    for (Measure measure : pool.measures()) {
      Pool ranked = measure.name().equals(pool.rankedBy()) ? pool : pooling.rank(measure);
      if (!ranked.rows().isEmpty() || measure.name().equals(pool.rankedBy())) {
        views.set(
            measure.name(),
            view(
                measure,
                Sheets.of(ranked).choosing(columns),
                ranked.rows().stream().map(row -> row.ratio(measure.name()).pooled()).toList()));
      }
    }
    return json;
  }

  private static ObjectNode view(Measure measure, Sheet sheet, List<Estimate> means) {
    return about(measure)
        .setAll(Json.MAPPER.<ObjectNode>valueToTree(Map.of("sheet", sheet, "means", means)));
  }

  private static ObjectNode about(Measure measure) {
    return Json.object()
        .put("title", Measures.title(measure))
        .put("higher_is_better", measure.higherIsBetter());
  }

  /** The measure to plot against the ranked one. */
  private static String counterpart(Board.Table table, List<Measure> measures) {
    List<String> names = measures.stream().map(Measure::name).toList();
    return Measures.tradedFor(table.measures(), table.rankedBy(), table.limits()).stream()
        .filter(names::contains)
        .findFirst()
        .or(() -> names.stream().filter(name -> !name.equals(table.rankedBy())).findFirst())
        .orElse(table.rankedBy());
  }

  private static ObjectNode row(Board.Table table, Board.Row row, List<Measure> measures) {
    ObjectNode json =
        Json.object()
            .put("name", Sheet.plain(row.name()))
            .put("kind", row.kind().label())
            .put("featured", row.isAdded() || row.kind() == Board.Kind.AGENT);
    json.set("measures", Json.MAPPER.valueToTree(row.measures()));
    ArrayNode runs = json.putArray("runs");
    for (int i = 0; i < row.runs().size(); i++) {
      Board.Run run = row.runs().get(i);
      ObjectNode shown =
          runs.addObject()
              .put("seed", seedOf(row, i))
              .put("command", run.result().command())
              .put("trained_on", run.trainedOn())
              .putPOJO("curve", run.curve())
              .putPOJO("films", run.films());
      ObjectNode values = shown.putObject("values");
      measures.stream()
          .filter(measure -> row.measures().values().containsKey(measure.name()))
          .forEach(
              measure -> values.putPOJO(measure.name(), table.values(measure, List.of(run))[0]));
    }
    return json;
  }

  /** As in "seed 2". Runs that their seeds do not tell apart are numbered. */
  private static String seedOf(Board.Row row, int position) {
    String seed = row.runs().get(position).trainingSeed();
    boolean alone = row.runs().stream().filter(run -> run.trainingSeed().equals(seed)).count() == 1;
    String run = "run " + (position + 1);
    if (seed.isEmpty()) {
      return row.runs().size() > 1 ? run : "";
    }
    return "seed " + seed + (alone ? "" : ", " + run);
  }

  /** The positions of the tables of one sweep, which differ only in its setting. */
  private static List<Integer> sweptWith(Board.Table table, Board board) {
    Function<Board.Table, List<Object>> rest =
        each -> {
          Map<String, String> settings = new HashMap<>(each.settings());
          settings.remove(each.sweep());
          return List.of(each.scenario(), each.split(), each.sweep(), each.rankedBy(), settings);
        };
    return IntStream.range(0, board.tables().size())
        .filter(
            at ->
                !table.sweep().isEmpty()
                    && rest.apply(board.tables().get(at)).equals(rest.apply(table)))
        .boxed()
        .toList();
  }
}
