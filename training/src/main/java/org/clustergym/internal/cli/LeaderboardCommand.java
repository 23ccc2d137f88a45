package org.clustergym.internal.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Formula;
import org.clustergym.internal.board.Board;
import org.clustergym.internal.board.Contest;
import org.clustergym.internal.board.Report;
import org.clustergym.internal.board.Scope;
import org.clustergym.internal.board.Sheet;
import org.clustergym.internal.board.Sheets;
import org.clustergym.internal.board.Suite;
import org.clustergym.internal.board.Summary;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.util.Workers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "leaderboard",
    description =
        "Rank policies on the same episodes, and write a report. The same command resumes.")
final class LeaderboardCommand implements Subcommand {
  @Parameters(
      paramLabel = "SUITE",
      description =
          "A suite's file; synth, borg, cell, gpu, jobs, all, batch-logs or overview; or a scenario's id.")
  private String suite;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "Where to write index.html and results.json, .csv, .md and .tex, and figures/.")
  private Path out;

  @Option(
      names = "--add",
      paramLabel = "NAME=P",
      description =
          "Add a policy, trained policy's folder, model (.onnx or .pt) or result file. Repeat a name, or give a folder of runs, for its training seeds.")
  private List<String> added = new ArrayList<>();

  @Option(
      names = "--unseen",
      paramLabel = "NAME=DIR",
      description = "Add runs, each of which plays only the logs that it never saw. Repeatable.")
  private List<String> unseen = new ArrayList<>();

  @Option(
      names = "--pool",
      description = "Also rank the tables together, by each entry's ratio to one baseline.")
  private boolean pool;

  @Option(
      names = "--runs",
      paramLabel = "DIR",
      description =
          "Add the runs in a folder as 'trained', each to the tables of its own scenario and log. Repeatable.")
  private List<String> runs = new ArrayList<>();

  @Option(
      names = "--columns",
      paramLabel = "KEY",
      split = ",",
      description =
          "The tables' columns, such as mean,difference,p99_wait_s, or all (default: a few in LaTeX and on the page, and else all).")
  private List<String> columns = new ArrayList<>();

  @Option(
      names = "--summary",
      description =
          "Write only summary.md: a line for each table, with its best heuristic, agent, formula and bound.")
  private boolean summary;

  @Option(
      names = "--merge",
      paramLabel = "FILE",
      description = "Take in a result file or another leaderboard's results.json. Repeatable.")
  private List<Path> merged = new ArrayList<>();

  @Option(
      names = "--episodes",
      paramLabel = "N",
      description = "For every table, in place of the suite's number.")
  private @Nullable Integer episodes;

  @Option(
      names = "--rank-by",
      paramLabel = "M",
      description = "A measure, such as p99_wait_s or energy_kwh (default: the score).")
  private @Nullable String rankBy;

  @Option(
      names = "--limit",
      paramLabel = "M",
      description =
          "Rank only entries that are no worse than the baseline in this measure. Repeatable.")
  private List<String> limits = new ArrayList<>();

  @Option(
      names = "--sweep",
      paramLabel = "KEY=A,B",
      description = "Repeat each table for these values of a setting.")
  private @Nullable String sweep;

  @Option(
      names = "--in-python",
      hidden = true,
      description = "An entry that Python plays. Without --played, prints the tables' episodes.")
  private List<String> inPython = new ArrayList<>();

  @Option(
      names = "--played",
      hidden = true,
      description = "The folder of those entries' results, named ENTRY-TABLE.json by position.")
  private @Nullable Path played;

  @Mixin private Options.Settings settings;
  @Mixin private Options.Threads threads;
  @Mixin private Output output;

  /** A table's episodes, as the arguments of Python's {@code evaluate}. */
  record Plan(
      String scenario, String split, long seed, int episodes, Map<String, String> settings) {
    static Plan of(Episodes table) {
      return new Plan(
          table.scenario().id(),
          table.split(),
          table.seed(),
          table.count(),
          table.changedSettings());
    }
  }

  @Override
  public void run() {
    if (summary) {
      Report.requireSummaryReplaceable(out);
    } else {
      Report.requireReplaceable(out);
    }
    Suite named = Suite.load(suite, settings.values, changes());
    Suite loaded = pool ? named.withPool() : named;
    columns.replaceAll(String::strip);
    Sheets.requireColumns(columns, loaded);
    Contest contest = new Contest(loaded);
    byName(added).forEach((name, sources) -> contest.add(name, sources, Scope.ALL));
    byName(unseen).forEach((name, sources) -> contest.add(name, sources, Scope.UNSEEN));
    if (!runs.isEmpty()) {
      contest.add(Contest.TRAINED, runs, Scope.OWN);
    }
    merged.forEach(contest::merge);
    inPython.forEach(contest::requireName);
    if (played != null) {
      for (int entry = 0; entry < inPython.size(); entry++) {
        for (int table = 0; table < loaded.tables().size(); table++) {
          contest.add(inPython.get(entry), played.resolve(entry + "-" + table + ".json"), table);
        }
      }
    } else if (!inPython.isEmpty()) {
      List<Plan> plans = loaded.tables().stream().map(table -> Plan.of(table.episodes())).toList();
      output.print(plans, Json.text(plans));
      return;
    }
    Board board;
    List<Sheet> sheets;
    Path written;
    try (Closeable lock =
            Disk.lock(
                out,
                "another leaderboard is writing to "
                    + out
                    + ". Wait for it, or choose another --out");
        Workers workers = threads.start();
        ProgressBars progress = new ProgressBars()) {
      board = contest.play(workers, out.resolve(".played"), !summary, progress);
      if (summary) {
        sheets = List.of(Summary.of(board, loaded));
        written = Report.writeSummary(sheets.get(0), out);
      } else {
        sheets = Sheets.of(board).stream().map(sheet -> sheet.only(columns)).toList();
        Report.write(board, columns, out);
        written = out.resolve("index.html");
      }
    } catch (IOException e) {
      throw Disk.failure("write", out, e);
    }
    StringBuilder text = new StringBuilder();
    for (Sheet sheet : sheets) {
      TextTable rows = new TextTable();
      sheet.rows().forEach(row -> rows.row(row.toArray()));
      text.append(sheet.title()).append('\n').append(rows);
      sheet.notes().forEach(line -> text.append(line).append('\n'));
      text.append('\n');
    }
    if (!summary) {
      loaded.leftOut().forEach(line -> text.append(line).append('\n'));
    }
    output.print(Board.FORMAT.toJson(board), text + "Open " + written);
  }

  private ObjectNode changes() {
    ObjectNode changes = Json.object();
    if (episodes != null) {
      changes.put("episodes", episodes);
    }
    if (rankBy != null) {
      changes.put("rank_by", rankBy);
    }
    if (!limits.isEmpty()) {
      changes.put("limits", String.join(",", limits));
    }
    if (sweep != null) {
      Stream.of(StringUtils.split(StringUtils.substringAfter(sweep, '='), ','))
          .forEach(
              changes.putObject("sweep").putArray(StringUtils.substringBefore(sweep, '='))::add);
    }
    return changes;
  }

  private static Map<String, List<String>> byName(List<String> entries) {
    Map<String, List<String>> sources = new LinkedHashMap<>();
    for (String entry : entries) {
      int at = separator(entry);
      sources
          .computeIfAbsent(at < 0 ? entry : entry.substring(0, at), name -> new ArrayList<>())
          .add(entry.substring(at + 1));
    }
    return sources;
  }

  /**
   * Names, paths and formulas may hold "=": it is the first that a file or formula follows, or else
   * the last.
   */
  private static int separator(String entry) {
    if (Formula.isNamedBy(entry)) {
      return -1;
    }
    return IntStream.range(1, entry.length() - 1)
        .filter(at -> entry.charAt(at) == '=' && isPolicy(entry.substring(at + 1)))
        .findFirst()
        .orElse(entry.lastIndexOf('='));
  }

  private static boolean isPolicy(String source) {
    return Formula.isNamedBy(source) || Files.exists(Path.of(source));
  }
}
