package org.clustergym.internal.board;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.figure.Scripts;
import org.clustergym.internal.figure.Template;
import org.clustergym.internal.io.Access;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.ResultFolder;
import org.clustergym.internal.io.Text;

/** Writes a leaderboard's files. */
public final class Report {
  private static final String FIGURES = "figures";
  private static final String POOLED = "pooled.csv";
  private static final String SUMMARY = "summary.md";
  private static final Pattern FIGURE =
      Pattern.compile("\\d+-(paired|tradeoff|curves|sweep)\\.svg");

  /** What each figure begins with, by which an earlier one is known. */
  private static final String FIGURE_MARK = "<svg class=\"clustergym\"";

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
            "% ClusterGym leaderboard",
            "index.html",
            "<title>ClusterGym leaderboard</title>")
        .forEach(
            (name, mark) -> Disk.requireMarked(folder.resolve(name), "a leaderboard's file", mark));
  }

  /** The same, for {@link #writeSummary}. */
  public static void requireSummaryReplaceable(Path folder) {
    Disk.requireMarked(folder.resolve(SUMMARY), "a leaderboard's summary", "| scenario | ");
  }

  /** {@code columns} are the keys of those that the user chose, if any. */
  public static void write(Board board, List<String> columns, Path folder) {
    requireReplaceable(folder);
    List<Sheet> sheets = Sheets.of(board);
    ObjectNode page = PageData.of(board, columns);
    ObjectNode figures = Scripts.call("figureFiles", PageData.forFigures(page));
    ObjectNode texts =
        Scripts.call(
            "tableFiles",
            Map.of(
                "suite", Sheet.plain(board.suite()),
                "wide", sheets.stream().map(sheet -> sheet.only(columns)).toList(),
                "narrow",
                    sheets.stream().map(sheet -> sheet.choosing(columns).narrowed()).toList()));
    figures
        .fieldNames()
        .forEachRemaining(
            name ->
                Disk.requireMarked(
                    folder.resolve(FIGURES).resolve(name), "a leaderboard's figure", FIGURE_MARK));
    ResultFolder.replace(
        folder,
        Access.USUAL,
        Stream.concat(Stream.of(folder.resolve(POOLED)), earlierFigures(folder)).toList(),
        fresh -> {
          figures.forEachEntry(
              (name, svg) -> write(fresh.resolve(FIGURES).resolve(name), svg.asText()));
          texts.forEachEntry((name, text) -> write(fresh.resolve(name), text.asText()));
          Board.FORMAT.write(fresh.resolve("results.json"), board);
          write(fresh.resolve("results.csv"), Csv.of(board));
          if (board.pool() != null) {
            write(fresh.resolve(POOLED), Csv.of(board.pool()));
          }
          write(
              fresh.resolve("index.html"),
              Template.fill("index.html", Map.of("board", Template.data(page))));
        });
  }

  /** Writes only the {@link Summary}, as Markdown, and returns its file. */
  public static Path writeSummary(Sheet summary, Path folder) {
    requireSummaryReplaceable(folder);
    write(folder.resolve(SUMMARY), Scripts.call("summaryFile", summary).path("text").asText());
    return folder.resolve(SUMMARY);
  }

  private static void write(Path file, String text) {
    Disk.replace(file, text.getBytes(UTF_8));
  }

  /** Those of the report that is there now. A copy that the user made under another name stays. */
  private static Stream<Path> earlierFigures(Path folder) {
    return Stream.ofNullable(folder.resolve(FIGURES).toFile().list())
        .flatMap(Stream::of)
        .filter(FIGURE.asMatchPredicate())
        .map(folder.resolve(FIGURES)::resolve)
        .filter(Report::isFigure);
  }

  private static boolean isFigure(Path file) {
    try {
      return Text.read(file).content().contains(FIGURE_MARK);
    } catch (InputException unreadable) {
      return false;
    }
  }
}
