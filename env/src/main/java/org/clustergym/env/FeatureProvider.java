package org.clustergym.env;

import java.util.List;

/**
 * Offers columns for the observation's part {@code features}, which has a row for each action. It
 * is found through {@link java.util.ServiceLoader}, and chosen with the setting {@code
 * observation.features}. An agent that trains with the columns takes them as inputs.
 */
public interface FeatureProvider {
  /**
   * What {@code observation.features} calls it: with no comma or space, and like no other
   * provider's.
   */
  String name();

  /** The names of its columns in environments of this shape. */
  List<String> columns(Spec spec);

  /** A sentence on one of its columns, which {@code describe} prints. */
  default String meaning(String column) {
    return "From the features '" + name() + "'.";
  }

  /** A new instance for one environment. */
  Feature create(Spec spec);

  /** A new instance for one environment, which works out whole columns. */
  default Features features(Spec spec) {
    return new ProvidedFeatures(spec, this);
  }

  /**
   * A provider whose columns are {@link Expression}s, as those of our own agents are. It is many
   * times faster than one that works out an action at a time.
   */
  interface ByColumn extends FeatureProvider {
    @Override
    Features features(Spec spec);

    @Override
    default List<String> columns(Spec spec) {
      return features(spec).inputs().stream().map(Features.Input::name).toList();
    }

    @Override
    default Feature create(Spec spec) {
      return FeatureTable.ofActions(spec, List.of(this)).byAction();
    }
  }

  /** Whether it suits environments of this shape. Choosing it for any other is an error. */
  default boolean supports(Spec spec) {
    return true;
  }

  /** Works out columns from the rest of the observation. */
  @FunctionalInterface
  interface Feature {
    /** Fills in the columns of a legal action. Each must be finite, and is 0 if it is not set. */
    void write(Observation seen, int action, float[] columns);

    /** Called once for each decision, before any {@link #write}. */
    default void prepare(Observation seen) {}
  }
}
