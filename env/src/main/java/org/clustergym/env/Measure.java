package org.clustergym.env;

import org.clustergym.scenario.Measured;

/**
 * Something that is measured of an episode: its name in results, its unit, and which way is better.
 *
 * @param least the lowest value that it can have. No interval of it goes lower, unless an episode
 *     does
 */
public record Measure(String name, String unit, Better better, double least) implements Measured {
  /** A measure whose lowest value is 0. */
  public Measure(String name, String unit, Better better) {
    this(name, unit, better, 0);
  }

  /** Which values are the better ones. */
  public enum Better {
    LOWER,
    HIGHER,
    NEITHER
  }

  /** What a scenario has declared, as a measure. */
  public static Measure of(Measured declared) {
    return declared instanceof Measure own
        ? own
        : new Measure(
            declared.name(),
            declared.unit(),
            declared.higherIsBetter() ? Better.HIGHER : Better.LOWER);
  }

  /** A time, of which less is better. */
  public static Measure seconds(String name) {
    return new Measure(name, "s", Better.LOWER);
  }

  /** A number of things that went wrong. */
  public static Measure count(String name) {
    return new Measure(name, "", Better.LOWER);
  }

  /** A number from 0 to 1. */
  public static Measure share(String name, Better better) {
    return new Measure(name, "share", better);
  }

  @Override
  public boolean higherIsBetter() {
    return better == Better.HIGHER;
  }

  /** The highest value that it can have: 1 for a share, 100 for a percentage, and else infinity. */
  public double most() {
    return unit.equals("share") ? 1 : unit.equals("%") ? 100 : Double.POSITIVE_INFINITY;
  }

  /** The value, with the sign at which less is better. */
  public double lowerIsBetter(double value) {
    return higherIsBetter() ? 0 - value : value;
  }

  /** As in "12.5 s". */
  public String format(double value) {
    return (Math.abs(value) < 10 ? "%.3f" : "%,.1f").formatted(value)
        + (unit.isEmpty() || unit.equals("%") ? unit : " " + unit);
  }

  /** How far a value falls short of the best there can be, which is 0, or all of a percentage. */
  public double cost(double value) {
    return costOfReturn(higherIsBetter() ? value : -value);
  }

  /** The same for a return, which is the score, or minus the score where lower is better. */
  public double costOfReturn(double total) {
    return (higherIsBetter() && unit.equals("%") ? 100 : 0) - total;
  }
}
