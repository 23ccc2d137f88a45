package org.clustergym.internal.evaluation;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * One policy's mean over another's, as a geometric mean over logs, in which each log counts the
 * same. Intervals are Student's, on the logarithm of the ratio. They include the variance between
 * training seeds, with Welch and Satterthwaite's degrees of freedom.
 */
public final class PooledRatio {
  /** Two policies' values on the same episodes, by training seed and episode. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Sample(double[][] own, double[][] other, Statistics statistics) {
    public boolean hasRatio() {
      return Statistics.meanOf(own) > 0 && Statistics.meanOf(other) > 0;
    }

    public double difference() {
      return Statistics.meanOf(own) - Statistics.meanOf(other);
    }

    private double logRatio() {
      return Math.log(Statistics.meanOf(own) / Statistics.meanOf(other));
    }

    /**
     * Paired by episode, from how far the ratio moves when each is left out. A few episodes often
     * carry most of a mean, and the plain delta method would then be too sure.
     */
    private Variance ofEpisodes() {
      double[] owns = shares(own);
      double[] others = shares(other);
      double squares = 0;
      for (int i = 0; i < owns.length; i++) {
        double gap = owns[i] - others[i];
        squares += gap == 0 ? 0 : Math.pow(gap / (1 - (owns[i] + others[i]) / 2), 2);
      }
      double freedom = statistics.independentEpisodes() - 1;
      double jackknife = squares * (owns.length - 1) / owns.length;
      return new Variance(freedom > 0 ? jackknife * (owns.length - 1) / freedom : 0, freedom);
    }

    /** Each episode's share of the sum over all episodes and seeds. */
    private static double[] shares(double[][] values) {
      double total = Statistics.meanOf(values) * values.length * values[0].length;
      return IntStream.range(0, values[0].length)
          .mapToDouble(i -> Arrays.stream(values).mapToDouble(seed -> seed[i]).sum() / total)
          .toArray();
    }
  }

  /**
   * The samples of one log. Unless they are {@code disjoint}, together they tell no more than one.
   */
  public record Log(List<Sample> samples, boolean disjoint) {
    private double logRatio() {
      return mean(samples, Sample::logRatio);
    }

    private Variance ofEpisodes() {
      List<Variance> each = samples.stream().map(Sample::ofEpisodes).toList();
      return disjoint
          ? new Variance(
              mean(each, Variance::value) / each.size(),
              each.stream().mapToDouble(Variance::freedom).sum())
          : new Variance(
              Math.pow(mean(each, one -> Math.sqrt(one.value)), 2),
              each.stream().mapToDouble(Variance::freedom).min().orElseThrow());
    }
  }

  /** Of an estimate, with its degrees of freedom. */
  private record Variance(double value, double freedom) {
    static Variance ofMean(double[] values) {
      double mean = Arrays.stream(values).average().orElseThrow();
      double squares = Arrays.stream(values).map(each -> Math.pow(each - mean, 2)).sum();
      return new Variance(
          squares / values.length / Math.max(1, values.length - 1), values.length - 1);
    }

    Variance plus(Variance other) {
      double sum = value + other.value;
      return other.value == 0
          ? this
          : new Variance(
              sum,
              sum * sum / (value * value / freedom + other.value * other.value / other.freedom));
    }
  }

  private PooledRatio() {}

  /**
   * For these logs: the interval covers the choice of their episodes. Every sample must have a
   * ratio. Where a log has too little data to show its noise, this is {@link #overLogs}.
   */
  public static Estimate overEpisodes(List<Log> logs) {
    List<Variance> each = logs.stream().map(Log::ofEpisodes).toList();
    if (each.stream().anyMatch(one -> one.freedom + 1 < Statistics.LEAST_INDEPENDENT)) {
      return overLogs(logs);
    }
    Variance sum = each.stream().reduce(Variance::plus).orElseThrow();
    return estimate(logs, new Variance(sum.value / logs.size() / logs.size(), sum.freedom));
  }

  /**
   * For logs like these: the interval also covers the choice of the logs. The spread between their
   * ratios already holds the noise of their episodes, so the variance is that spread, or the noise
   * alone where the few logs agree by chance. One log gives no interval.
   */
  public static Estimate overLogs(List<Log> logs) {
    if (logs.size() == 1) {
      return new Estimate(Math.exp(logs.get(0).logRatio()), null, null);
    }
    Variance between = Variance.ofMean(logs.stream().mapToDouble(Log::logRatio).toArray());
    double noise = mean(logs, log -> log.ofEpisodes().value) / logs.size();
    return estimate(logs, new Variance(Math.max(between.value, noise), between.freedom));
  }

  private static Estimate estimate(List<Log> logs, Variance ofData) {
    double logRatio = mean(logs, Log::logRatio);
    Variance variance = ofData.plus(ofSeeds(logs, Sample::own)).plus(ofSeeds(logs, Sample::other));
    double margin = Statistics.student(variance.freedom) * Math.sqrt(variance.value);
    return new Estimate(
        Math.exp(logRatio), Math.exp(logRatio - margin), Math.exp(logRatio + margin));
  }

  /**
   * Seeds are matched across logs by position. A seed counts by its mean relative to all seeds'.
   */
  private static Variance ofSeeds(List<Log> logs, Function<Sample, double[][]> side) {
    int seeds =
        logs.stream()
            .flatMap(log -> log.samples.stream())
            .mapToInt(sample -> side.apply(sample).length)
            .max()
            .orElseThrow();
    return Variance.ofMean(
        IntStream.range(0, seeds)
            .mapToDouble(
                seed -> mean(logs, log -> mean(log.samples, each -> share(side.apply(each), seed))))
            .toArray());
  }

  private static double share(double[][] values, int seed) {
    return Arrays.stream(values[seed % values.length]).average().orElseThrow()
        / Statistics.meanOf(values);
  }

  private static <T> double mean(List<T> items, ToDoubleFunction<T> value) {
    return items.stream().mapToDouble(value).average().orElseThrow();
  }
}
