package org.clustergym.internal.whatif;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.clustergym.internal.scenario.LogCluster;
import org.clustergym.internal.scenario.ReplaySource;

/**
 * What a cluster offers, on average over a log's span.
 *
 * @param pooled whether it is counted in processors, which are then its nodes and its one resource
 * @param pools the nodes of each
 */
record Capacity(boolean pooled, double nodes, Map<String, Double> pools, List<Resource> resources) {
  private static final double HOUR_SECONDS = 3600;

  /**
   * {@code amount} is in the cluster's whole units, and {@code unit} turns those into the user's.
   */
  record Resource(String name, double amount, double unit) {}

  static Capacity of(ReplaySource source) {
    if (source.pooledProcessors().isPresent()) {
      int processors = source.pooledProcessors().getAsInt();
      return new Capacity(true, processors, Map.of(), List.of(new Resource("cpu", processors, 1)));
    }
    LogCluster cluster = source.cluster();
    double[] present =
        IntStream.range(0, cluster.machines()).mapToDouble(source::presentShare).toArray();
    Map<String, Double> pools = new TreeMap<>();
    cluster
        .pools()
        .forEach((name, each) -> pools.put(name, each.stream().mapToDouble(m -> present[m]).sum()));
    List<String> names = cluster.listed().resources();
    return new Capacity(
        false,
        IntStream.range(0, present.length).mapToDouble(m -> present[m]).sum(),
        pools,
        IntStream.range(0, names.size())
            .mapToObj(
                i ->
                    new Resource(
                        names.get(i),
                        IntStream.range(0, present.length)
                            .mapToDouble(m -> present[m] * (double) cluster.amounts(m).get(i))
                            .sum(),
                        BigDecimal.valueOf(1, cluster.listed().decimals().get(i)).doubleValue()))
            .toList());
  }

  /** {@code held} is the mean amount of each resource that jobs hold over the span. */
  Answer.Usage usage(double[] held, double spanSeconds) {
    double hours = spanSeconds / HOUR_SECONDS;
    return new Answer.Usage(
        pooled,
        nodes,
        nodes * hours,
        pools.entrySet().stream()
            .map(pool -> new Answer.Pool(pool.getKey(), pool.getValue(), pool.getValue() * hours))
            .toList(),
        IntStream.range(0, resources.size())
            .mapToObj(
                i -> {
                  Resource each = resources.get(i);
                  return new Answer.Use(
                      each.name,
                      each.amount == 0 ? 0 : held[i] / each.amount,
                      Math.max(0, each.amount - held[i]) * each.unit);
                })
            .toList());
  }
}
