package org.clustergym.internal.kube;

import java.util.BitSet;
import java.util.List;
import org.clustergym.internal.kube.PeerRules.Spread;

/** The filter and the score of the scheduler's plugin PodTopologySpread. */
record TopologySpread(NodeTable nodes, PlacedPods placed) {
  void require(NodeRules own, PeerRules pod, BitSet among) {
    List<Spread> spreads = pod.spreads().stream().filter(Spread::required).toList();
    if (spreads.isEmpty()) {
      return;
    }
    BitSet labelled = withEveryKey(spreads);
    among.and(labelled);
    for (Spread spread : spreads) {
      NodeTable.Domains domains = nodes.domains(spread.topologyKey());
      BitSet counted = counted(spread, own, labelled);
      int[] peers = peers(spread, pod, counted, false);
      BitSet inUse = new BitSet();
      counted.stream().forEach(node -> inUse.set(slot(domains, node)));
      int fewest =
          inUse.cardinality() < spread.minDomains()
              ? 0
              : inUse.stream().map(slot -> peers[slot]).min().orElse(0);
      int itself = spread.pods().matches(pod.labels()) ? 1 : 0;
      for (int node = among.nextSetBit(0); node >= 0; node = among.nextSetBit(node + 1)) {
        among.set(node, peers[slot(domains, node)] + itself - fewest <= spread.maxSkew());
      }
    }
  }

  /** A score from 0 to 100 for each of the candidates. */
  long[] scores(NodeRules own, PeerRules pod, int[] candidates) {
    List<Spread> spreads = pod.spreads().stream().filter(each -> !each.required()).toList();
    if (spreads.isEmpty()) {
      return SchedulerRules.ALL_EQUAL;
    }
    BitSet scored =
        spreads.get(0).strength() == Spread.Strength.DEFAULT
            ? nodes.present()
            : withEveryKey(spreads);
    double[] crowding = new double[candidates.length];
    for (Spread spread : spreads) {
      NodeTable.Domains domains = nodes.domains(spread.topologyKey());
      boolean byNode = spread.topologyKey().equals(Node.HOST);
      int[] peers = peers(spread, pod, byNode ? scored : counted(spread, own, scored), byNode);
      boolean[] seen = new boolean[peers.length];
      int distinct = 0;
      for (int node : candidates) {
        int slot = byNode ? node : slot(domains, node);
        if (scored.get(node) && !seen[slot]) {
          seen[slot] = true;
          distinct++;
        }
      }
      double weight = Math.log(distinct + 2.0);
      for (int i = 0; i < candidates.length; i++) {
        int node = candidates[i];
        if (domains.of(node) != NodeTable.NO_DOMAIN) {
          crowding[i] +=
              peers[byNode ? node : slot(domains, node)] * weight + (spread.maxSkew() - 1);
        }
      }
    }
    return normalized(crowding, candidates, scored);
  }

  private static long[] normalized(double[] crowding, int[] candidates, BitSet scored) {
    long[] scores = new long[candidates.length];
    long least = Long.MAX_VALUE;
    long most = 0;
    for (int i = 0; i < scores.length; i++) {
      scores[i] = Math.round(crowding[i]);
      if (scored.get(candidates[i])) {
        least = Math.min(least, scores[i]);
        most = Math.max(most, scores[i]);
      }
    }
    for (int i = 0; i < scores.length; i++) {
      if (!scored.get(candidates[i])) {
        scores[i] = 0;
      } else if (scores[i] == least) {
        scores[i] = SchedulerRules.TOP;
      } else {
        scores[i] = SchedulerRules.TOP * (most + least - scores[i]) / most;
      }
    }
    return scores;
  }

  /** The nodes without the label share slot 0. */
  private static int slot(NodeTable.Domains domains, int node) {
    return domains.of(node) - NodeTable.NO_DOMAIN;
  }

  private BitSet withEveryKey(List<Spread> spreads) {
    BitSet labelled = (BitSet) nodes.present().clone();
    spreads.forEach(spread -> labelled.and(nodes.domains(spread.topologyKey()).labelled()));
    return labelled;
  }

  /** The nodes whose pods a constraint counts, by its policies for affinity and for taints. */
  private BitSet counted(Spread spread, NodeRules own, BitSet labelled) {
    BitSet counted = (BitSet) labelled.clone();
    if (spread.honorsAffinity()) {
      own.required().forEach(test -> counted.and(nodes.passing(test)));
    }
    if (spread.honorsTaints()) {
      counted.and(nodes.passing(new NodeRules.Tolerated(own.tolerations())));
    }
    return counted;
  }

  /** How many pods the constraint matches on some nodes, by node or by {@link #slot}. */
  private int[] peers(Spread spread, PeerRules pod, BitSet counted, boolean byNode) {
    NodeTable.Domains domains = nodes.domains(spread.topologyKey());
    int[] peers = new int[byNode ? nodes.size() : domains.count() + 1];
    // Here an empty selector counts no pod.
    if (!spread.pods().requirements().isEmpty()) {
      placed.forEachMatching(
          spread.pods(),
          group -> {
            if (!group.leaving && group.rules.namespace().equals(pod.namespace())) {
              group.countByNode.forEach(
                  (node, count) ->
                      peers[byNode ? node : slot(domains, node)] += counted.get(node) ? count : 0);
            }
          });
    }
    return peers;
  }
}
