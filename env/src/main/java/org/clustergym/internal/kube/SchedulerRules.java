package org.clustergym.internal.kube;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/**
 * The rules of kube-scheduler 1.34 that are not about amounts, over numbered nodes and the pods on
 * them. A replay and a live cluster both use it. Each filter takes nodes out of the set it is
 * given.
 */
public final class SchedulerRules {
  /** The best score of one plugin. */
  static final long TOP = 100;

  /** In place of the scores of a plugin that has nothing to tell the nodes apart by. */
  static final long[] ALL_EQUAL = {};

  private final NodeTable nodes;
  private final PlacedPods placed = new PlacedPods();
  private final PodAffinity affinity;
  private final TopologySpread spread;

  /** No node is in the cluster until it is {@link #set}. */
  public SchedulerRules(int nodeCount) {
    nodes = new NodeTable(nodeCount);
    affinity = new PodAffinity(nodes, placed);
    spread = new TopologySpread(nodes, placed);
  }

  /** A node has joined or changed, or with null has left. */
  public void set(int number, @Nullable Node node) {
    nodes.set(number, node);
  }

  public boolean has(int node) {
    return nodes.present().get(node);
  }

  /**
   * Adds a pod to a node, or with a sign of -1 takes it off.
   *
   * @param leaving whether it is being deleted
   */
  public void hold(PeerRules pod, boolean leaving, int node, int sign) {
    placed.hold(pod, leaving, node, sign);
  }

  /** Selectors, node affinity, volumes and taints. */
  public void filterByNode(NodeRules own, BitSet among) {
    among.and(nodes.passing(new NodeRules.Tolerated(own.tolerations())));
    own.required().forEach(test -> among.and(nodes.passing(test)));
    own.volumes().forEach(test -> among.and(nodes.passing(test)));
  }

  /** Host ports and anti-affinity: the rules that only more pods can break. */
  public void filterByConflicts(PeerRules pod, BitSet among) {
    for (PeerRules.Port port : pod.ports()) {
      for (PlacedPods.Group group : placed.onPort(port.number())) {
        if (group.rules.ports().stream().anyMatch(port::clashesWith)) {
          group.countByNode.keySet().forEach(among::clear);
        }
      }
    }
    affinity.requireAntiAffinity(pod, among);
  }

  /** Affinity and spread: the rules that need other pods to be somewhere. */
  public void filterByPeers(NodeRules own, PeerRules pod, BitSet among) {
    affinity.requireAffinity(pod, among);
    spread.require(own, pod, among);
  }

  /**
   * By node, how far the scheduler's weighted scores for taints, node affinity, spread and pod
   * affinity put it behind the best of the feasible nodes. The best get 0, as do all other nodes.
   */
  public long[] shortfalls(NodeRules own, PeerRules pod, BitSet feasible) {
    long[] behind = new long[nodes.size()];
    int[] candidates = new int[feasible.cardinality()];
    for (int i = 0, node = -1; i < candidates.length; i++) {
      candidates[i] = node = feasible.nextSetBit(node + 1);
    }
    if (candidates.length > 1) {
      long[] total = new long[candidates.length];
      add(total, -3, untolerated(own, candidates));
      add(total, 2, preferred(own, candidates));
      add(total, 2, spread.scores(own, pod, candidates));
      add(total, 2, affinity.scores(pod, candidates));
      long best = NumberUtils.max(total);
      for (int i = 0; i < total.length; i++) {
        behind[candidates[i]] = best - total[i];
      }
    }
    return behind;
  }

  private static void add(long[] total, int weight, long[] scores) {
    for (int i = 0; i < scores.length; i++) {
      total[i] += weight * scores[i];
    }
  }

  private long[] untolerated(NodeRules own, int[] candidates) {
    if (nodes.discouraged().isEmpty()) {
      return ALL_EQUAL;
    }
    long[] counts = new long[candidates.length];
    for (int i = 0; i < counts.length; i++) {
      if (nodes.discouraged().get(candidates[i])) {
        for (Node.Taint taint : requireNonNull(nodes.get(candidates[i])).taints()) {
          counts[i] += taint.forbids() || own.tolerates(taint) ? 0 : 1;
        }
      }
    }
    return asPercentOfMost(counts);
  }

  private long[] preferred(NodeRules own, int[] candidates) {
    if (own.preferred().isEmpty()) {
      return ALL_EQUAL;
    }
    long[] weights = new long[candidates.length];
    for (NodeRules.Preference preference : own.preferred()) {
      BitSet matching = nodes.passing(preference.nodes());
      for (int i = 0; i < weights.length; i++) {
        weights[i] += matching.get(candidates[i]) ? preference.weight() : 0;
      }
    }
    return asPercentOfMost(weights);
  }

  private static long[] asPercentOfMost(long[] counts) {
    long most = Math.max(1, NumberUtils.max(counts));
    Arrays.setAll(counts, i -> TOP * counts[i] / most);
    return counts;
  }
}
