package org.clustergym.internal.whatif;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.internal.figure.Plot;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvWriter;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.sim.Work;

/** An answer as tables, and as the files of a folder. Names from the log stay text in each. */
public final class AnswerFiles {
  private static final String TITLE = "<title>ClusterGym what-if</title>";
  private static final List<String> OF_JOB =
      List.of("id", "partition", "size", "submit_s", "run_s", "recorded_wait_s");

  private AnswerFiles() {}

  public static void requireReplaceable(Path folder) {
    Answer.FORMAT.requireReplaceable(folder.resolve("whatif.json"));
    Disk.requireMarked(folder.resolve("index.html"), "the page of an answer", TITLE);
    CsvWriter.requireReplaceable(folder.resolve("jobs.csv"), columns(List.of("")));
  }

  private static CsvColumns columns(List<String> cases) {
    return CsvColumns.named(
            Stream.concat(OF_JOB.stream(), cases.stream().map(name -> "wait_s " + name))
                .toArray(String[]::new))
        .requiring(OF_JOB.size());
  }

  public static void write(Replays replays, Answer answer, Path folder) {
    requireReplaceable(folder);
    Answer.FORMAT.write(folder.resolve("whatif.json"), answer);
    CsvWriter.write(
        folder.resolve("jobs.csv"),
        columns(answer.cases().stream().map(Answer.Case::name).toList()),
        IntStream.range(0, replays.jobs.size())
            .mapToObj(
                row -> {
                  Work job = replays.jobs.get(row);
                  return Stream.concat(
                          Stream.of(job.id(), job.group()).map(CsvWriter::inert),
                          DoubleStream.concat(
                                  DoubleStream.of(
                                      job.size(),
                                      job.submitSeconds(),
                                      job.runSeconds(),
                                      job.recordedWaitSeconds()),
                                  Arrays.stream(replays.waits).mapToDouble(waits -> waits[row]))
                              .mapToObj(CsvWriter::number))
                      .toList();
                }));
    Disk.replace(folder.resolve("index.html"), page(replays, answer).getBytes(UTF_8));
  }

  /** The header, then the groups of one kind. */
  public static List<List<String>> groups(Answer answer, String by) {
    return Stream.concat(
            Stream.of(List.of(by, "jobs", "recorded, s", "replayed, s")),
            answer.groups().stream()
                .filter(group -> group.by().equals(by))
                .map(
                    group ->
                        List.of(
                            group.name().replaceAll("\\p{Cc}", " "),
                            "%,d".formatted(group.jobs()),
                            "%,.1f".formatted(group.meanWaitS()),
                            "%,.1f".formatted(group.replayedMeanWaitS()))))
        .toList();
  }

  public static List<List<String>> cases(Answer answer) {
    return Stream.concat(
            Stream.of(
                List.of(
                    "case",
                    "mean wait, s",
                    "against the first (95% over weeks)",
                    "p99, s",
                    "longest, s",
                    "by size, s",
                    "left out")),
            answer.cases().stream()
                .map(
                    each ->
                        List.of(
                            each.name(),
                            "%,.1f".formatted(each.meanWaitS()),
                            each.equals(answer.cases().get(0))
                                ? ""
                                : each.difference().format("%+,.1f"),
                            "%,.0f".formatted(each.p99WaitS()),
                            "%,.0f".formatted(each.maxWaitS()),
                            "%,.1f".formatted(each.sizeWeightedWaitS()),
                            "%,d".formatted(each.leftOut()))))
        .toList();
  }

  /** Each change, and what it does to the comparison, once: under the first case that has it. */
  public static List<String> notes(Answer answer) {
    Map<String, List<String>> casesByNote = new LinkedHashMap<>();
    for (Answer.Case each : answer.cases()) {
      List<String> notes = new ArrayList<>(each.changes());
      int leftOut = each.leftOut() - answer.cases().get(0).leftOut();
      if (leftOut > 0) {
        notes.add(
            "%,d more jobs can never run, and their absence flatters the waits".formatted(leftOut));
      }
      notes.forEach(
          note -> casesByNote.computeIfAbsent(note, unused -> new ArrayList<>()).add(each.name()));
    }
    return casesByNote.entrySet().stream()
        .map(note -> named(note.getValue(), answer.cases().size()) + ": " + note.getKey())
        .toList();
  }

  private static String named(List<String> cases, int all) {
    return cases.size() == all
        ? "every case"
        : cases.get(0) + (cases.size() == 1 ? "" : " (and " + (cases.size() - 1) + " more)");
  }

  private static String page(Replays replays, Answer answer) {
    List<Plot.Series> cases =
        IntStream.range(0, answer.cases().size())
            .mapToObj(
                i -> weekly(answer.cases().get(i).name(), replays, job -> replays.waits[i][job]))
            .toList();
    Plot fidelity =
        new Plot(
            "Recorded against replayed",
            "Week of the log",
            "Mean wait, s",
            List.of(
                weekly("recorded", replays, job -> replays.jobs.get(job).recordedWaitSeconds()),
                weekly("replayed", replays, job -> replays.waits[0][job])),
            false);
    return String.join(
        "\n",
        "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">" + TITLE,
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">",
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">",
        "<style>" + Disk.resource("report/report.css") + "</style><body class=\"whatif\">",
        tag("h1", "What if: " + answer.trace()),
        tag("h2", "How true the replay is"),
        tag(answer.trusted() ? "p" : "strong", answer.verdict()),
        answer.recorded() == null
            ? ""
            : fidelity.svg()
                + table(groups(answer, "size"))
                + table(groups(answer, "partition"))
                + "<details><summary>By week</summary>"
                + table(groups(answer, "week"))
                + "</details>",
        tag("h2", "The cases"),
        table(cases(answer)),
        notes(answer).stream()
            .map(note -> tag("li", note))
            .collect(Collectors.joining("", "<ul>", "</ul>")),
        new Plot("Each case", "Week of the log", "Mean wait, s", cases, false).svg(),
        tag("p", "jobs.csv, beside this page, has each job's wait in each case.")
            + "</body></html>\n");
  }

  private static Plot.Series weekly(String name, Replays replays, IntToDoubleFunction wait) {
    return new Plot.Series(
        name,
        IntStream.range(0, replays.jobs.size())
            .filter(job -> !Double.isNaN(wait.applyAsDouble(job)))
            .boxed()
            .collect(
                Collectors.groupingBy(
                    job -> Replays.weekOf(replays.jobs.get(job)),
                    TreeMap::new,
                    Collectors.averagingDouble(wait::applyAsDouble)))
            .entrySet()
            .stream()
            .map(week -> new Plot.Point(week.getKey().doubleValue(), week.getValue()))
            .toList(),
        true);
  }

  private static String table(List<List<String>> rows) {
    return IntStream.range(0, rows.size())
        .mapToObj(
            row ->
                rows.get(row).stream()
                    .map(cell -> tag(row == 0 ? "th" : "td", cell))
                    .collect(Collectors.joining("", "<tr>", "</tr>\n")))
        .collect(Collectors.joining("", "<div class=\"scroll\"><table>", "</table></div>"));
  }

  private static String tag(String name, String text) {
    return "<" + name + ">" + Plot.escaped(text) + "</" + name + ">";
  }
}
