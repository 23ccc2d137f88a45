package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.batch.SlurmKey;
import org.clustergym.internal.trace.batch.SlurmSite;
import org.clustergym.internal.trace.batch.SlurmValues;

/**
 * Finds the limits that bind a submitter. Of each kind of limit, the first that is set holds: that
 * of the partition's QOS, of the job's QOS, of the user's association, and of each account above.
 * The group limits of the associations all hold, unless a QOS has one of that kind.
 */
final class LimitHierarchy {
  record Bounds(List<Standing.Limit> limits, List<Standing.Cap> caps, long longestMicros) {
    boolean countBilling() {
      return limits.stream().anyMatch(limit -> limit.resource() == Standing.BILLING)
          || caps.stream().anyMatch(cap -> cap.resource() == Standing.BILLING);
    }
  }

  private final SlurmSite site;
  private final boolean enforced;
  private final Resources resources;
  private final Map<List<Object>, Integer> counters = new HashMap<>();

  LimitHierarchy(SlurmSite site, Resources resources) {
    this.site = site;
    enforced = site.enforcesLimits();
    this.resources = resources;
  }

  int counters() {
    return counters.size();
  }

  /** {@code chain} is the submitter's association and the accounts above it. */
  Bounds of(Submitter job, String jobQos, Map<String, String> partition, List<Integer> chain) {
    List<Standing.Limit> limits = new ArrayList<>();
    List<Map<String, String>> levels = new ArrayList<>();
    if (enforced) {
      List<String> qos = qosInOrder(jobQos, SlurmKey.PARTITION_QOS.in(partition));
      qos.forEach(name -> levels.add(qos(name)));
      chain.forEach(each -> levels.add(association(each)));
      String account = site.associations().get(chain.get(0)).account();
      Set<Integer> byGroup = ofQos(qos, SlurmKey.GROUP_JOBS, SlurmKey.GROUP_TRES, "", limits);
      Set<Integer> byUser = ofQos(qos, SlurmKey.USER_JOBS, SlurmKey.USER_TRES, job.user(), limits);
      Set<Integer> byAccount =
          ofQos(qos, SlurmKey.ACCOUNT_JOBS, SlurmKey.ACCOUNT_TRES, account, limits);
      for (int each : chain) {
        amounts(association(each), SlurmKey.GROUP_JOBS, SlurmKey.GROUP_TRES)
            .forEach(
                (resource, most) ->
                    limits.add(limit(List.of(each), resource, most, !byGroup.contains(resource))));
      }
      boolean overridden = byUser.contains(Standing.JOBS) || byAccount.contains(Standing.JOBS);
      valuesOf(SlurmKey.JOBS, levels)
          .limit(1)
          .map(Long::parseLong)
          .forEach(
              most ->
                  limits.add(
                      limit(
                          List.of(chain.get(0), SlurmKey.JOBS), Standing.JOBS, most, !overridden)));
    }
    if (job.array() != Table.BLANK) {
      limits.add(limit(List.of("array", job.array()), Standing.JOBS, job.arrayLimit(), true));
    }
    return new Bounds(limits, caps(levels, partition), longestMicros(levels, partition));
  }

  private Map<String, String> qos(String name) {
    return site.qos().getOrDefault(name, Map.of());
  }

  private Map<String, String> association(int number) {
    return site.associations().get(number).values();
  }

  private List<String> qosInOrder(String ofJob, String ofPartition) {
    List<String> order = new ArrayList<>(Stream.of(ofPartition, ofJob).distinct().toList());
    order.remove("");
    if (SlurmValues.words(SlurmKey.QOS_FLAGS.in(qos(ofJob))).contains("OVERPARTQOS")) {
      Collections.reverse(order);
    }
    return order;
  }

  /** Adds one kind of limit, which is counted for each {@code owner}. Returns what it bounds. */
  private Set<Integer> ofQos(
      List<String> qos, SlurmKey jobs, SlurmKey tres, String owner, List<Standing.Limit> into) {
    Set<Integer> bounded = new HashSet<>();
    for (String name : qos) {
      amounts(qos(name), jobs, tres)
          .forEach(
              (resource, most) ->
                  into.add(
                      limit(List.of(name, tres, owner), resource, most, bounded.add(resource))));
    }
    return bounded;
  }

  private Map<Integer, Long> amounts(Map<String, String> values, SlurmKey jobs, SlurmKey tres) {
    Map<Integer, Long> amounts = new TreeMap<>(resources.amounts(tres.in(values)));
    if (!jobs.in(values).isEmpty()) {
      amounts.put(Standing.JOBS, jobs.count(values));
    }
    return amounts;
  }

  private Standing.Limit limit(List<Object> owner, int resource, long most, boolean binds) {
    int counter = counters.computeIfAbsent(List.of(owner, resource), unused -> counters.size());
    return new Standing.Limit(counter, resource, binds ? most : Standing.UNLIMITED);
  }

  private static Stream<String> valuesOf(SlurmKey key, List<Map<String, String>> levels) {
    return levels.stream().map(key::in).filter(value -> !value.isEmpty());
  }

  private List<Standing.Cap> caps(List<Map<String, String>> levels, Map<String, String> partition) {
    List<Standing.Cap> caps = new ArrayList<>();
    for (SlurmKey key : List.of(SlurmKey.JOB_TRES, SlurmKey.NODE_TRES)) {
      boolean perNode = key == SlurmKey.NODE_TRES;
      Map<Integer, Long> first = new TreeMap<>();
      valuesOf(key, levels).forEach(list -> resources.amounts(list).forEach(first::putIfAbsent));
      first.keySet().removeIf(resource -> perNode && resource < 0);
      first.forEach((resource, most) -> caps.add(new Standing.Cap(resource, perNode, most)));
    }
    valuesOf(SlurmKey.MAX_NODES, List.of(partition))
        .forEach(most -> caps.add(new Standing.Cap(Standing.NODES, false, Long.parseLong(most))));
    return caps;
  }

  private static long longestMicros(
      List<Map<String, String>> levels, Map<String, String> partition) {
    return Stream.concat(
            valuesOf(SlurmKey.JOB_TIME, levels).limit(1),
            valuesOf(SlurmKey.MAX_TIME, List.of(partition)))
        .mapToLong(SlurmValues::micros)
        .min()
        .orElse(Standing.UNLIMITED);
  }
}
