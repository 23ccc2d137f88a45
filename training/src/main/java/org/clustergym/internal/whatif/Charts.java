package org.clustergym.internal.whatif;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.internal.evaluation.Estimate;
import org.jspecify.annotations.Nullable;

/**
 * What the page's figures draw. A case that loses jobs is in none of them.
 *
 * @param period the name of the unit in which time is cut
 * @param starts of each period: in Unix time if {@code dated}, or else its number from 1
 */
record Charts(
    String period,
    boolean dated,
    List<Double> starts,
    Chart<Line> cases,
    Chart<Line> fidelity,
    Chart<Change> changes) {
  /** More lines than this cannot be told apart, so only those of the best cases are drawn. */
  private static final int MOST_LINES = 8;

  private static final int MOST_BARS = 12;

  /** Its values are seconds, and are shown in {@code unit}. */
  record Chart<T>(Words.TimeUnit unit, List<T> series) {}

  /** The mean wait of each period; null for one with no such jobs. */
  record Line(String name, List<@Nullable Double> waits) {}

  record Change(String name, Estimate difference, String text) {}

  static Charts of(Study study) {
    LoggedJobs jobs = study.jobs;
    Periods periods = study.periods;
    Grouping grouping = jobs.by(periods);
    List<Answer.Case> cases = study.answer().cases();
    List<Integer> ranked =
        IntStream.range(1, cases.size())
            .filter(i -> cases.get(i).lost() == 0)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> cases.get(i).difference().value()))
            .toList();
    List<Change> changes =
        ranked.stream()
            .limit(MOST_BARS)
            .map(cases::get)
            .map(c -> new Change(c.name(), c.difference(), Words.difference(c.difference())))
            .toList();
    IntToDoubleFunction recorded = row -> jobs.recordedWaitSeconds[row];
    Played unchanged = study.played.get(0);
    Double first = periods.firstSubmitS();
    return new Charts(
        periods.unit(),
        first != null,
        jobs.rows()
            .mapToLong(row -> periods.numberOf(jobs.submitSeconds[row]))
            .distinct()
            .sorted()
            .mapToObj(n -> first == null ? n + 1.0 : first + (double) (n * periods.seconds()))
            .toList(),
        lines(
            Stream.concat(Stream.of(0), ranked.stream())
                .limit(MOST_LINES)
                .map(i -> line(cases.get(i).name(), grouping, study.played.get(i)::waitSeconds))
                .toList()),
        lines(
            List.of(
                line("recorded", grouping, recorded),
                line(
                    "replayed",
                    grouping,
                    row ->
                        Double.isNaN(recorded.applyAsDouble(row))
                            ? Double.NaN
                            : unchanged.waitSeconds(row)))),
        new Chart<>(unitFor(changes.stream().map(each -> each.difference.value())), changes));
  }

  private static Line line(String name, Grouping periods, IntToDoubleFunction waitOfRow) {
    Grouping.Sums sums = periods.sums(waitOfRow);
    return new Line(
        name,
        IntStream.range(0, periods.size())
            .<@Nullable Double>mapToObj(i -> sums.counts[i] == 0 ? null : sums.mean(i))
            .toList());
  }

  private static Chart<Line> lines(List<Line> lines) {
    return new Chart<>(
        unitFor(lines.stream().flatMap(line -> line.waits.stream()).filter(Objects::nonNull)),
        lines);
  }

  private static Words.TimeUnit unitFor(Stream<Double> seconds) {
    return Words.TimeUnit.of(seconds.mapToDouble(Math::abs).max().orElse(0));
  }
}
