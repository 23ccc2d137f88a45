package org.clustergym.internal.scenario.batch;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.batch.SlurmValues;

/** Turns Slurm's lists of trackable resources into a cluster's own resources and amounts. */
final class Resources {
  /** Slurm's names for those that were asked about, and that the cluster does not list. */
  final Set<String> unknown = new TreeSet<>();

  private final CustomCluster cluster;
  private final Map<String, Map<Integer, Long>> amounts = new HashMap<>();
  private final Map<String, List<Double>> weights = new HashMap<>();

  Resources(CustomCluster cluster) {
    this.cluster = cluster;
  }

  /** The position of a resource; -1 for one that the cluster does not list. */
  private int find(String tres) {
    int resource = cluster.resources().indexOf(SlurmValues.resource(tres));
    if (resource < 0) {
      unknown.add(tres);
    }
    return resource;
  }

  /** From a list such as cpu=32,node=2. The keys are as in {@link Standing.Limit}. */
  Map<Integer, Long> amounts(String list) {
    return amounts.computeIfAbsent(
        list,
        unused -> {
          Map<Integer, Long> found = new TreeMap<>();
          SlurmValues.tres(list)
              .forEach(
                  (tres, amount) -> {
                    if (tres.equals("node") || tres.equals("billing")) {
                      found.put(
                          tres.equals("node") ? Standing.NODES : Standing.BILLING,
                          amount.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
                    } else if (find(tres) >= 0) {
                      found.put(find(tres), cluster.amount(find(tres), amount));
                    }
                  });
          return found;
        });
  }

  /** From a list such as CPU=1,Mem=0.25G: by resource, the weight of an amount of 1. */
  List<Double> weights(String list) {
    return weights.computeIfAbsent(
        list,
        unused -> {
          List<Double> found =
              new ArrayList<>(Collections.nCopies(cluster.resources().size(), 0.0));
          SlurmValues.weights(list)
              .forEach(
                  (tres, weight) -> {
                    if (weight > 0 && find(tres) >= 0) {
                      found.set(
                          find(tres), weight / Math.pow(10, cluster.decimals().get(find(tres))));
                    }
                  });
          return found;
        });
  }

  /** The amount that Slurm counts as 1: a MiB of memory, and one of anything else. */
  double slurmsUnit(int resource) {
    return Math.pow(10, cluster.decimals().get(resource))
        * (cluster.resources().get(resource).equals("memory") ? 1 << 20 : 1);
  }
}
