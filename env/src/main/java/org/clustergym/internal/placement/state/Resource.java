package org.clustergym.internal.placement.state;

/**
 * Something that machines have and tasks request, counted in whole amounts.
 *
 * @param unit the amount that an observation shows as 1.0
 * @param decimals the places that a whole amount keeps of the number in the log or trace
 */
public record Resource(String name, long unit, int decimals) {
  /** The unit of amounts in an observation. */
  public static final String SHOWN_IN = "largest machines";

  public Resource(String name, long unit) {
    this(name, unit, 0);
  }
}
