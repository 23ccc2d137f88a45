package org.clustergym.internal.scenario.log;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.clustergym.internal.scenario.LogCluster;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Shapes;
import org.clustergym.scenario.Settings;

/** A log's machines with their overcommit, and which tasks they could ever run. */
final class Room {
  final LogCluster machines;
  final long[][] capacity;
  private final double[] overcommit;
  private final Map<Long, Shapes> shapesByGroup = new ConcurrentHashMap<>();

  Room(LogCluster machines, Settings config) {
    this.machines = machines;
    overcommit =
        machines.listed().resources().stream()
            .mapToDouble(
                name ->
                    config.number(
                        "cluster.overcommit."
                            + (name.equals("cpu") || name.equals("memory") ? name : "other"),
                        0.01,
                        100))
            .toArray();
    capacity = new long[machines.machines()][overcommit.length];
    for (int machine = 0; machine < capacity.length; machine++) {
      Arrays.setAll(capacity[machine], overcommitted(machines.amounts(machine))::get);
    }
  }

  List<Long> overcommitted(List<Long> amounts) {
    return IntStream.range(0, overcommit.length)
        .mapToObj(resource -> overcommitted(amounts.get(resource), overcommit[resource]))
        .toList();
  }

  /** In decimal, as the user wrote the factor, so that tasks which fit exactly do. */
  private static long overcommitted(long amount, double factor) {
    return factor == 1
        ? amount
        : BigDecimal.valueOf(amount)
            .multiply(BigDecimal.valueOf(factor))
            .setScale(0, RoundingMode.HALF_UP)
            .longValueExact();
  }

  boolean isConstrained() {
    return machines.hasGroups();
  }

  boolean holds(long group, long[] request) {
    long[] allowed = machines.allowed(group);
    return (allowed == null || Arrays.stream(allowed).anyMatch(word -> word != 0))
        && shapesByGroup
            .computeIfAbsent(
                allowed == null ? Table.BLANK : group,
                unused ->
                    new Shapes(
                        allowed == null
                            ? capacity
                            : BitSet.valueOf(allowed).stream()
                                .mapToObj(machine -> capacity[machine])
                                .toArray(long[][]::new)))
            .anyHolds(request);
  }
}
