package org.clustergym.internal.scenario.gpu;

import org.clustergym.env.Greedy;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;

/**
 * The baselines of Weng et al. (USENIX ATC 2023). Scores are whole numbers from 0 to 100, and the
 * ties that this makes are part of each policy.
 */
final class GpuScores {
  static final int CPU = 0;
  static final int GPU = 2;
  static final int WHOLE = 1000;

  private GpuScores() {}

  static double dotProduct(Observation seen, int node) {
    return Math.floor(
        100
            * (1
                - (share(seen, CPU, seen.free(node, CPU)) * share(seen, CPU, seen.request(CPU))
                        + share(seen, GPU, seen.free(node, GPU))
                            * share(seen, GPU, seen.request(GPU)))
                    / 2));
  }

  static double bestFit(Observation seen, int node) {
    return Math.floor(
        100
            * (1
                - (0.5 * share(seen, CPU, seen.free(node, CPU) - seen.request(CPU))
                    + 0.5 * share(seen, GPU, seen.free(node, GPU) - seen.request(GPU)))));
  }

  /** Keeps pods of one size together. */
  static Greedy.RowScore clustering(Spec spec) {
    Spec.Field sizes = spec.field("machines", "sizes_running");
    return (seen, node) -> clustering(seen, node, (int) sizes.of(seen, node));
  }

  private static double clustering(Observation seen, int node, int running) {
    if (seen.request(GPU) == 0) {
      return 0;
    }
    int own = 1 << (seen.request(GPU) / WHOLE);

    int base = running == own ? 75 : (running & own) != 0 ? 50 : running == 0 ? 25 : 0;
    return (double)
        (base + Math.floorDiv(25 * (seen.unit(GPU) - seen.free(node, GPU)), seen.unit(GPU)));
  }

  /** Prefers a used device, then a used node, then a small node. */
  static double packing(Observation seen, int node) {
    long request = seen.request(GPU);
    if (request == 0) {
      return 0;
    }
    if (seen.free(node, GPU) == seen.capacity(node, GPU)) {
      return (double) (33 - seen.capacity(node, GPU) / WHOLE);
    }
    int tightest = WHOLE;
    for (int device = 0; device < seen.spec().devices(); device++) {
      tightest =
          seen.deviceFree(node, device) >= request
              ? Math.min(tightest, seen.deviceFree(node, device))
              : tightest;
    }
    return (double) (tightest == WHOLE ? 50 - Math.max(1, request / WHOLE) : 100 - tightest / 100);
  }

  static boolean offersShare(Observation seen) {
    return seen.request(GPU) > 0 && seen.request(GPU) < WHOLE;
  }

  private static double share(Observation seen, int resource, long amount) {
    return (double) amount / (double) seen.unit(resource);
  }
}
