package org.clustergym.internal.trace;

import java.util.Collections;
import java.util.List;
import java.util.SortedMap;

/**
 * What a log says of its machines besides their amounts. Each list has an entry for each machine,
 * or is empty. A figure that is not given is negative.
 *
 * @param groups by partition, or by set of constraints, the machines that its tasks may use
 */
public record MachineDetails(
    List<String> names,
    List<Double> idleWatts,
    List<Double> peakWatts,
    SortedMap<String, List<Integer>> groups) {
  public static final MachineDetails NONE =
      new MachineDetails(List.of(), List.of(), List.of(), Collections.emptySortedMap());

  /** Whether placing tasks depends on any of it. */
  public boolean hasRules() {
    return !idleWatts.isEmpty() || !groups.isEmpty();
  }
}
