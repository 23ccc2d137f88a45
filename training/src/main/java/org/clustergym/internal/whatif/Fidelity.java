package org.clustergym.internal.whatif;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How near the unchanged replay comes to the waits that the log recorded. Errors can cancel in the
 * mean, so it is also judged by size, partition and period.
 */
final class Fidelity {
  /** A mean wait matches within this share of the recorded one. */
  private static final double TOLERANCE = 0.25;

  /** A scheduler takes about this long to notice a job, which no replay shows. */
  static final double LATENCY_SECONDS = 2;

  /** A group's error matters only above this share of the whole log's mean wait. */
  private static final double SLIGHT = 0.1;

  /** The groups that are off may hold this share of the jobs, and of their waiting. */
  private static final double MOST_OFF = 0.1;

  /** One jam that falls on the other side of a boundary puts two periods off. */
  private static final double MOST_PERIODS_OFF = 0.2;

  private static final int MOST_NAMED = 3;

  private final LoggedJobs jobs;
  private final Played unchanged;
  private final List<String> unmodelled;
  private final Optional<Answer.Group> overall;
  private final List<Answer.Group> groups = new ArrayList<>();

  /** A phrase for each kind of group of which some are off. */
  private final List<String> off = new ArrayList<>();

  private boolean groupsMatch = true;

  Fidelity(
      LoggedJobs jobs,
      Played unchanged,
      List<String> unmodelled,
      List<Grouping> kinds,
      Grouping periods) {
    this.jobs = jobs;
    this.unchanged = unchanged;
    this.unmodelled = unmodelled;
    overall = compare(jobs.whole(), 0, false).stream().findFirst();
    kinds.forEach(kind -> judge(kind, MOST_OFF));
    judge(periods, MOST_PERIODS_OFF);
  }

  private void judge(Grouping grouping, double mostOff) {
    List<Answer.Group> all =
        compare(grouping, SLIGHT * overall.map(Answer.Group::meanWaitS).orElse(0.0), true);
    groups.addAll(all);
    ToDoubleFunction<Answer.Group> waiting =
        group -> group.jobs() * Math.max(group.meanWaitS(), group.replayedMeanWaitS());
    List<Answer.Group> worst =
        all.stream()
            .filter(Answer.Group::off)
            .sorted((a, b) -> Double.compare(waiting.applyAsDouble(b), waiting.applyAsDouble(a)))
            .toList();
    for (ToDoubleFunction<Answer.Group> weight :
        List.<ToDoubleFunction<Answer.Group>>of(Answer.Group::jobs, waiting)) {
      groupsMatch &=
          worst.stream().mapToDouble(weight).sum()
              <= mostOff * all.stream().mapToDouble(weight).sum();
    }
    if (!worst.isEmpty() && all.size() > 1) {
      off.add(
          "%d of %d %ss (%s)"
              .formatted(
                  worst.size(),
                  all.size(),
                  grouping.by,
                  Words.some(worst.stream().map(Answer.Group::name).toList(), MOST_NAMED)));
    }
  }

  /** {@code byChance} measures from the range of the moved replays, as a small group is noisy. */
  private List<Answer.Group> compare(Grouping grouping, double slightSeconds, boolean byChance) {
    Grouping.Sums recorded = known(grouping, row -> jobs.recordedWaitSeconds[row]);
    Grouping.Sums replayed = known(grouping, unchanged::waitSeconds);
    List<Grouping.Sums> moved =
        IntStream.range(0, byChance ? unchanged.waits().size() : 0)
            .mapToObj(replay -> known(grouping, row -> unchanged.waitSeconds(replay, row)))
            .toList();
    return IntStream.range(0, grouping.size())
        .filter(group -> recorded.counts[group] > 0)
        .mapToObj(
            group -> {
              double real = recorded.mean(group);
              double allowed = Math.max(slightSeconds, TOLERANCE * real + LATENCY_SECONDS);
              DoubleSummaryStatistics range =
                  Stream.concat(Stream.of(replayed), moved.stream())
                      .mapToDouble(sums -> sums.mean(group))
                      .summaryStatistics();
              return new Answer.Group(
                  grouping.by,
                  grouping.names.get(group),
                  recorded.counts[group],
                  real,
                  replayed.mean(group),
                  real < range.getMin() - allowed || real > range.getMax() + allowed);
            })
        .toList();
  }

  private Grouping.Sums known(Grouping grouping, IntToDoubleFunction waitOfRow) {
    return grouping.sums(
        row ->
            Double.isNaN(jobs.recordedWaitSeconds[row])
                ? Double.NaN
                : waitOfRow.applyAsDouble(row));
  }

  Optional<Answer.Group> overall() {
    return overall;
  }

  List<Answer.Group> groups() {
    return groups;
  }

  boolean trusted() {
    return overall.filter(all -> !all.off()).isPresent() && groupsMatch && unmodelled.isEmpty();
  }

  String verdict() {
    if (overall.isEmpty()) {
      return "The log gives no start times, so nothing shows how true the replay is. Do not trust its amounts.";
    }
    Answer.Group all = overall.get();
    return "The log recorded a mean wait of %s, and the replay gives %s. %s%s"
        .formatted(
            Words.time(all.meanWaitS()),
            Words.time(all.replayedMeanWaitS()),
            judgement(all),
            off.isEmpty()
                ? ""
                : (trusted() ? " It is off only in " : " It is off in ") + Words.list(off) + ".");
  }

  private String judgement(Answer.Group all) {
    if (all.off()) {
      return "That is too far off to trust. The real scheduler may have had rules, limits or outages that the replay lacks.";
    } else if (!groupsMatch) {
      return "The means agree, but too many groups of jobs do not, so the replay is not trusted.";
    } else if (!unmodelled.isEmpty()) {
      return "The waits agree, but the replay may lack rules that a change would bring into play, so it is not trusted.";
    }
    return "They match, also by size, partition and period, so the cases are a fair guide."
        + (all.meanWaitS() < LATENCY_SECONDS
            ? " Hardly any job waited, though, so the match is a weak test."
            : "");
  }
}
