package org.clustergym.internal.placement.heuristic;

import java.util.List;
import org.clustergym.env.Greedy;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Heuristic.Knob;
import org.clustergym.env.Lookahead;
import org.clustergym.env.Rollout;

/** The heuristics of every scenario that places tasks. Its file has the values tuned for it. */
public final class PackingHeuristics {
  private static final Knob COSINE_LAMBDA = Knob.weight("tuned_cosine_lambda");

  public static final List<Heuristic> ALL =
      Lookahead.after(
          List.of(
              new Heuristic(
                  "first-fit", "the lowest index", (spec, knobs) -> seen -> seen.nextLegal(0)),
              greedy("best-fit", "the least room left", PackingScores::bestFit),
              greedy("least-allocated", "the most room left", PackingScores::leastAllocated),
              greedy("balanced", "the most even use of resources", PackingScores::balanced),
              greedy("dot-product", "the greatest request times free", PackingScores::dotProduct),
              new Heuristic(
                  "cosine",
                  "free capacity most like the request in shape",
                  (spec, knobs) -> cosine(0)),
              new Heuristic(
                  "spread-cosine", "cosine + 0.3 x free capacity", (spec, knobs) -> cosine(0.3)),
              new Heuristic(
                  "tuned-cosine",
                  "cosine + lambda x free capacity, lambda chosen on validation",
                  (spec, knobs) -> cosine(knobs[0]),
                  COSINE_LAMBDA),
              new Heuristic(
                  "borg-hybrid",
                  "the least preemption and stranded resources, tuned on validation",
                  (spec, knobs) -> new Greedy(new BorgHybrid(spec, knobs[0], knobs[1])),
                  Knob.weight("hybrid_lambda"),
                  Knob.scale("hybrid_preemption_weight")),
              new Heuristic(
                      "kube-default",
                      "Kubernetes' default: least allocated plus balanced allocation",
                      (spec, knobs) -> new Greedy(KubeScores.of(spec, false)))
                  .only(KubeScores::suits),
              new Heuristic(
                      "kube-most-allocated",
                      "Kubernetes with MostAllocated, and balanced allocation",
                      (spec, knobs) -> new Greedy(KubeScores.of(spec, true)))
                  .only(KubeScores::suits),
              greedy(
                  "power-aware",
                  "the least added power (Beloglazov and Buyya)",
                  (seen, machine) -> -seen.addedWatts(machine)),
              new Heuristic(
                  "consolidate",
                  "a machine that is on, large, and a tight and even fit, tuned on validation",
                  (spec, knobs) -> new Greedy(new Consolidation(spec, knobs[0], knobs[1])),
                  Knob.weight("consolidate_tightness"),
                  Knob.scale("consolidate_size"))),
          "tuned-cosine");

  /** For the scenarios that have sampled futures. */
  public static final List<Heuristic> WITH_ROLLOUT = Rollout.after(ALL, "borg-hybrid");

  private PackingHeuristics() {}

  /** With a scenario's own, which take the place of any of the same name. */
  public static List<Heuristic> with(Heuristic... own) {
    return Heuristic.merged(ALL, List.of(own));
  }

  public static Heuristic greedy(String name, String description, Greedy.RowScore score) {
    return new Heuristic(name, description, (spec, knobs) -> new Greedy(score));
  }

  private static Greedy cosine(double lambda) {
    return new Greedy((seen, machine) -> PackingScores.cosine(seen, machine, lambda));
  }
}
