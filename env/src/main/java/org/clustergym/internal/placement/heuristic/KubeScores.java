package org.clustergym.internal.placement.heuristic;

import java.util.List;
import org.clustergym.env.Greedy;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.ScoreTerms;

/**
 * The scores by which kube-scheduler 1.34 ranks nodes: NodeResourcesFit plus
 * NodeResourcesBalancedAllocation, each a whole number up to 100 with a weight of 1. Both see only
 * CPU and memory. Where the scenario knows the pod's preferences, what a node loses on them is
 * taken off.
 */
record KubeScores(int cpu, int memory, boolean mostAllocated) implements Greedy.RowScore {
  private static final long MOST = 100;

  static KubeScores of(Spec spec, boolean mostAllocated) {
    return new KubeScores(
        spec.resources().indexOf("cpu"), spec.resources().indexOf("memory"), mostAllocated);
  }

  static boolean suits(Spec spec) {
    return spec.resources().containsAll(List.of("cpu", "memory"));
  }

  @Override
  public double of(Observation seen, int machine) {
    ScoreTerms terms = seen.machines().scoreTerms();
    long cpus = seen.capacity(machine, cpu) + terms.reserved(machine, cpu);
    long bytes = seen.capacity(machine, memory) + terms.reserved(machine, memory);
    long cpusAsked = cpus - seen.free(machine, cpu) + seen.request(cpu);
    long bytesAsked = bytes - seen.free(machine, memory) + seen.request(memory);
    boolean both = cpus > 0 && bytes > 0;
    long fit =
        (fit(cpusAsked + terms.assumed(machine, cpu), cpus)
                + fit(bytesAsked + terms.assumed(machine, memory), bytes))
            / (both ? 2 : 1);
    double deviation = both ? Math.abs(share(cpusAsked, cpus) - share(bytesAsked, bytes)) / 2 : 0;
    boolean asksNothing = seen.request(cpu) == 0 && seen.request(memory) == 0;
    return (double)
        (fit + (asksNothing ? 0 : (long) ((1 - deviation) * MOST)) - terms.shortfall(machine));
  }

  private long fit(long requested, long allocatable) {
    long used = Math.min(requested, allocatable);
    long counted = mostAllocated ? used : allocatable - used;
    // Only an overcommit of many times can make the product too large.
    return allocatable == 0
        ? 0
        : counted > Long.MAX_VALUE / MOST
            ? counted / (allocatable / MOST)
            : counted * MOST / allocatable;
  }

  private static double share(long requested, long allocatable) {
    return (double) Math.min(requested, allocatable) / (double) allocatable;
  }
}
