package org.clustergym.internal.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PooledRatioTest {
  private static PooledRatio.Sample sample(double[][] own, double... other) {
    return new PooledRatio.Sample(own, new double[][] {other}, Statistics.of(other.length, 0));
  }

  private static PooledRatio.Log log(double[][] own, double... other) {
    return new PooledRatio.Log(List.of(sample(own, other)), true);
  }

  @Test
  void eachLogCountsTheSameWhateverItsScaleAndLength() {
    Estimate pooled =
        PooledRatio.overLogs(
            List.of(
                log(new double[][] {{500, 1000, 1500, 2000}}, 1000, 2000, 3000, 4000),
                log(new double[][] {{2, 4}}, 1, 2),
                log(new double[][] {{7}}, 7)));
    // The logarithms are -ln 2, ln 2 and 0, and Student's t for 2 degrees of freedom is 4.3027.
    assertThat(pooled.value()).isCloseTo(1, within(1e-12));
    assertThat(pooled.high()).isCloseTo(Math.pow(2, 4.3027 / Math.sqrt(3)), within(1e-3));
  }

  @Test
  void logsThatAgreeByChanceKeepTheNoiseOfTheirEpisodes() {
    PooledRatio.Log noisy = log(new double[][] {{1, 9, 2, 4}}, 5, 5, 5, 5);
    assertThat(PooledRatio.overLogs(List.of(noisy, noisy, noisy)).excludes(1)).isFalse();
  }

  @Test
  void onlyDisjointSamplesOfOneLogNarrowItsInterval() {
    PooledRatio.Sample sample = sample(new double[][] {{1, 9, 2, 4}}, 5, 5, 5, 5);
    Estimate once = PooledRatio.overEpisodes(List.of(new PooledRatio.Log(List.of(sample), true)));
    assertThat(
            PooledRatio.overEpisodes(List.of(new PooledRatio.Log(List.of(sample, sample), false)))
                .high())
        .isCloseTo(once.high(), within(1e-9));
    assertThat(
            PooledRatio.overEpisodes(List.of(new PooledRatio.Log(List.of(sample, sample), true)))
                .high())
        .isLessThan(0.7 * once.high());
    assertThat(PooledRatio.overEpisodes(List.of(log(new double[][] {{1, 2}}, 2, 3))).high())
        .isNull();
  }

  /** Two policies that are equally good, on five logs of 5 to 37 skewed episodes. */
  @ParameterizedTest
  @CsvSource({"0.2, 0, 0.3", "0, 0, 0.3", "0, 0.2, 0.02", "0.1, 0.1, 0.3"})
  void theIntervalCoversTheTruth(double ofLogs, double ofSeeds, double ofEpisodes) {
    Random random = new Random(3);
    int missed = 0;
    for (int trial = 0; trial < 400; trial++) {
      double[] seeds = IntStream.range(0, 3).mapToDouble(i -> factor(random, ofSeeds)).toArray();
      List<PooledRatio.Log> logs =
          Stream.of(5, 10, 16, 23, 37)
              .map(
                  episodes -> {
                    double effect = Math.exp(ofLogs * random.nextGaussian());
                    double[] other =
                        IntStream.range(0, episodes).mapToDouble(i -> factor(random, 1)).toArray();
                    double[] own =
                        Arrays.stream(other)
                            .map(each -> each * effect * factor(random, ofEpisodes))
                            .toArray();
                    return log(
                        Arrays.stream(seeds)
                            .mapToObj(seed -> Arrays.stream(own).map(each -> each * seed).toArray())
                            .toArray(double[][]::new),
                        other);
                  })
              .toList();
      // Where the logs differ, only the interval over logs is for their true mean of 1.
      Estimate pooled = ofLogs > 0 ? PooledRatio.overLogs(logs) : PooledRatio.overEpisodes(logs);
      missed += pooled.excludes(1) ? 1 : 0;
    }
    assertThat(missed).isBetween(4, 36);
  }

  /** Log-normal, with a mean of 1. */
  private static double factor(Random random, double sigma) {
    return Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2);
  }
}
