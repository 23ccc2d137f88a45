package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.clustergym.internal.trace.batch.SlurmSite.Outage;
import org.clustergym.scenario.StateCopy;

/**
 * A cluster divided into pools. Partitions that share a node are in one pool, so a job in one pool
 * never takes room from a job in another. Each pool numbers its nodes from 0, and a set of them is
 * 64 nodes to a word.
 */
final class PoolLayout implements StateCopy.Fixed {
  /** The nodes that some jobs may use. Those of a reservation are not closed to its own jobs. */
  @SuppressWarnings("ArrayRecordComponent") // None of these is compared.
  record Lane(int pool, long[] nodes, boolean reserved) implements StateCopy.Fixed {}

  /** {@code planned} is for a reservation, which the scheduler knows of before it begins. */
  @SuppressWarnings("ArrayRecordComponent")
  record Closure(long[] nodes, long fromMicros, long toMicros, boolean planned)
      implements StateCopy.Fixed {}

  /** {@code capacity} is by node and resource, and {@code closures} are in order of their start. */
  @SuppressWarnings("ArrayRecordComponent")
  record Pool(int[] members, long[][] capacity, List<Closure> closures) implements StateCopy.Fixed {
    /** Some of the cluster's nodes, by this pool's numbers. */
    long[] own(BitSet nodes) {
      return within(members, nodes);
    }
  }

  final List<Pool> pools = new ArrayList<>();
  final Lane[] lanes;
  final int shares;
  final int cpu;

  PoolLayout(NodeShapes shapes, List<Outage> outages, boolean onePool) {
    shares = shapes.shares();
    cpu = shapes.cpu;
    List<BitSet> members = new ArrayList<>();
    for (NodeShapes.Lane lane : shapes.lanes) {
      BitSet joined = (BitSet) lane.nodes().clone();
      Predicate<BitSet> joins = pool -> onePool || pool.intersects(lane.nodes());
      members.stream().filter(joins).forEach(joined::or);
      members.removeIf(joins);
      members.add(joined);
    }
    lanes = new Lane[shapes.lanes.size()];
    List<Outage> inOrder =
        outages.stream().sorted(Comparator.comparingLong(Outage::fromMicros)).toList();
    List<BitSet> closed = inOrder.stream().map(Outage::nodes).map(shapes::listedAt).toList();
    for (BitSet pool : members) {
      int[] nodes = pool.stream().toArray();
      for (int number = 0; number < lanes.length; number++) {
        NodeShapes.Lane lane = shapes.lanes.get(number);
        if (lane.nodes().intersects(pool)) {
          lanes[number] = new Lane(pools.size(), within(nodes, lane.nodes()), lane.reserved());
        }
      }
      List<Closure> closures = new ArrayList<>();
      for (int i = 0; i < inOrder.size(); i++) {
        Outage outage = inOrder.get(i);
        if (closed.get(i).intersects(pool)) {
          closures.add(
              new Closure(
                  within(nodes, closed.get(i)),
                  outage.fromMicros(),
                  outage.toMicros(),
                  !outage.reservation().isEmpty()));
        }
      }
      pools.add(
          new Pool(
              nodes,
              IntStream.of(nodes).mapToObj(node -> shapes.capacity[node]).toArray(long[][]::new),
              closures));
    }
  }

  /** Some of the cluster's nodes, by the numbers of the pool that has {@code members}. */
  private static long[] within(int[] members, BitSet nodes) {
    BitSet local = new BitSet();
    nodes.stream()
        .map(node -> Arrays.binarySearch(members, node))
        .filter(node -> node >= 0)
        .forEach(local::set);
    return Arrays.copyOf(local.toLongArray(), NodeSets.words(members.length));
  }
}
