package org.clustergym.scenario;

import org.clustergym.Internal;

/**
 * What a scenario can score by, or report: a constant of {@link Ledger}, or an {@code
 * org.clustergym.env.Measure} of its own. The name identifies it.
 */
public interface Measured {
  /** Its key in results. */
  String name();

  /** Empty for a count or a bare number. */
  String unit();

  /** False also where neither way is better. */
  boolean higherIsBetter();

  /** Whether the two have one name. */
  default boolean is(Measured other) {
    return name().equals(other.name());
  }

  /** One of the standard measures, of all of which less is better. */
  @Internal
  record Cost(String name, String unit) implements Measured {
    @Override
    public boolean higherIsBetter() {
      return false;
    }
  }
}
