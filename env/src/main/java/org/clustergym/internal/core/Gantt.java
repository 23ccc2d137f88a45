package org.clustergym.internal.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.internal.trace.Table;

/**
 * Follows which work holds which lanes, or how full each lane is, and makes a {@link Film} of an
 * episode.
 */
final class Gantt {
  private static final int FRAMES = 96;

  /** A larger cluster shows the levels of its first lanes. */
  private static final int MAX_LANES = 64;

  /** The most that a byte of a {@link Film} says. */
  private static final int MAX_LEVEL = 126;

  /** A longer episode shows its first bars, so that the page stays small. */
  private static final int MAX_BARS = 4000;

  /** Some neighbouring lanes, held by one piece of work. Times are microseconds. */
  private static final class Bar {
    final long from;
    final int lane;
    final int count;
    final int work;
    long to = Long.MAX_VALUE;

    Bar(long from, int lane, int count, int work) {
      this.from = from;
      this.lane = lane;
      this.count = count;
      this.work = work;
    }
  }

  private record Change(long micros, int waiting) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Level(long micros, int lane, double[] values) {}

  private final int lanes;
  private final List<Level> levels = new ArrayList<>();
  private final BitSet taken = new BitSet();
  private final List<Bar> bars = new ArrayList<>();
  private final List<Change> changes = new ArrayList<>();
  private final Map<Integer, Bar> lastOfLane = new HashMap<>();
  private final Map<Integer, List<Bar>> ofWork = new HashMap<>();

  Gantt(int lanes) {
    this.lanes = lanes;
  }

  void waiting(long micros, int more) {
    changes.add(new Change(micros, more));
  }

  void levels(long micros, int lane, double[] values) {
    if (lane < MAX_LANES) {
      levels.add(new Level(micros, lane, values));
    }
  }

  /** Work that goes on in a lane without a pause stays one bar. */
  void take(long micros, int lane, int work) {
    Bar last = lastOfLane.get(lane);
    if (last == null || last.to != micros || last.work != work) {
      last = new Bar(micros, lane, 1, work);
      bars.add(last);
      lastOfLane.put(lane, last);
    }
    last.to = Long.MAX_VALUE;
  }

  void free(long micros, int lane) {
    Bar last = lastOfLane.get(lane);
    if (last != null) {
      last.to = micros;
    }
  }

  /** Takes the lowest lanes that are free, which need not lie together. */
  void takeAny(long micros, int count, int work) {
    for (int left = count; left > 0; ) {
      int lane = taken.nextClearBit(0);
      int next = taken.nextSetBit(lane);
      Bar bar = new Bar(micros, lane, next < 0 ? left : Math.min(left, next - lane), work);
      taken.set(lane, lane + bar.count);
      bars.add(bar);
      ofWork.computeIfAbsent(work, unused -> new ArrayList<>()).add(bar);
      left -= bar.count;
    }
  }

  void freeAny(long micros, int work) {
    for (Bar bar : ofWork.getOrDefault(work, List.of())) {
      bar.to = micros;
      taken.clear(bar.lane, bar.lane + bar.count);
    }
    ofWork.remove(work);
  }

  Film film(long endMicros) {
    double span = (double) Math.max(endMicros, 1000);
    int[] waiting = new int[FRAMES + 1];
    long[] busy = new long[FRAMES + 1];
    changes.forEach(change -> waiting[frame(change.micros, span)] += change.waiting);
    for (Bar bar : bars) {
      busy[frame(bar.from, span)] += bar.count;
      busy[frame(bar.to, span)] -= bar.count;
    }
    Arrays.parallelPrefix(waiting, Integer::sum);
    Arrays.parallelPrefix(busy, Long::sum);
    if (!levels.isEmpty()) {
      return filmOfLevels(span, Arrays.stream(waiting, 0, FRAMES).boxed().toList());
    }
    return new Film(
        0,
        span / Table.MICROS_PER_SECOND,
        Arrays.stream(waiting, 0, FRAMES).boxed().toList(),
        Arrays.stream(busy, 0, FRAMES)
            .mapToObj(held -> (int) Math.round(100.0 * (double) held / lanes))
            .toList(),
        lanes,
        List.of(),
        "",
        bars.stream()
            .limit(MAX_BARS)
            .map(
                bar ->
                    List.of(
                        (int) (1000 * (double) bar.from / span),
                        (int) Math.ceil(1000 * Math.min(1, (double) bar.to / span)),
                        bar.lane,
                        bar.count,
                        bar.work))
            .toList());
  }

  private Film filmOfLevels(double span, List<Integer> waiting) {
    int rows = Math.min(lanes, MAX_LANES);
    int resources = levels.get(0).values.length;
    byte[] cells = new byte[FRAMES * resources * rows];
    for (Level level : levels) {
      for (int frame = frame(level.micros, span); frame < FRAMES; frame++) {
        for (int resource = 0; resource < resources; resource++) {
          cells[(frame * resources + resource) * rows + level.lane] =
              (byte) Math.min(MAX_LEVEL, Math.round(level.values[resource]));
        }
      }
    }
    return new Film(
        0,
        span / Table.MICROS_PER_SECOND,
        waiting,
        List.of(),
        lanes,
        IntStream.range(0, rows).boxed().toList(),
        Base64.getEncoder().encodeToString(cells),
        List.of());
  }

  /** The first frame whose middle is not before this moment. */
  private static int frame(long micros, double span) {
    return (int) Math.min(FRAMES, Math.ceil(FRAMES * (double) micros / span - 0.5));
  }
}
