package org.clustergym.internal.placement.energy;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Quantities;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;

/** What machines draw. One with no task is off, and draws {@code sleepWatts}. */
public final class Power implements StateCopy.Fixed {
  private final double[] idleWatts;
  private final double[] peakWatts;
  private final double sleepWatts;
  private final boolean shown;

  /** At evenly spaced loads, how far the draw has come from idle to peak. */
  private final double[] curve;

  private Power(
      double[] idleWatts, double[] peakWatts, double sleepWatts, double[] curve, boolean shown) {
    this.idleWatts = idleWatts;
    this.peakWatts = peakWatts;
    this.sleepWatts = sleepWatts;
    this.curve = curve;
    this.shown = shown;
  }

  /** The settings, for machines that all draw alike. */
  public static Power of(Settings config) {
    double[] table = config.value("power.watts_by_load", Power::parseTable);
    double idle = table.length > 0 ? table[0] : config.number("power.idle_watts", 0, 1e9);
    double peak =
        table.length > 0 ? table[table.length - 1] : config.number("power.peak_watts", idle, 1e9);
    return new Power(
        new double[] {idle},
        new double[] {peak},
        config.number("power.sleep_watts", 0, 1e9),
        peak == idle || table.length == 0
            ? new double[] {0, 1}
            : Arrays.stream(table).map(watts -> (watts - idle) / (peak - idle)).toArray(),
        config.flag("observation.power"));
  }

  private static double[] parseTable(String text) {
    double[] watts =
        Stream.of(StringUtils.split(text, ",; "))
            .mapToDouble(each -> Quantities.number(each, 0, 1e9))
            .toArray();
    if (watts.length == 1
        || IntStream.range(1, watts.length).anyMatch(i -> watts[i] < watts[i - 1])) {
      throw new InputException(
          "give two or more watts that never fall, from idle to full load, as in 90, 120, 135");
    }
    return watts;
  }

  /** With figures for each machine. Where one is NaN, the setting stays. */
  public Power by(double[] idle, double[] peak) {
    double[] idles =
        Arrays.stream(idle).map(watts -> Double.isNaN(watts) ? idleWatts[0] : watts).toArray();
    double[] peaks =
        IntStream.range(0, peak.length)
            .mapToDouble(i -> Double.isNaN(peak[i]) ? Math.max(idles[i], peakWatts[0]) : peak[i])
            .toArray();
    return new Power(idles, peaks, sleepWatts, curve, shown);
  }

  double idleWatts(int machine) {
    return idleWatts[machine < idleWatts.length ? machine : 0];
  }

  double peakWatts(int machine) {
    return peakWatts[machine < peakWatts.length ? machine : 0];
  }

  double sleepWatts() {
    return sleepWatts;
  }

  boolean shown() {
    return shown;
  }

  /** The least slope of a line from idle that stays under the draw; 1 where that is straight. */
  double leastSlope() {
    return IntStream.range(1, curve.length)
        .mapToDouble(i -> curve[i] * (curve.length - 1) / i)
        .min()
        .orElseThrow();
  }

  /** Of a machine that runs something, with this share of its CPU allocated. */
  double watts(int machine, double load) {
    double rise = load < 1 ? load : 1;
    if (curve.length > 2) {
      double position = rise * (curve.length - 1);
      int below = Math.min((int) position, curve.length - 2);
      rise = curve[below] + (position - below) * (curve[below + 1] - curve[below]);
    }
    return idleWatts(machine) + (peakWatts(machine) - idleWatts(machine)) * rise;
  }
}
