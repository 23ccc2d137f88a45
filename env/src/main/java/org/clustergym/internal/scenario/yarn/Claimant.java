package org.clustergym.internal.scenario.yarn;

import java.util.Arrays;
import org.clustergym.internal.trace.hadoop.Calculator;
import org.clustergym.internal.trace.hadoop.QueueSpec;

/** A queue or an application, as its parent queue ranks it. */
abstract class Claimant {
  /** Above any share per weight. */
  private static final double NO_WEIGHT = 1e6;

  final long[] used;

  /** The lowest goes first, and then the lowest {@link #order}. */
  final double[] rank;

  final int order;

  /** Whether its parent has yet to give it its new place. */
  boolean touched;

  /** Its place among its parent's children that ask; -1 if it has none. */
  int place = -1;

  /** False for an application that must wait for another's master to start. */
  boolean eligible = true;

  /** The containers that wait, and their memory. */
  int asked;

  long askedMemory;

  /** The last round in which it had nothing more to start. */
  long passedRound = -1;

  Claimant(int resources, int order) {
    this.order = order;
    used = new long[resources];
    rank = new double[resources + 2];
  }

  abstract double weight();

  abstract long minimum(int resource);

  /** Ranks it as Hadoop's policy of that name does. */
  void rank(QueueSpec.Ordering ordering, Calculator calculator, long[] cluster) {
    Arrays.fill(rank, 0);
    switch (ordering) {
      case FIFO -> {}
      case FAIR -> {
        Calculator.MEMORY.shares(used, cluster, rank);
        double perWeight = weight() > 0 ? rank[0] / weight() : NO_WEIGHT + rank[0];
        perWeight(0, Math.min(minimum(0), used[0] + askedMemory));
        // This policy alone breaks a tie between two that are below their minimum.
        rank[2] = perWeight;
      }
      case DRF -> {
        Calculator.DOMINANT.shares(used, cluster, rank);
        int dominant = 0;
        while (rank[0] > 0 && (double) used[dominant] / (double) cluster[dominant] != rank[0]) {
          dominant++;
        }
        perWeight(dominant, minimum(dominant));
      }
      case CAPACITY -> {
        calculator.shares(used, cluster, rank);
        Arrays.fill(rank, 1, rank.length, 0);
        perWeight(0, 0);
        rank[2] = -weight();
      }
    }
  }

  /** Turns shares into a rank: first those below their minimum, and last those of no weight. */
  private void perWeight(int resource, long minimum) {
    for (int i = used.length; i > 0; i--) {
      rank[i] = weight() > 0 ? rank[i - 1] / weight() : rank[i - 1];
    }
    rank[0] = weight() > 0 ? 1 : 2;
    if (used[resource] < minimum) {
      Arrays.fill(rank, 0);
      rank[1] = (double) used[resource] / (double) minimum;
    }
  }

  boolean precedes(Claimant other) {
    for (int i = 0; i < rank.length; i++) {
      if (rank[i] != other.rank[i]) {
        return rank[i] < other.rank[i];
      }
    }
    return order < other.order;
  }
}
