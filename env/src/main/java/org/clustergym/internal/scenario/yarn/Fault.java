package org.clustergym.internal.scenario.yarn;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.io.Times;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Names;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;

/**
 * Something that happens to a YARN node.
 *
 * @param durationMicros until it is over, for the kinds that last
 * @param size for a resize, the share of its own size that the node gets
 */
public record Fault(long micros, int node, Kind kind, long durationMicros, double size) {
  private static final long FOR_EVER = Table.NEVER / 4;
  private static final int MAX_FAULTS = 2_000_000;
  private static final List<Kind> KINDS = List.of(Kind.values());

  public enum Kind {
    /** It sends no heartbeats. */
    SILENCE,
    /** It reports bad health. */
    UNHEALTHY,
    /** It is excluded from the cluster. */
    DECOMMISSION,
    RESIZE,
    /** It forgets its containers and its place in the exchange of heartbeats. */
    REBOOT,
    /** Its containers exit with an error. */
    CRASH,
    /** The next reply does not reach it. */
    LOST_REPLY
  }

  /** The faults that a config lists, and the rate of those that it draws. */
  record Schedule(List<Fault> listed, int nodes, double perNodeHour, double meanMicros)
      implements StateCopy.Fixed {
    static Schedule of(Settings config, int nodes) {
      return new Schedule(
          config.value(
              "faults.schedule",
              text ->
                  Arrays.stream(text.split("[;,]", 0))
                      .filter(item -> !item.isBlank())
                      .map(item -> parse(item, nodes))
                      .sorted(Comparator.comparingLong(Fault::micros))
                      .toList()),
          nodes,
          config.number("faults.per_node_hour", 0, 3600),
          (double) config.micros("faults.mean_duration_s", 0, Table.MAX_SECONDS));
    }

    /** A bound on how long a node stays away, if it is to come back. */
    double longestMicros() {
      // One drawn fault in 10^13 lasts 30 times the mean.
      double drawn = perNodeHour == 0 ? 0 : 30 * meanMicros;
      return listed.stream()
          .filter(fault -> fault.durationMicros < FOR_EVER)
          .mapToDouble(Fault::durationMicros)
          .reduce(drawn, Math::max);
    }

    /** {@code rng} belongs to the series from now on. */
    Supplier<Series> draw(Rng rng, long horizonMicros) {
      double gapMicros = 3.6e9 / (perNodeHour * nodes);
      if ((double) horizonMicros / gapMicros > MAX_FAULTS) {
        throw new InputException(
            "an episode would have over " + MAX_FAULTS + " faults. Lower faults.per_node_hour");
      }
      return () -> new Series(this, rng.copy(), gapMicros);
    }
  }

  /** An episode's faults in order of time, without end. Its fields are those of the next one. */
  static final class Series {
    /** {@link Long#MAX_VALUE} after the last. */
    long micros;

    int node;
    Kind kind = Kind.SILENCE;
    long durationMicros;
    double size;

    private final Schedule schedule;
    private final Rng rng;
    private final double gapMicros;
    private int listed;
    private double drawnMicros;

    private Series(Schedule schedule, Rng rng, double gapMicros) {
      this.schedule = schedule;
      this.rng = rng;
      this.gapMicros = gapMicros;
      drawnMicros = gapMicros * rng.nextExponential();
      advance();
    }

    void advance() {
      micros = drawnMicros < Long.MAX_VALUE / 2.0 ? (long) drawnMicros : Long.MAX_VALUE;
      if (listed < schedule.listed.size() && schedule.listed.get(listed).micros <= micros) {
        Fault fault = schedule.listed.get(listed++);
        micros = fault.micros;
        node = fault.node;
        kind = fault.kind;
        durationMicros = fault.durationMicros;
        size = fault.size;
      } else if (micros != Long.MAX_VALUE) {
        kind = KINDS.get(rng.nextInt(KINDS.size()));
        node = rng.nextInt(schedule.nodes);
        durationMicros = (long) (schedule.meanMicros * rng.nextExponential());
        size = 0.5;
        drawnMicros += gapMicros * rng.nextExponential();
      }
    }
  }

  private static Fault parse(String item, int nodes) {
    String[] words = StringUtils.split(item);
    if (words.length < 3 || words.length > 5) {
      throw new InputException(
          "'"
              + item.strip()
              + "' is not: SECONDS NODE KIND [DURATION_S [SIZE]], as in: 60 3 silence 120");
    }
    return new Fault(
        Times.duration(words[0]),
        (int) Quantities.number(words[1], 0, nodes - 1),
        Names.constant("fault", words[2], Kind.class),
        words.length > 3 ? Times.duration(words[3]) : FOR_EVER,
        words.length > 4 ? Quantities.number(words[4], 0, 100) : 0.5);
  }
}
