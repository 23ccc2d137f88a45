package org.clustergym.internal.evaluation;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.clustergym.InputException;
import org.clustergym.env.Measure;
import org.jspecify.annotations.Nullable;

/**
 * One policy's mean against another's on the same episodes. The intervals are paired, and null
 * where there is too little data.
 *
 * @param policy the other one, whose mean is {@code score}
 * @param percentBelow null where the other's mean is too near 0 for a percentage to mean anything
 */
public record Comparison(
    String policy,
    double score,
    @Nullable Double percentBelow,
    @Nullable Double intervalLow,
    @Nullable Double intervalHigh,
    double difference,
    @Nullable Double differenceLow,
    @Nullable Double differenceHigh,
    double independentEpisodes) {
  /** In the measure's unit. */
  private static final double NEAR_ZERO = 1;

  public static Comparison of(Result result, Result other, Statistics statistics) {
    result
        .otherWorkThan(other)
        .ifPresent(
            why -> {
              throw new InputException(why);
            });
    return of(result.scores(), other.policy(), other.scores(), statistics);
  }

  /** By name, for each measure that both results have. */
  public static Map<String, Comparison> byMeasure(
      MeasureSet measures, Result result, Result other, Statistics statistics) {
    Map<String, Comparison> compared = new LinkedHashMap<>();
    for (Measure measure : measures.all()) {
      if (!Double.isNaN(measures.mean(measure, result) + measures.mean(measure, other))) {
        compared.put(
            measure.name(),
            of(
                measures.values(measure, result),
                other.policy(),
                measures.values(measure, other),
                statistics));
      }
    }
    return compared;
  }

  static Comparison of(double[] scores, String other, double[] otherScores, Statistics statistics) {
    double[][] own = {scores};
    double[][] others = {otherScores};
    Estimate base = statistics.mean(others);
    Estimate difference = statistics.difference(own, others);
    boolean nearZero =
        base.value() < NEAR_ZERO || (statistics.givesIntervals() && !base.excludesZero());
    Estimate percent = nearZero ? null : statistics.percentBelow(own, others);
    return new Comparison(
        other,
        Arrays.stream(otherScores).average().orElseThrow(),
        percent == null ? null : percent.value(),
        percent == null ? null : percent.low(),
        percent == null ? null : percent.high(),
        difference.value(),
        difference.low(),
        difference.high(),
        statistics.independentEpisodes());
  }

  /** For a person, as in "12.0% below best-fit, which scores 50.0 s (paired 95% interval: ...)". */
  public String describe(Measure measure) {
    boolean percentage = measure.unit().equals("%");
    String unit = percentage ? " points" : measure.unit().isEmpty() ? "" : " " + measure.unit();
    boolean brief = measure.unit().equals("s") && score > 0 && score < NEAR_ZERO;
    String digits = brief ? ".3f" : Estimate.digits(measure);
    String other =
        ("%s, which scores %" + digits + "%s").formatted(policy, score, percentage ? "%" : unit);
    String noInterval =
        " (too little data for an interval: it is worth %.1f independent episodes)"
            .formatted(independentEpisodes);
    if (measure.higherIsBetter() || percentBelow == null) {
      String signed = "%+" + digits;
      return signed.formatted(difference)
          + unit
          + " against "
          + other
          + (differenceLow == null
              ? noInterval
              : (" (paired 95%% interval: " + signed + " to " + signed + ")")
                  .formatted(differenceLow, differenceHigh));
    }
    boolean below = percentBelow >= 0;
    return "%.1f%% %s %s".formatted(Math.abs(percentBelow), below ? "below" : "above", other)
        + (intervalLow == null || intervalHigh == null
            ? noInterval
            : " (paired 95%% interval: %.1f%% to %.1f%%)"
                .formatted(
                    below ? intervalLow : -intervalHigh, below ? intervalHigh : -intervalLow));
  }
}
