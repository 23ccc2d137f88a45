package org.clustergym.env;

import java.util.Map;

/** Offers a policy by name to commands and to Python, through {@link java.util.ServiceLoader}. */
public interface PolicyProvider {
  /** What {@code --policy} calls it. Two providers of one name are an error. */
  String name();

  /** A new instance for environments of this shape. */
  Policy create(Spec spec);

  /** One line for {@code clustergym list}. */
  default String description() {
    return "from the class path";
  }

  /** Whether it can play environments of this shape. */
  default boolean supports(Spec spec) {
    return true;
  }

  /** Its settings with their defaults. {@code --set policies.KEY=VALUE} changes one. */
  default Map<String, Double> settings() {
    return Map.of();
  }

  /** This provider with a value for each of its {@link #settings}. */
  default PolicyProvider with(Map<String, Double> settings) {
    return this;
  }
}
