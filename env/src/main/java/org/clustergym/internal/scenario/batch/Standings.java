package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.batch.SlurmKey;
import org.clustergym.internal.trace.batch.SlurmSite;
import org.clustergym.internal.trace.batch.SlurmValues;

/** Works out what a site's settings mean for each submitter. */
final class Standings {
  private final SlurmSite site;
  private final NodeShapes nodes;
  private final Resources resources;
  private final ShareTree tree;
  private final LimitHierarchy limits;
  private final List<String> flags;
  private final Map<SlurmKey, Double> weightPerPoint = new HashMap<>();
  private final Map<String, List<Double>> priorityPerAmount = new HashMap<>();

  private Standings(SlurmSite site, NodeShapes nodes, CustomCluster cluster) {
    this.site = site;
    this.nodes = nodes;
    resources = new Resources(cluster);
    tree = new ShareTree(site.associations());
    limits = new LimitHierarchy(site, resources);
    flags = SlurmValues.words(SlurmKey.PRIORITY_FLAGS.in(site.config()));
    scale(
        SlurmKey.WEIGHT_PARTITION,
        "PART",
        SlurmKey.JOB_FACTOR,
        site.partitions().values().stream());
    scale(SlurmKey.WEIGHT_QOS, "QOS", SlurmKey.PRIORITY, site.qos().values().stream());
    scale(
        SlurmKey.WEIGHT_ASSOCIATION,
        "ASSOC",
        SlurmKey.PRIORITY,
        site.associations().stream().map(SlurmSite.Association::values));
  }

  /** {@code associations} has the position of each submitter's in the site. */
  static SiteRules of(
      SlurmSite site,
      List<Submitter> submitters,
      int[] associations,
      NodeShapes nodes,
      CustomCluster cluster,
      Backfill backfill) {
    Standings all = new Standings(site, nodes, cluster);
    Priorities priorities = Priorities.of(site.config(), nodes);
    List<Standing> standings = new ArrayList<>();
    for (int i = 0; i < associations.length; i++) {
      standings.add(all.of(submitters.get(i), associations[i], priorities.fairShareWeight() > 0));
    }
    return new SiteRules(
        standings, all.limits.counters(), all.tree, priorities, backfill, all.resources.unknown);
  }

  private boolean isNormalised(String factor) {
    return !flags.contains("NO_NORMAL_ALL") && !flags.contains("NO_NORMAL_" + factor);
  }

  /** Slurm divides such a priority by the highest of its kind. */
  private void scale(
      SlurmKey weight, String factor, SlurmKey key, Stream<Map<String, String>> all) {
    long highest = isNormalised(factor) ? all.mapToLong(key::count).max().orElse(1) : 1;
    weightPerPoint.put(
        weight, (double) Priorities.weight(weight, site.config()) / (double) Math.max(1, highest));
  }

  private double weighed(SlurmKey weight, long points) {
    return weightPerPoint.getOrDefault(weight, 0.0) * (double) points;
  }

  private Standing of(Submitter job, int association, boolean usageCounts) {
    List<Integer> chain = tree.upFrom(association);
    Map<String, String> inherited = new HashMap<>();
    chain.forEach(each -> site.associations().get(each).values().forEach(inherited::putIfAbsent));
    String qosName =
        Stream.of(job.qos(), SlurmKey.DEFAULT_QOS.in(inherited), Associations.DEFAULT_QOS)
            .filter(name -> !name.isEmpty())
            .findFirst()
            .orElseThrow();
    Map<String, String> qos = site.qos().getOrDefault(qosName, Map.of());
    Map<String, String> partition = site.partitions().getOrDefault(job.partition(), Map.of());
    LimitHierarchy.Bounds bounds = limits.of(job, qosName, partition, chain);
    boolean billed = usageCounts || bounds.countBilling();
    String billing = SlurmKey.BILLING_WEIGHTS.in(partition);
    return new Standing(
        association,
        SlurmKey.TIER.count(partition),
        weighed(SlurmKey.WEIGHT_PARTITION, SlurmKey.JOB_FACTOR.count(partition))
            + weighed(SlurmKey.WEIGHT_QOS, SlurmKey.PRIORITY.count(qos))
            + weighed(SlurmKey.WEIGHT_ASSOCIATION, SlurmKey.PRIORITY.count(inherited)),
        priorityPerAmount.computeIfAbsent(job.partition(), this::priorityPerAmount),
        billed ? resources.weights(billing.isEmpty() ? "cpu=1" : billing) : List.of(),
        billed && !billing.isEmpty() && flags.contains("MAX_TRES"),
        usageCounts ? Double.parseDouble(SlurmKey.USAGE_FACTOR.in(qos)) : 1,
        bounds.limits(),
        bounds.caps(),
        bounds.longestMicros());
  }

  /** PriorityWeightTRES weighs the part of its partition's total that a job asks for. */
  private List<Double> priorityPerAmount(String partition) {
    String text = SlurmKey.WEIGHT_TRES.in(site.config());
    if (text.isEmpty() || !Priorities.isMultifactor(site.config())) {
      return List.of();
    }
    List<Double> weights = resources.weights(text);
    BitSet members = nodes.nodesOf(partition);
    return !isNormalised("TRES")
        ? weights
        : IntStream.range(0, weights.size())
            .mapToObj(
                resource ->
                    weights.get(resource)
                        * resources.slurmsUnit(resource)
                        / Math.max(1, nodes.total(members, resource)))
            .toList();
  }
}
