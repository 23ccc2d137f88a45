package org.clustergym.internal.scenario.batch;

import java.math.BigDecimal;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.scenario.LogCluster;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.SlurmJob;
import org.clustergym.internal.trace.Symbols;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.trace.batch.ImpliedShares;
import org.clustergym.internal.trace.batch.SlurmSite.Outage;
import org.clustergym.internal.trace.batch.UnevenShares;
import org.clustergym.internal.util.Shapes;

/** The nodes of a Slurm log, and the different ways in which its jobs take them. */
final class NodeShapes {
  /** The nodes that some jobs may use, and whether they are those of a reservation. */
  record Lane(BitSet nodes, boolean reserved) {}

  /** By node and resource. */
  final long[][] capacity;

  final int cpu;
  final List<Shape> shapes = new ArrayList<>();
  final List<Lane> lanes = new ArrayList<>();

  private final LogCluster cluster;
  private final List<Outage> outages;
  private final long oneCpu;
  private final Map<List<String>, Integer> laneNumbers = new HashMap<>();
  private final Map<LongBuffer, Integer> shareNumbers = new HashMap<>();
  private final Map<List<Object>, OptionalInt> numbers = new HashMap<>();

  NodeShapes(LogCluster cluster, List<Outage> outages) {
    this.cluster = cluster;
    this.outages = outages;
    capacity =
        IntStream.range(0, cluster.machines())
            .mapToObj(node -> cluster.amounts(node).stream().mapToLong(Long::longValue).toArray())
            .toArray(long[][]::new);
    cpu = cluster.listed().resources().indexOf("cpu");
    if (cpu < 0) {
      throw new InputException(
          "a batch scenario needs the resource cpu, which this store lacks. Import the log without mapping or ignoring it");
    }
    oneCpu = cluster.listed().amount(cpu, BigDecimal.ONE);
  }

  int processors() {
    return (int)
        Math.min(
            Integer.MAX_VALUE, Arrays.stream(capacity).mapToLong(node -> node[cpu] / oneCpu).sum());
  }

  /** What some nodes have of a resource together. */
  double total(BitSet nodes, int resource) {
    return nodes.stream().mapToDouble(node -> (double) capacity[node][resource]).sum();
  }

  /** How many different shares the jobs have. */
  int shares() {
    return shareNumbers.size();
  }

  /**
   * The nodes of a partition, or of any in a list such as "short,long". All, where none is known.
   */
  BitSet nodesOf(String partitions) {
    BitSet nodes = new BitSet();
    if (partitions.isEmpty() || !cluster.hasGroups()) {
      nodes.set(0, capacity.length);
    }
    for (String partition : StringUtils.split(partitions, ',')) {
      nodes.or(BitSet.valueOf(ArrayUtils.nullToEmpty(cluster.allowed(Symbols.digest(partition)))));
    }
    return nodes;
  }

  /** The nodes that the log lists at these positions, without any copies that were added. */
  BitSet listedAt(List<Integer> positions) {
    BitSet listed = new BitSet();
    positions.forEach(listed::set);
    BitSet nodes = new BitSet();
    for (int node = 0; node < capacity.length; node++) {
      nodes.set(node, cluster.keepsHistory(node) && listed.get(cluster.origin(node)));
    }
    return nodes;
  }

  int laneOf(String partition, String reservation) {
    return laneNumbers.computeIfAbsent(
        List.of(partition, reservation),
        unused -> {
          BitSet reserved = new BitSet();
          outages.stream()
              .filter(outage -> !reservation.isEmpty() && outage.reservation().equals(reservation))
              .forEach(outage -> reserved.or(listedAt(outage.nodes())));
          reserved.and(nodesOf(partition));
          lanes.add(
              reserved.isEmpty() ? new Lane(nodesOf(partition), false) : new Lane(reserved, true));
          return lanes.size() - 1;
        });
  }

  /**
   * Empty for a job that the empty cluster would not take.
   *
   * @param listed every share, as a store keeps them; empty if the largest implies the others
   * @param leastNodes as {@link SlurmJob#LEAST_NODES}
   */
  OptionalInt numberOf(long[] largest, String listed, long[] detail, int lane, long leastNodes) {
    long nodes = detail[TaskDetail.NODES];
    long processors = detail[TaskDetail.PROCESSORS];
    long byCpu = detail[TaskDetail.BY_CPU];
    if (nodes > CustomCluster.MAX_MACHINES
        || (nodes > capacity.length && leastNodes == Table.BLANK)) {
      return OptionalInt.empty();
    }
    long[] key = ArrayUtils.addAll(largest, nodes, processors, byCpu, lane, leastNodes);
    return numbers.computeIfAbsent(
        List.of(LongBuffer.wrap(key), listed),
        unused -> {
          long[][] shares =
              listed.isEmpty()
                  ? ImpliedShares.of(largest, (int) nodes, processors, byCpu, cpu, oneCpu)
                  : UnevenShares.parse(listed);
          long[] total = new long[largest.length];
          Stream.of(shares).forEach(share -> NodePool.add(total, share, 1));
          return leastNodes == Table.BLANK
              ? add(shares, total, lane)
              : addFlexible(processors, (int) leastNodes, total, lane);
        });
  }

  private OptionalInt addFlexible(long tasks, int leastNodes, long[] total, int lane) {
    long[] share = LongStream.of(total).map(amount -> amount / tasks).toArray();
    long held =
        lanes.get(lane).nodes().stream()
            .mapToLong(node -> NodeSearch.copies(share, capacity[node]))
            .sum();
    return held < tasks
        ? OptionalInt.empty()
        : add(new Shape(new Shape.Run[] {run(share, 1)}, leastNodes, total, lane, tasks));
  }

  private Shape.Run run(long[] share, int nodes) {
    return new Shape.Run(
        shareNumbers.computeIfAbsent(LongBuffer.wrap(share), unused -> shareNumbers.size()),
        share,
        nodes);
  }

  private OptionalInt add(Shape shape) {
    shapes.add(shape);
    return OptionalInt.of(shapes.size() - 1);
  }

  private OptionalInt add(long[][] shares, long[] total, int lane) {
    List<Shape.Run> runs = new ArrayList<>();
    BitSet left = (BitSet) lanes.get(lane).nodes().clone();
    for (int from = 0, to; from < shares.length; from = to) {
      long[] share = shares[from];
      int node = -1;
      for (to = from; to < shares.length && Arrays.equals(shares[to], share); to++) {
        do {
          node = left.nextSetBit(node + 1);
        } while (node >= 0 && !Shapes.holds(capacity[node], share));
        if (node < 0) {
          return OptionalInt.empty();
        }
        left.clear(node);
      }
      runs.add(run(share, to - from));
    }
    return add(new Shape(runs.toArray(Shape.Run[]::new), shares.length, total, lane, 0));
  }
}
