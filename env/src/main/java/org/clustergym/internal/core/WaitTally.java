package org.clustergym.internal.core;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Gathers an episode's waits, for the measures that every scenario gives of them. */
public final class WaitTally {
  private final double[] waits;
  private int count;
  private double seconds;
  private double size;
  private double sizeSeconds;

  public WaitTally(int most) {
    waits = new double[most];
  }

  public void add(double waitSeconds, double itsSize) {
    waits[count++] = waitSeconds;
    seconds += waitSeconds;
    size += itsSize;
    sizeSeconds += itsSize * waitSeconds;
  }

  public int count() {
    return count;
  }

  public double mean() {
    return seconds / Math.max(1, count);
  }

  public Outcome outcome(double score, int tasks, int placed) {
    Arrays.sort(waits, 0, count);
    return new Outcome(
        score,
        tasks,
        placed,
        percentile(50),
        percentile(99),
        size == 0 ? 0 : sizeSeconds / size,
        new LinkedHashMap<>(Map.of(Outcome.MAX_WAIT, percentile(100))));
  }

  private double percentile(long percent) {
    return count == 0 ? 0 : waits[(int) ((percent * count + 99) / 100) - 1];
  }
}
