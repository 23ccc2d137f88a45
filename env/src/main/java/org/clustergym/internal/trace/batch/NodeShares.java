package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.util.Shapes;

/** Divides a job's totals over its nodes, in whole CPUs and GPUs. */
final class NodeShares {
  private static final BigDecimal MEBI = BigDecimal.valueOf(1 << 20);

  /** No more different jobs than this are remembered. */
  private static final int MAX_KNOWN = 100_000;

  private final CustomCluster cluster;
  private final MachineDetails machines;
  private final List<String> sources;
  private final Shapes shapes;
  private final long[] units;
  private final long[] slack;
  private final Map<String, Map<long[], Integer>> sizesByPartition = new HashMap<>();
  private final Map<List<Object>, Share> known = new HashMap<>();

  /**
   * @param sources the jobs' names for the cluster's resources
   * @param keptForSystem by such a name, the most that a node has beyond what it is listed with
   */
  NodeShares(
      CustomCluster cluster,
      MachineDetails machines,
      List<String> sources,
      Function<String, BigDecimal> keptForSystem) {
    this.cluster = cluster;
    this.machines = machines;
    this.sources = sources;
    shapes = cluster.shapes();
    units = amounts(name -> name.equals(BatchJob.MEMORY) ? MEBI : BigDecimal.ONE);
    Arrays.setAll(units, resource -> Math.max(1, units[resource]));
    slack = amounts(keptForSystem);
  }

  private long[] amounts(Function<String, BigDecimal> of) {
    return IntStream.range(0, sources.size())
        .mapToLong(i -> cluster.amount(i, of.apply(sources.get(i))))
        .toArray();
  }

  /** How many machines of each size a partition has, largest first. Of all, if it lists none. */
  private Map<long[], Integer> sizes(String partition) {
    return sizesByPartition.computeIfAbsent(
        partition,
        unused -> {
          List<Integer> members =
              machines
                  .groups()
                  .getOrDefault(StringUtils.substringBefore(partition, ','), List.of());
          Map<long[], Integer> sizes =
              new TreeMap<>(Collections.reverseOrder((Comparator<long[]>) Arrays::compare));
          (members.isEmpty()
                  ? cluster.machines().stream()
                  : members.stream().map(cluster.machines()::get))
              .forEach(
                  each ->
                      sizes.merge(
                          each.stream().mapToLong(Long::longValue).toArray(), 1, Integer::sum));
          return sizes;
        });
  }

  /**
   * What a job takes of its nodes.
   *
   * @param largest the most that it takes of one
   * @param byCpu as {@link TaskDetail#BY_CPU}
   * @param listed every share as {@link UnevenShares#text}; empty if the others imply them
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Share(int nodes, long[] largest, long byCpu, String listed) {}

  Share of(BatchJob job) {
    if (known.size() == MAX_KNOWN) {
      known.clear();
    }
    boolean pending = job.extras().state() == BatchJob.State.PENDING;
    return known.computeIfAbsent(
        List.of(job.totals(), job.nodes(), job.facts().partition(), pending),
        unused -> job.nodes() == 0 ? onAnyNodes(job, "") : onItsNodes(job, pending));
  }

  private Share onAnyNodes(BatchJob job, String partition) {
    long[] whole = part(job, BigDecimal.ONE, BigDecimal.ONE);
    List<long[]> shares =
        partition.isEmpty() && shapes.anyHolds(whole) ? List.of() : filling(job, sizes(partition));
    return shares.size() < 2
        ? new Share(1, whole, 0, "")
        : new Share(shares.size(), shares.get(0), (1L << sources.size()) - 1, "");
  }

  /** Evenly where the partition's nodes hold that, and else as evenly as they do. */
  private Share onItsNodes(BatchJob job, boolean pending) {
    long[] totals = part(job, BigDecimal.ONE, BigDecimal.ONE);
    Share even = job.nodes() == 1 ? new Share(1, totals, 0, "") : even(job);
    int cpu = sources.indexOf(BatchJob.CPU);
    if (cpu < 0 || job.nodes() > cluster.machines().size()) {
      return even;
    }
    long[][] shares =
        ImpliedShares.of(
            even.largest, job.nodes(), job.facts().processors(), even.byCpu, cpu, units[cpu]);
    UnevenShares partition = new UnevenShares(sizes(job.facts().partition()));
    if (isRoundedUp(shares, totals)) {
      shares = packed(shares, totals, sizes(job.facts().partition()).keySet());
      if (partition.fit(shares)) {
        return listing(shares);
      }
    } else if (partition.fit(shares)) {
      return even;
    }
    return partition
        .divide(totals, job.nodes(), units, slack)
        .map(NodeShares::listing)
        // Until a job starts, Slurm gives only the least number of nodes that it asked for.
        .orElseGet(() -> pending ? onAnyNodes(job, job.facts().partition()) : even);
  }

  private static Share listing(long[][] shares) {
    return new Share(
        shares.length, shares[0], 0, shares.length == 1 ? "" : UnevenShares.text(shares));
  }

  private boolean isRoundedUp(long[][] shares, long[] totals) {
    return IntStream.range(0, totals.length).anyMatch(i -> isRoundedUp(shares, totals, i));
  }

  private boolean isRoundedUp(long[][] shares, long[] totals, int resource) {
    return !StringUtils.equalsAny(sources.get(resource), BatchJob.CPU, BatchJob.MEMORY)
        && shares[0][resource] * shares.length > totals[resource];
  }

  /**
   * GPUs that do not divide evenly were asked for as a total. Slurm then fills node after node, and
   * leaves one for each of the rest: 5 GPUs on two nodes of 4 are 4 and 1.
   */
  private long[][] packed(long[][] even, long[] totals, Set<long[]> sizes) {
    long[][] shares = Stream.of(even).map(long[]::clone).toArray(long[][]::new);
    for (int i = 0; i < totals.length; i++) {
      int resource = i;
      if (isRoundedUp(even, totals, resource)) {
        long most = sizes.stream().mapToLong(size -> size[resource]).max().orElseThrow();
        long left = totals[resource];
        for (int node = 0; node < shares.length; node++) {
          long forThisOne = left - (shares.length - 1 - node) * units[resource];
          shares[node][resource] =
              node == shares.length - 1
                  ? left
                  : Math.min(Math.min(most, left), Math.max(units[resource], forThisOne));
          left -= shares[node][resource];
        }
      }
    }
    return shares;
  }

  /** Where the log gives the nodes: of 10 CPUs on 3, the first has 4. */
  private Share even(BatchJob job) {
    BigDecimal nodes = BigDecimal.valueOf(job.nodes());
    BigDecimal cpus = job.total(BatchJob.CPU);
    BigDecimal memory = job.total(BatchJob.MEMORY);
    // Memory is asked for by the node or by the CPU, in whole MiB. The total shows which.
    boolean byCpu = !divides(nodes.multiply(MEBI), memory) && divides(cpus.multiply(MEBI), memory);
    long[] share = new long[sources.size()];
    for (int i = 0; i < share.length; i++) {
      BigDecimal total = job.total(sources.get(i));
      if (sources.get(i).equals(BatchJob.MEMORY)) {
        share[i] =
            byCpu
                ? amount(i, total.multiply(cpus.divide(nodes, 0, RoundingMode.UP)), cpus)
                : amount(i, total, nodes);
      } else {
        share[i] = cluster.amount(i, total.divide(nodes, 0, RoundingMode.UP));
      }
    }
    int column = sources.indexOf(BatchJob.MEMORY);
    return new Share(job.nodes(), share, byCpu && column >= 0 ? 1L << column : 0, "");
  }

  /** Where it does not: the job fills the largest machines, so 5 CPUs on nodes of 4 are 4 and 1. */
  private List<long[]> filling(BatchJob job, Map<long[], Integer> sizes) {
    BigDecimal cpus = job.total(BatchJob.CPU);
    BigDecimal left = cpus;
    List<long[]> shares = new ArrayList<>();
    for (Map.Entry<long[], Integer> size : sizes.entrySet()) {
      BigDecimal each = cpusHeld(job, size.getKey());
      if (each.signum() == 0) {
        continue;
      }
      int full =
          left.divide(each, 0, RoundingMode.DOWN)
              .min(BigDecimal.valueOf(size.getValue()))
              .intValue();
      shares.addAll(Collections.nCopies(full, part(job, each, cpus)));
      left = left.subtract(each.multiply(BigDecimal.valueOf(full)));
      if (left.signum() == 0) {
        return shares;
      }
      if (full < size.getValue()) {
        shares.add(part(job, left, cpus));
        return shares;
      }
    }
    return List.of();
  }

  /** How many of a job's CPUs a machine holds, each with its share of the other resources. */
  private BigDecimal cpusHeld(BatchJob job, long[] machine) {
    BigDecimal cpus = job.total(BatchJob.CPU);
    BigDecimal held = cpus;
    for (int i = 0; i < machine.length; i++) {
      BigDecimal total = job.total(sources.get(i));
      if (total.signum() > 0) {
        BigDecimal room = BigDecimal.valueOf(machine[i], cluster.decimals().get(i));
        held = held.min(room.multiply(cpus).divide(total, 0, RoundingMode.DOWN));
      }
    }
    return held;
  }

  private long[] part(BatchJob job, BigDecimal numerator, BigDecimal denominator) {
    return IntStream.range(0, sources.size())
        .mapToLong(i -> amount(i, job.total(sources.get(i)).multiply(numerator), denominator))
        .toArray();
  }

  private long amount(int resource, BigDecimal total, BigDecimal parts) {
    return cluster.amount(
        resource, total.divide(parts, cluster.decimals().get(resource), RoundingMode.DOWN));
  }

  private static boolean divides(BigDecimal part, BigDecimal total) {
    return total.remainder(part).signum() == 0;
  }
}
