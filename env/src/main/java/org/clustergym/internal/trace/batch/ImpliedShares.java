package org.clustergym.internal.trace.batch;

import org.clustergym.internal.trace.TaskDetail;

/** What a job takes of each of its nodes, from what a store keeps of most jobs. */
public final class ImpliedShares {
  private ImpliedShares() {}

  /**
   * The first node has the largest share, and the others divide the remaining CPUs evenly. Equal
   * shares are one array.
   *
   * @param byCpu as {@link TaskDetail#BY_CPU}
   * @param cpu the position of that resource
   */
  public static long[][] of(
      long[] largest, int nodes, long processors, long byCpu, int cpu, long oneCpu) {
    long[][] shares = new long[nodes][];
    shares[0] = largest;
    long left = processors - largest[cpu] / oneCpu;
    for (int node = 1; node < nodes; node++) {
      long cpus = -Math.floorDiv(-left, nodes - node);
      left -= cpus;
      shares[node] = shares[node - 1];
      if (shares[node][cpu] != cpus * oneCpu) {
        shares[node] = largest.clone();
        for (int resource = 0; resource < largest.length; resource++) {
          if ((byCpu >> resource & 1) != 0) {
            shares[node][resource] = largest[resource] / Math.max(1, largest[cpu] / oneCpu) * cpus;
          }
        }
        shares[node][cpu] = cpus * oneCpu;
      }
    }
    return shares;
  }
}
