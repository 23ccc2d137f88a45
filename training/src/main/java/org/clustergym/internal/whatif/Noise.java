package org.clustergym.internal.whatif;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.evaluation.Statistics;

/**
 * Gives a case's difference in mean wait its interval: from replays with moved arrivals where there
 * are such, or else from the log's weeks.
 */
record Noise(Played unchanged, Grouping weeks) {
  /** With fewer weeks they give no interval. */
  static final int LEAST_WEEKS = 5;

  boolean givesIntervals() {
    return unchanged.waits().size() > 1 || weeks.size() >= LEAST_WEEKS;
  }

  /** For each group, over the jobs that both replays have. */
  List<Estimate> differences(Played played, Grouping groups) {
    Grouping.Sums all = groups.sums(row -> played.waitSeconds(row) - unchanged.waitSeconds(row));
    IntStream each = IntStream.range(0, groups.size());
    if (played.waits().size() > 1) {
      List<Grouping.Sums> replays =
          IntStream.range(0, played.waits().size())
              .mapToObj(
                  i ->
                      groups.sums(
                          row -> played.waitSeconds(i, row) - unchanged.waitSeconds(i, row)))
              .toList();
      return each.mapToObj(
              group ->
                  ofOneRun(
                      all.mean(group),
                      replays.stream().mapToDouble(sums -> sums.mean(group)).toArray()))
          .toList();
    }
    Grouping.Sums[] byWeek =
        groups.sumsWithin(weeks, row -> played.waitSeconds(row) - unchanged.waitSeconds(row));
    return each.mapToObj(group -> overWeeks(all, byWeek, group, groups.size() == 1)).toList();
  }

  /**
   * Where 95% of single runs fall. The interval of their mean would shrink with more replays,
   * though the real cluster runs the workload only once.
   */
  static Estimate ofOneRun(double value, double[] replays) {
    int count = replays.length;
    if (count < LogExtent.LEAST_REPLAYS) {
      return new Estimate(value, null, null);
    }
    double mean = Arrays.stream(replays).average().orElseThrow();
    double margin = margin(replays) * Math.sqrt(1 + 1.0 / count);
    return new Estimate(value, Math.min(value, mean - margin), Math.max(value, mean + margin));
  }

  /**
   * The weeks are taken as independent, and each weighs as much as it has jobs. The bootstrap
   * follows their skew, but costs too much for each of many groups.
   */
  private static Estimate overWeeks(
      Grouping.Sums all, Grouping.Sums[] byWeek, int group, boolean bootstrap) {
    double[] totals =
        Arrays.stream(byWeek)
            .filter(week -> week.counts[group] > 0)
            .mapToDouble(week -> week.totals[group])
            .toArray();
    double value = all.mean(group);
    if (totals.length < LEAST_WEEKS) {
      return new Estimate(value, null, null);
    }
    double[] weekly =
        Arrays.stream(totals).map(total -> total * totals.length / all.counts[group]).toArray();
    if (bootstrap) {
      return Statistics.of(weekly.length, 0)
          .difference(new double[][] {weekly}, new double[1][weekly.length]);
    }
    double margin = margin(weekly) / Math.sqrt(weekly.length);
    return new Estimate(value, value - margin, value + margin);
  }

  /** Student's 97.5% point times the standard deviation. */
  private static double margin(double[] values) {
    double mean = Arrays.stream(values).average().orElseThrow();
    double squares = Arrays.stream(values).map(each -> (each - mean) * (each - mean)).sum();
    return Statistics.student(values.length - 1) * Math.sqrt(squares / (values.length - 1));
  }
}
