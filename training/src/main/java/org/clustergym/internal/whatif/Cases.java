package org.clustergym.internal.whatif;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.scenario.Ledger;
import org.jspecify.annotations.Nullable;

/** Compares a question's replays with the unchanged ones: overall, and for each group of jobs. */
final class Cases {
  /** A group loses if its mean wait grows by more than this share. */
  private static final double MARGIN = 0.1;

  private static final int LARGE_GROUP = 20;

  /** Of a kind with more groups than this, only the busiest are listed, and the worst losers. */
  private static final int MOST_GROUPS = 200;

  private static final int MOST_LOSERS = 50;

  private final LoggedJobs jobs;
  private final Played unchanged;
  private final Grouping whole;
  private final List<Grouping> kinds;
  private final Noise noise;
  private final double spanSeconds;

  Cases(LoggedJobs jobs, Played unchanged, List<Grouping> kinds, double spanSeconds) {
    this.jobs = jobs;
    this.unchanged = unchanged;
    this.kinds = kinds;
    this.spanSeconds = spanSeconds;
    whole = jobs.whole();
    noise = new Noise(unchanged, jobs.by(new Periods("week", Periods.WEEK_SECONDS, null)));
  }

  Answer.Case of(String name, Played played, Answer.@Nullable Fewest fewest) {
    Question question = played.question();
    Answer.CaseGroup all = groups(played, whole).get(0);
    // A load moves the arrivals, and leaves what follows the last of them as long as it was.
    double span = spanSeconds + jobs.lastSubmitSeconds() * (1 / question.load() - 1);
    return new Answer.Case(
        name,
        question.policy(),
        played.backfill(),
        question.capacity(),
        question.nodes(),
        question.change(),
        question.load(),
        changes(played),
        played.started(),
        played.leftOut(),
        played.unstarted().cardinality(),
        all.lost(),
        played.measure(Played.SCORE),
        played.measure(Ledger.MEAN_WAIT.name()),
        played.measure(Outcome.P99_WAIT.name()),
        played.measure(Outcome.MAX_WAIT.name()),
        played.measure(Outcome.SIZE_WEIGHTED_WAIT.name()),
        all.difference(),
        kinds.stream().flatMap(kind -> listed(groups(played, kind))).toList(),
        played.capacity().usage(jobs.held(played, span), span),
        fewest);
  }

  /** What the case changes, and a sentence wherever that turns out to be nothing. */
  private List<String> changes(Played played) {
    List<String> changes = new ArrayList<>(played.changes());
    Question question = played.question();
    if (question.changesNodes()
        && played.capacity().equals(unchanged.capacity())
        && played.changes().containsAll(unchanged.changes())) {
      changes.add(
          question.nodes().isEmpty()
              ? "a capacity of %s rounds to the same cluster".formatted(question.capacity())
              : "leaves the cluster as it is");

    } else if (!question.equals(unchanged.question())
        && jobs.rows().allMatch(row -> played.waitSeconds(row) == unchanged.waitSeconds(row))) {
      changes.add("changes no job's wait");
    }
    if (played.leftOut() < unchanged.leftOut()) {
      changes.add(
          "can run %s that the unchanged cluster cannot, which its groups and usage leave out"
              .formatted(Words.count(unchanged.leftOut() - played.leftOut(), "job")));
    }
    return changes;
  }

  private List<Answer.CaseGroup> groups(Played played, Grouping grouping) {
    Grouping.Sums all = grouping.sums(unchanged::waitSeconds);
    Grouping.Sums own = grouping.sums(played::waitSeconds);
    Grouping.Sums unstarted =
        grouping.sums(
            row ->
                (played.unstarted().get(row) ? 1 : 0) - (unchanged.unstarted().get(row) ? 1 : 0));
    List<Estimate> differences = noise.differences(played, grouping);
    return IntStream.range(0, grouping.size())
        .mapToObj(
            group -> {
              int lost =
                  all.counts[group]
                      - own.counts[group]
                      + (int) Math.max(0, unstarted.totals[group]);
              Estimate difference = differences.get(group);
              return new Answer.CaseGroup(
                  grouping.by,
                  grouping.names.get(group),
                  own.counts[group],
                  lost,
                  own.mean(group),
                  difference,
                  lost > 0 || waitsLonger(all.mean(group), difference, own.counts[group]));
            })
        .toList();
  }

  /** A few weeks make a wide interval, which must not hide that a large group's wait doubles. */
  private boolean waitsLonger(double beforeSeconds, Estimate difference, int jobs) {
    return difference.value() > Math.max(Fidelity.LATENCY_SECONDS, MARGIN * beforeSeconds)
        && (difference.excludesZero()
            || !noise.givesIntervals()
            || (jobs >= LARGE_GROUP && difference.value() > beforeSeconds));
  }

  private static Stream<Answer.CaseGroup> listed(List<Answer.CaseGroup> groups) {
    Set<Answer.CaseGroup> kept =
        Stream.concat(
                groups.stream()
                    .sorted(Comparator.comparingInt(group -> -group.jobs() - group.lost()))
                    .limit(MOST_GROUPS),
                losers(groups).stream().limit(MOST_LOSERS))
            .collect(Collectors.toSet());
    return groups.stream().filter(kept::contains);
  }

  /** The worst first: by the jobs that they lose, and then by the waiting that they gain. */
  static List<Answer.CaseGroup> losers(List<Answer.CaseGroup> groups) {
    return groups.stream()
        .filter(Answer.CaseGroup::loses)
        .sorted(
            Comparator.comparingInt(Answer.CaseGroup::lost)
                .thenComparingDouble(group -> group.difference().value() * group.jobs())
                .reversed())
        .toList();
  }
}
