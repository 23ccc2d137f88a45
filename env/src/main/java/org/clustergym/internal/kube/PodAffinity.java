package org.clustergym.internal.kube;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.internal.kube.PeerRules.Term;
import org.clustergym.internal.kube.PlacedPods.Group;

/** The filter and the score of the scheduler's plugin InterPodAffinity. */
record PodAffinity(NodeTable nodes, PlacedPods placed) {
  /** Sums of weights, by topology key and domain. */
  private final class Sums {
    final Map<String, long[]> byKey = new HashMap<>();

    void add(Group group, String key, int weight) {
      NodeTable.Domains domains = nodes.domains(key);
      group.countByNode.forEach(
          (node, count) -> {
            if (domains.of(node) != NodeTable.NO_DOMAIN) {
              byKey.computeIfAbsent(key, unused -> new long[domains.count()])[domains.of(node)] +=
                  (long) weight * count;
            }
          });
    }

    /** For the pods that the terms match. */
    void addSought(List<Term> terms) {
      for (Term term : terms) {
        placed.forEachMatching(
            term.pods(),
            group -> {
              if (term.matches(group.rules)) {
                add(group, term.topologyKey(), term.weight());
              }
            });
      }
    }

    /** For those of a group's terms that match the pod. */
    void addSeeking(Group group, List<Term> terms, PeerRules pod) {
      for (Term term : terms) {
        if (term.matches(pod)) {
          add(group, term.topologyKey(), term.weight());
        }
      }
    }

    /** Takes out the nodes that are in a domain of this key whose sum passes a test. */
    void removeWhere(String key, LongPredicate sum, BitSet among) {
      NodeTable.Domains domains = nodes.domains(key);
      long[] sums = byKey.getOrDefault(key, new long[domains.count()]);
      for (int node = among.nextSetBit(0); node >= 0; node = among.nextSetBit(node + 1)) {
        if (domains.of(node) != NodeTable.NO_DOMAIN && sum.test(sums[domains.of(node)])) {
          among.clear(node);
        }
      }
    }
  }

  /** Each term needs a pod in the node's domain that matches all of the terms. */
  void requireAffinity(PeerRules pod, BitSet among) {
    List<Term> terms = pod.affinity();
    if (terms.isEmpty()) {
      return;
    }
    Sums peers = new Sums();
    placed.forEachMatching(
        terms.get(0).pods(),
        group -> {
          if (terms.stream().allMatch(term -> term.matches(group.rules))) {
            terms.forEach(term -> peers.add(group, term.topologyKey(), 1));
          }
        });
    // The first of some pods that seek each other may go anywhere.
    boolean first = peers.byKey.isEmpty() && terms.stream().allMatch(term -> term.matches(pod));
    for (Term term : terms) {
      among.and(nodes.domains(term.topologyKey()).labelled());
      peers.removeWhere(term.topologyKey(), sum -> sum == 0 && !first, among);
    }
  }

  /** Both the pod's own anti-affinity, and that of the pods which are placed. */
  void requireAntiAffinity(PeerRules pod, BitSet among) {
    Sums foes = new Sums();
    foes.addSought(pod.antiAffinity());
    placed.seeking(pod).forEach(group -> foes.addSeeking(group, group.rules.antiAffinity(), pod));
    foes.byKey.keySet().forEach(key -> foes.removeWhere(key, sum -> sum > 0, among));
  }

  /** A score from 0 to 100 for each of the candidates. */
  long[] scores(PeerRules pod, int[] candidates) {
    Sums draw = new Sums();
    draw.addSought(pod.preferred());
    for (Group group : placed.seeking(pod)) {
      draw.addSeeking(group, group.rules.affinity(), pod);
      draw.addSeeking(group, group.rules.preferred(), pod);
    }
    if (draw.byKey.isEmpty()) {
      return SchedulerRules.ALL_EQUAL;
    }
    long[] scores = new long[candidates.length];
    draw.byKey.forEach(
        (key, sums) -> {
          NodeTable.Domains domains = nodes.domains(key);
          for (int i = 0; i < candidates.length; i++) {
            int domain = domains.of(candidates[i]);
            scores[i] += domain == NodeTable.NO_DOMAIN ? 0 : sums[domain];
          }
        });
    long least = NumberUtils.min(scores);
    double range = (double) Math.max(1, NumberUtils.max(scores) - least);
    Arrays.setAll(
        scores, i -> (long) (SchedulerRules.TOP * ((double) (scores[i] - least) / range)));
    return scores;
  }
}
