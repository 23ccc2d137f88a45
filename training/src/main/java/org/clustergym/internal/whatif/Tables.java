package org.clustergym.internal.whatif;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.evaluation.Estimate;

/** The parts of an answer that both the terminal and the page show. */
public final class Tables {
  private Tables() {}

  /** {@code bad} marks a row that the reader should not miss. */
  public record Row(List<String> cells, boolean bad) {}

  public record Table(List<String> header, List<Row> rows) {}

  private static <T> Table table(
      List<String> header, List<T> items, Function<T, List<String>> cells, Predicate<T> bad) {
    return new Table(
        header, items.stream().map(item -> new Row(cells.apply(item), bad.test(item))).toList());
  }

  /** The recorded waits beside the replayed ones, for one kind of group. */
  public static Table fidelity(Answer answer, String by) {
    List<Answer.Group> groups =
        answer.groups().stream().filter(group -> group.by().equals(by)).toList();
    return table(
        List.of(StringUtils.capitalize(by), "Jobs", "Recorded", "Replayed", "Match"),
        groups.size() == 1 && groups.get(0).name().equals(LoggedJobs.UNNAMED) ? List.of() : groups,
        group ->
            List.of(
                group.name(),
                "%,d".formatted(group.jobs()),
                Words.time(group.meanWaitS()),
                Words.time(group.replayedMeanWaitS()),
                group.off() ? "off" : "yes"),
        Answer.Group::off);
  }

  public static Table waits(Answer answer) {
    return table(
        List.of(
            "Case",
            "Mean wait",
            "Change (95% interval)",
            "99th percentile",
            "Longest",
            "Weighted by size",
            "Groups that lose"),
        answer.cases(),
        each -> {
          Answer.Case first = answer.cases().get(0);
          boolean unchanged = each.equals(first);
          // Shorter waits may be only those of the jobs that are left.
          Function<ToDoubleFunction<Answer.Case>, String> wait =
              of ->
                  each.lost() > 0 && of.applyAsDouble(each) < of.applyAsDouble(first)
                      ? "–"
                      : Words.time(of.applyAsDouble(each));
          return List.of(
              each.name(),
              wait.apply(Answer.Case::meanWaitS),
              unchanged ? "unchanged" : change(each.lost(), each.difference()),
              wait.apply(Answer.Case::p99WaitS),
              wait.apply(Answer.Case::maxWaitS),
              wait.apply(Answer.Case::sizeWeightedWaitS),
              unchanged ? "" : Integer.toString(Cases.losers(each.groups()).size()));
        },
        each -> each.lost() > 0);
  }

  /** The waits of the jobs that are left would flatter a case that loses some. */
  private static String change(int lost, Estimate difference) {
    return lost > 0 ? "cannot run " + Words.count(lost, "job") : Words.difference(difference);
  }

  /** What each case's cluster costs, and how much of it the jobs use. */
  public static Table usage(Answer answer) {
    Answer.Case first = answer.cases().get(0);
    Map<String, Function<Answer.Case, String>> columns = new LinkedHashMap<>();
    String unit = Headline.usage(first).pooled() ? "Processor" : "Node";
    columns.put("Case", Answer.Case::name);
    columns.put(unit + "s", each -> Words.number(Headline.usage(each).nodes()));
    columns.put(unit + "-hours", each -> Words.number(Headline.usage(each).nodeHours()));
    List<Answer.Use> uses = Headline.usage(first).resources();
    IntStream.range(0, uses.size())
        .forEach(
            i ->
                columns.put(
                    uses.get(i).name() + " used",
                    each -> Words.percent(Headline.usage(each).resources().get(i).utilisation())));
    if (Headline.gpus(first).isPresent()) {
      columns.put("Idle GPUs", each -> Words.number(Headline.gpus(each).orElseThrow()));
    }
    if (answer.cases().stream().anyMatch(each -> each.leftOut() > 0)) {
      columns.put("Left out", each -> "%,d".formatted(each.leftOut()));
    }
    if (answer.cases().stream().anyMatch(each -> each.unstarted() > 0)) {
      columns.put("Never start", each -> "%,d".formatted(each.unstarted()));
    }
    return table(
        List.copyOf(columns.keySet()),
        answer.cases(),
        each -> columns.values().stream().map(column -> column.apply(each)).toList(),
        each -> each.lost() > 0);
  }

  /** Some of a case's groups, which are all of one kind. */
  static Table groups(String by, List<Answer.CaseGroup> groups, boolean unchanged) {
    int columns = unchanged ? 3 : 4;
    return table(
        List.of(StringUtils.capitalize(by), "Jobs", "Mean wait", "Change").subList(0, columns),
        groups,
        group ->
            List.of(
                    group.name(),
                    "%,d".formatted(group.jobs()),
                    group.jobs() == 0 ? "" : Words.time(group.meanWaitS()),
                    change(group.lost(), group.difference()))
                .subList(0, columns),
        Answer.CaseGroup::loses);
  }

  static Table pools(Answer.Case of) {
    return table(
        List.of("Pool", "Nodes", "Node-hours"),
        Headline.usage(of).pools(),
        pool -> List.of(pool.name(), Words.number(pool.nodes()), Words.number(pool.nodeHours())),
        pool -> false);
  }

  public static Table fewest(Answer answer) {
    return table(
        List.of("Case", "Fewest nodes", "Longest wait", "Limit"),
        answer.cases().stream().filter(each -> each.fewest() != null).toList(),
        each -> {
          Answer.Fewest fewest = Objects.requireNonNull(each.fewest());
          return List.of(
              each.name(),
              String.join(", ", Headline.pools(fewest)),
              Words.time(each.maxWaitS()),
              fewest.misses() == 0 ? "met" : "missed by " + Words.count(fewest.misses(), "job"));
        },
        each -> Objects.requireNonNull(each.fewest()).misses() > 0);
  }

  public static Table checks(Answer.Recommendation advice) {
    return table(
        List.of("Measure", "Jobs", "Present weights", "Best found"),
        advice.checks(),
        check -> {
          Function<Double, String> written =
              check.measure().endsWith("_s") ? Words::time : Words::number;
          return List.of(
              check.measure(),
              check.part(),
              written.apply(check.present()),
              written.apply(check.recommended()));
        },
        check -> check.recommended() > check.present());
  }

  /** The first so many of the pending jobs. */
  public static Table pending(Answer answer, int most) {
    return table(
        List.of(
            "Pending job", "Partition", "User", "Starts after the export", "Expected start, UTC"),
        answer.pending().stream().limit(most).toList(),
        job ->
            List.of(
                job.id(),
                job.partition(),
                job.user(),
                job.startInS() == null ? "finds no room" : Words.time(job.startInS()),
                Objects.toString(job.expectedStart(), "").replace('T', ' ').replace("Z", "")),
        job -> job.startInS() == null);
  }

  /** Each change, and what it does to the comparison, once: under the first case that has it. */
  public static List<String> notes(Answer answer) {
    Map<String, List<String>> casesByNote = new LinkedHashMap<>();
    for (Answer.Case each : answer.cases()) {
      Stream.concat(
              each.changes().stream().filter(note -> !answer.unmodelled().contains(note)),
              each.lost() == 0
                  ? Stream.of()
                  : Stream.of(
                      "cannot run %s, whose absence flatters the waits"
                          .formatted(Words.count(each.lost(), "job"))))
          .forEach(
              note -> casesByNote.computeIfAbsent(note, key -> new ArrayList<>()).add(each.name()));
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

  /** Where the intervals come from. */
  public static String method(Answer answer) {
    Answer.Setup setup = Objects.requireNonNull(answer.setup());
    if (setup.replays() > 1) {
      return "Each case was replayed %d times, with arrivals up to %s late in all but the first. An interval holds the change that 95%% of such runs would show."
          .formatted(setup.replays(), Words.time(setup.jitterS()));
    }
    return answer.cases().get(0).difference().low() != null
        ? "The intervals are 95%, over the log's weeks."
        : "The log has too few weeks for intervals. Add --replays 5 to get them from replays with moved arrivals.";
  }
}
