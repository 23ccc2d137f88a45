package org.clustergym.internal.evaluation;

import java.util.Arrays;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Stream;
import org.apache.commons.statistics.distribution.TDistribution;
import org.clustergym.internal.util.Rng;

/**
 * The estimates of Agarwal et al. (NeurIPS 2021, arXiv:2108.13264), over scores by training seed
 * and episode. An episode is their task. The bootstrap draws episodes, then seeds within each.
 *
 * @param independentEpisodes how many episodes with no data in common would tell as much
 */
public record Statistics(int episodes, double independentEpisodes) {
  private static final int RESAMPLES = 2000;

  /** With less data than this many separate episodes, there is no interval. */
  static final int LEAST_INDEPENDENT = 3;

  /** The normal distribution has 2.5% above this. */
  private static final double Z = 1.959964;

  /** For episodes of which any two share this much of their data, on average. */
  public static Statistics of(int episodes, double overlap) {
    return new Statistics(episodes, episodes / (1 + (episodes - 1) * overlap));
  }

  public boolean givesIntervals() {
    return independentEpisodes >= LEAST_INDEPENDENT;
  }

  private static double floorOf(double[][] scores) {
    return Arrays.stream(scores).flatMapToDouble(Arrays::stream).anyMatch(score -> score < 0)
        ? -Double.MAX_VALUE
        : 0;
  }

  public Estimate mean(double[][] scores) {
    return bootstrap(
        scores, scores, floorOf(scores), Double.MAX_VALUE, (own, other) -> meanOf(own));
  }

  /** The mean of the middle half of all scores. */
  public Estimate interquartileMean(double[][] scores) {
    double[] all = new double[scores.length * episodes];
    int quarter = all.length / 4;
    return bootstrap(
        scores,
        scores,
        floorOf(scores),
        Double.MAX_VALUE,
        (own, other) -> {
          for (int seed = 0; seed < own.length; seed++) {
            System.arraycopy(own[seed], 0, all, seed * episodes, episodes);
          }
          Arrays.sort(all);
          double sum = 0;
          for (int i = quarter; i < all.length - quarter; i++) {
            sum += all[i];
          }
          return sum / (all.length - 2 * quarter);
        });
  }

  /** How far the mean lies below the others', in percent of theirs. */
  Estimate percentBelow(double[][] scores, double[][] others) {
    return bootstrap(
        scores,
        others,
        -Double.MAX_VALUE,
        100,
        (own, other) -> 100 * (1 - meanOf(own) / meanOf(other)));
  }

  public Estimate difference(double[][] scores, double[][] others) {
    return bootstrap(
        scores,
        others,
        -Double.MAX_VALUE,
        Double.MAX_VALUE,
        (own, other) -> meanOf(own) - meanOf(other));
  }

  /** The chance that a score is the higher one on an episode, a draw counting half. */
  public Estimate chanceOfHigher(double[][] scores, double[][] others) {
    return bootstrap(
        scores,
        others,
        0,
        1,
        (own, other) -> {
          double wins = 0;
          for (double[] ownSeed : own) {
            for (double[] otherSeed : other) {
              for (int episode = 0; episode < ownSeed.length; episode++) {
                wins += (1 + Math.signum(ownSeed[episode] - otherSeed[episode])) / 2;
              }
            }
          }
          return wins / own.length / other.length / own[0].length;
        });
  }

  public static double meanOf(double[][] scores) {
    double sum = 0;
    for (double[] seed : scores) {
      for (double score : seed) {
        sum += score;
      }
    }
    return sum / scores.length / scores[0].length;
  }

  /** Both sides get the same episodes in each resample, which is what pairs them. */
  private Estimate bootstrap(
      double[][] scores,
      double[][] others,
      double least,
      double most,
      ToDoubleBiFunction<double[][], double[][]> statistic) {
    double value = statistic.applyAsDouble(scores, others);
    if (!givesIntervals()) {
      return new Estimate(value, null, null);
    }
    if (Stream.of(scores, others)
        .flatMap(Arrays::stream)
        .flatMapToDouble(Arrays::stream)
        .allMatch(score -> score == 0)) {
      return new Estimate(value, value, value);
    }
    Rng rng = new Rng(0);
    double[][] own = new double[scores.length][episodes];
    double[][] other = new double[others.length][episodes];
    double[] resampled = new double[RESAMPLES];
    for (int i = 0; i < RESAMPLES; i++) {
      for (int draw = 0; draw < episodes; draw++) {
        int episode = rng.nextInt(episodes);
        for (double[] seed : own) {
          seed[draw] = scores[rng.nextInt(scores.length)][episode];
        }
        for (double[] seed : other) {
          seed[draw] = others[rng.nextInt(others.length)][episode];
        }
      }
      resampled[i] = statistic.applyAsDouble(own, other);
    }
    Arrays.sort(resampled);
    double widening = widening();
    return new Estimate(
        value,
        Math.max(least, value - widening * (value - resampled[RESAMPLES / 40])),
        Math.min(most, value + widening * (resampled[RESAMPLES - 1 - RESAMPLES / 40] - value)));
  }

  /**
   * The bootstrap takes every episode for new data, and their spread for known. This factor turns
   * its interval into Student's for the independent episodes.
   */
  private double widening() {
    double freedom = independentEpisodes - 1;
    return Math.sqrt(episodes / freedom) * student(freedom) / Z;
  }

  /** The 97.5% point of Student's t. */
  public static double student(double freedom) {
    return TDistribution.of(freedom).inverseCumulativeProbability(0.975);
  }
}
