package org.clustergym.internal.evaluation;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.function.DoubleUnaryOperator;
import org.clustergym.env.Measure;
import org.jspecify.annotations.Nullable;

/** A value with its 95% interval. It has none where there is too little data. */
public record Estimate(
    double value,
    @JsonSetter(nulls = Nulls.SET) @Nullable Double low,
    @JsonSetter(nulls = Nulls.SET) @Nullable Double high) {
  /** Whether the interval shows that the value is not 0. */
  public boolean excludesZero() {
    return excludes(0);
  }

  public boolean excludes(double other) {
    return low != null && high != null && (low > other || high < other);
  }

  /** On another scale, by a function that rises. */
  public Estimate map(DoubleUnaryOperator rising) {
    return new Estimate(
        rising.applyAsDouble(value),
        low == null ? null : rising.applyAsDouble(low),
        high == null ? null : rising.applyAsDouble(high));
  }

  /** With its interval cut to the values that are possible. */
  public Estimate within(double least, double most) {
    return low == null || high == null
        ? this
        : new Estimate(value, Math.max(low, least), Math.min(high, most));
  }

  /** The end of the format in which a measure's estimates are shown, such as ".1f". */
  public static String digits(Measure measure) {
    return measure.unit().equals("s") ? ".1f" : measure.unit().equals("share") ? ".4f" : ".2f";
  }
}
