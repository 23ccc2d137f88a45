package org.clustergym.internal.scenario;

import java.util.List;
import org.clustergym.InputException;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Settings;

/** A run of a log's jobs in order of submission, from which episodes are cut. */
public record TimeSplit(long from, long to, long episodeJobs) {
  /** The split that is the whole log, as one episode. */
  public static final String ALL = "all";

  /** The refusal of a split that has no jobs. */
  public static final class Empty extends InputException {
    private static final long serialVersionUID = 1L;

    private Empty(String message) {
      super(message);
    }
  }

  public static TimeSplit of(Settings config, String split, long jobs) {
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
        from, to, wanted == 0 || split.equals(ALL) ? to - from : Math.min(wanted, to - from));
  }

  private long starts() {
    return to - from - episodeJobs + 1;
  }

  /** The mean share of their jobs that two episodes have in common. */
  public double overlap() {
    return Windows.overlap(starts(), episodeJobs);
  }

  public int episodesUpTo(int limit) {
    return (int) Math.min(limit, starts());
  }

  /** The first job of an episode. */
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
