package org.clustergym.internal.scenario.batch;

import java.util.stream.Stream;
import org.clustergym.scenario.StateCopy;

/**
 * What a job takes of the nodes.
 *
 * @param runs its nodes, in groups that each give the same share. The hardest to place is first
 * @param nodes how many it takes, or with {@code tasks} the fewest that it asked for
 * @param total over all its nodes, by resource
 * @param lane the number of the set of nodes that it may use: its partition, or its reservation
 * @param tasks 0, unless its CPUs may be on any nodes. Then how many it has, and its one run is the
 *     share of one CPU on one node
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, nor is a run.
record Shape(Run[] runs, int nodes, long[] total, int lane, long tasks) implements StateCopy.Fixed {
  /** So many nodes that each give this share. Equal shares have one number. */
  record Run(int shareNumber, long[] share, int nodes) implements StateCopy.Fixed {}

  /** The most that it takes of a resource on one node. */
  long largest(int resource) {
    return Stream.of(runs).mapToLong(run -> run.share[resource]).max().orElseThrow();
  }
}
