package org.clustergym.internal.scenario;

import java.util.List;
import java.util.Optional;
import org.clustergym.InputException;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Settings;

/**
 * A run of a log's jobs in order of submission, from which episodes are cut.
 *
 * @param disjoint whether the episodes follow each other, in place of starting at random
 */
public record TimeSplit(long from, long to, long episodeJobs, boolean disjoint) {
  /** The setting that ends the log early, which rolls every split back in time. */
  public static final String UNTIL = "workload.until_percent";

  private static final String WINDOWS = "episode.windows";

  /** The split that is the whole log, as one episode. */
  public static final String ALL = "all";

  /** The refusal of a split that has no jobs. */
  public static final class Empty extends InputException {
    private static final long serialVersionUID = 1L;

    private Empty(String message) {
      super(message);
    }
  }

  /** Where a split lies, in percent of the whole log's jobs. */
  public record Stretch(double fromPercent, double toPercent) {
    /** Empty if the scenario does not split a log by its jobs. */
    public static Optional<Stretch> of(Settings config, String split) {
      String key = "splits." + split;
      if (!config.has(UNTIL) || !config.has(key + ".from_percent")) {
        return Optional.empty();
      }
      double until = config.number(UNTIL, 1, 100);
      return Optional.of(
          new Stretch(
              config.number(key + ".from_percent", 0, 100) * until / 100,
              config.number(key + ".to_percent", 0, 100) * until / 100));
    }

    public boolean overlaps(Stretch other) {
      return Math.min(toPercent, other.toPercent) - Math.max(fromPercent, other.fromPercent) > 1e-9;
    }
  }

  public static TimeSplit of(Settings config, String split, long logJobs) {
    long jobs = (long) Math.ceil(config.number(UNTIL, 1, 100) * (double) logJobs / 100);
    double fromPercent = config.number("splits." + split + ".from_percent", 0, 100);
    long from = (long) Math.ceil(fromPercent * (double) jobs / 100);
    long to =
        (long)
            Math.ceil(
                config.number("splits." + split + ".to_percent", fromPercent, 100)
                    * (double) jobs
                    / 100);
    if (from == to) {
      throw new Empty(
          "the trace has only %d jobs, so its %s split has none. Use the split %s, or a longer trace"
              .formatted(jobs, split, ALL));
    }
    long wanted = config.wholeNumber("episode.jobs", 0, Workload.MAX_TASKS);
    return new TimeSplit(
        from,
        to,
        wanted == 0 || split.equals(ALL) ? to - from : Math.min(wanted, to - from),
        config.has(WINDOWS)
            && config.choice(WINDOWS, List.of("random", "disjoint")).equals("disjoint"));
  }

  private long starts() {
    return disjoint ? (to - from) / episodeJobs : to - from - episodeJobs + 1;
  }

  /** The mean share of their jobs that two episodes have in common. */
  public double overlap() {
    return disjoint ? 0 : Windows.overlap(starts(), episodeJobs);
  }

  public int episodesUpTo(int limit) {
    return (int) Math.min(limit, starts());
  }

  /** The first job of the episode at this position in a seed's list. */
  public long first(Rng rng, long position) {
    return disjoint ? from + Math.floorMod(position, starts()) * episodeJobs : draw(rng);
  }

  /** The first job of an episode that starts at random. */
  public long draw(Rng rng) {
    return from + Math.floorMod(rng.nextLong(), starts());
  }

  public <T> List<T> draw(Rng rng, List<T> jobs) {
    int first = (int) draw(rng);
    return jobs.subList(first, first + (int) episodeJobs);
  }

  /** The mean share of their jobs that two of these episodes have in common. */
  public static double overlap(List<Integer> firsts, int length) {
    int[] sorted = firsts.stream().mapToInt(Integer::intValue).sorted().toArray();
    double shared = 0;
    double ends = 0;
    for (int i = 0, oldest = 0; i < sorted.length; i++) {
      for (; sorted[oldest] + length <= sorted[i]; oldest++) {
        ends -= sorted[oldest] + length;
      }
      shared += (ends - (double) (i - oldest) * sorted[i]) / length;
      ends += sorted[i] + length;
    }
    return 2 * shared / Math.max(1, (double) sorted.length * (sorted.length - 1));
  }
}
