package org.clustergym.internal.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Gathers an episode's jobs and the lanes that they held, and makes a {@link Film} of them. */
public final class Gantt {
  private static final int FRAMES = 96;

  /** A longer episode shows its first bars, so that the page stays small. */
  private static final int MAX_BARS = 4000;

  private final int lanes;
  private final double span;
  private final double[] used = new double[FRAMES];
  private final int[] waiting = new int[FRAMES];
  private final List<List<Integer>> bars = new ArrayList<>();

  /** Times are seconds, from 0 to {@code span}. */
  public Gantt(int lanes, double span) {
    this.lanes = lanes;
    this.span = Math.max(span, 1e-3);
  }

  public boolean full() {
    return bars.size() >= MAX_BARS;
  }

  public void bar(double from, double to, int firstLane, int count, int job) {
    if (!full()) {
      bars.add(
          List.of(
              (int) (1000 * from / span),
              (int) Math.ceil(1000 * Math.min(1, to / span)),
              firstLane,
              count,
              job));
    }
  }

  public void busy(double from, double to, double count) {
    frames(from, to).forEach(frame -> used[frame] += 100 * count / lanes);
  }

  public void waits(double from, double to) {
    frames(from, to).forEach(frame -> waiting[frame]++);
  }

  /** Those whose middle lies in this time. */
  private IntStream frames(double from, double to) {
    return IntStream.range(
        (int) Math.ceil(FRAMES * from / span - 0.5),
        Math.min(FRAMES, (int) Math.ceil(FRAMES * to / span - 0.5)));
  }

  public Film film() {
    return new Film(
        0,
        span,
        Arrays.stream(waiting).boxed().toList(),
        Arrays.stream(used).mapToObj(each -> (int) Math.round(each)).toList(),
        lanes,
        List.of(),
        "",
        bars);
  }
}
