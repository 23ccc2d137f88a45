package org.clustergym.internal.board;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.evaluation.MeasureSet;
import org.clustergym.internal.figure.Plot;
import org.clustergym.internal.figure.Template;
import org.clustergym.internal.io.Access;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.ResultFolder;
import org.clustergym.internal.io.Text;

/** Writes a leaderboard's files. */
public final class Report {
  private static final String FIGURES = "figures";
  private static final String POOLED = "pooled.csv";

  private Report() {}

  /** Refuses a folder in which a report would replace files that are not of an earlier one. */
  public static void requireReplaceable(Path folder) {
    Board.FORMAT.requireReplaceable(folder.resolve("results.json"));
    Map.of(
            "results.csv",
            "scenario,split,seed,episodes,policy,status,",
            POOLED,
            Csv.POOL_HEADER,
            "results.md",
            "# ClusterGym leaderboard",
            "results.tex",
            Latex.MARK,
            "index.html",
            "<title>ClusterGym leaderboard</title>")
        .forEach(
            (name, mark) -> Disk.requireMarked(folder.resolve(name), "a leaderboard's file", mark));
  }

  public static void write(Board board, Path folder) {
    requireReplaceable(folder);
    Map<String, Plot> plots = Figures.of(board);
    for (String name : plots.keySet()) {
      Disk.requireMarked(
          folder.resolve(FIGURES).resolve(name), "a leaderboard's figure", Plot.MARK);
    }
    ResultFolder.replace(
        folder,
        Access.USUAL,
        Stream.concat(Stream.of(folder.resolve(POOLED)), earlierFigures(folder).stream()).toList(),
        fresh -> {
          plots.forEach((name, plot) -> write(fresh.resolve(FIGURES).resolve(name), plot.svg()));
          Board.FORMAT.write(fresh.resolve("results.json"), board);
          write(fresh.resolve("results.csv"), Csv.of(board));
          if (board.pool() != null) {
            write(fresh.resolve(POOLED), Csv.of(board.pool()));
          }
          write(fresh.resolve("results.md"), Sheets.markdown(board));
          write(
              fresh.resolve("results.tex"),
              Sheets.of(board).stream().map(Latex::of).collect(Collectors.joining("\n")));
          write(
              fresh.resolve("index.html"),
              Template.fill("index.html", Map.of("board", data(board))));
        });
  }

  private static void write(Path file, String text) {
    Disk.replace(file, text.getBytes(UTF_8));
  }

  /** Those of the report that is there now. A copy that the user made under another name stays. */
  private static List<Path> earlierFigures(Path folder) {
    try {
      return Figures.of(Board.FORMAT.read(folder.resolve("results.json"))).keySet().stream()
          .map(folder.resolve(FIGURES)::resolve)
          .filter(file -> Files.exists(file) && Text.read(file).content().contains(Plot.MARK))
          .toList();
    } catch (InputException absentOrDamaged) {
      return List.of();
    }
  }

  /** The board with only the ranked measure of its episodes. */
  private static String data(Board board) {
    ObjectNode json = Board.FORMAT.toJson(board);
    for (int i = 0; i < board.tables().size(); i++) {
      Board.Table table = board.tables().get(i);
      ObjectNode shown = json.path("tables").path(i).withObject("");
      shown
          .put("latex", Latex.of(Sheets.of(table)))
          .put("markdown", Sheets.markdown(Sheets.of(table)))
          .put("gap_remark", Gap.remark(table))
          .put("counterpart", Figures.counterpart(table))
          .putPOJO("titles", Measures.titles(table))
          .putPOJO(
              "swept_with",
              Figures.sweptWith(table, board).stream().map(board.tables()::indexOf).toList());
      for (int row = 0; row < table.rows().size(); row++) {
        List<Board.Run> runs = table.rows().get(row).runs();
        for (int run = 0; run < runs.size(); run++) {
          shown
              .path("rows")
              .path(row)
              .path("runs")
              .path(run)
              .withObjectProperty("result")
              .retain("command")
              .putPOJO("scores", table.values(table.measure(table.rankedBy()), runs)[run])
              .putPOJO(
                  "means",
                  Measures.of(
                      new MeasureSet(table.measures()),
                      List.of(runs.get(run).result()),
                      table.episodes(),
                      false));
        }
      }
    }
    return Template.data(json);
  }
}
