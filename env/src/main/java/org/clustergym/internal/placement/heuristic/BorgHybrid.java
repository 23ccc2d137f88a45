package org.clustergym.internal.placement.heuristic;

import org.clustergym.env.Greedy;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.jspecify.annotations.Nullable;

/**
 * A score after the Borg paper's description (Verma et al., EuroSys 2015, section 3.2), whose
 * formula is unpublished: preempt little and low, and strand few resources.
 */
final class BorgHybrid implements Greedy.RowScore {
  private final double preemptionWeight;
  private final double lambda;

  /** What a placement would evict; null in a scenario without preemption. */
  private final @Nullable Evictions evictions;

  private record Evictions(Spec.Field amounts, Spec.Field weight, Spec.Field lostWork) {}

  BorgHybrid(Spec spec, double lambda, double preemptionWeight) {
    this.lambda = lambda;
    this.preemptionWeight = preemptionWeight;
    evictions =
        spec.part("machines").columnNames().contains("lost_work")
            ? new Evictions(
                spec.amounts("machines", "evicted"),
                spec.field("machines", "evicted_weight"),
                spec.field("machines", "lost_work"))
            : null;
  }

  @Override
  public double of(Observation seen, int machine) {
    double preemption =
        evictions == null
            ? 0
            : 0.1 * evictions.weight.of(seen, machine) + evictions.lostWork.of(seen, machine);
    double leastBefore = Double.POSITIVE_INFINITY;
    double leastAfter = Double.POSITIVE_INFINITY;
    double sumBefore = 0;
    double sumAfter = 0;
    int resources = seen.spec().resources().size();
    for (int resource = 0; resource < resources; resource++) {
      double unit = (double) seen.unit(resource);
      double before = (double) Math.max(0, seen.free(machine, resource)) / unit;
      double evicted = evictions == null ? 0 : evictions.amounts.of(seen, machine, resource);
      double after =
          Math.max(
              0,
              evicted == 0
                  ? before - (double) seen.request(resource) / unit
                  : evicted
                      + (double) (seen.free(machine, resource) - seen.request(resource)) / unit);
      leastBefore = Math.min(leastBefore, before);
      leastAfter = Math.min(leastAfter, after);
      sumBefore += before;
      sumAfter += after;
    }
    double newlyStranded =
        (sumAfter - resources * leastAfter) - (sumBefore - resources * leastBefore);
    return -preemptionWeight * preemption - newlyStranded + lambda * sumAfter;
  }
}
