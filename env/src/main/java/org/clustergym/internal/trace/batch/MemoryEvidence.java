package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.clustergym.internal.trace.Table;

/** Tells from a log alone whether Slurm counted memory when it placed jobs. */
final class MemoryEvidence {
  /** Enough jobs to show it, and few enough to hold. */
  private static final int MAX_JOBS = 100_000;

  /** Slurm's RealMemory for a node whose memory was never configured. */
  private static final BigDecimal UNSET = BigDecimal.valueOf(1 << 20);

  /** By partition and moment, the change in the CPUs and the memory that jobs held. */
  private final Map<String, SortedMap<Long, double[]>> changes = new HashMap<>();

  private int jobs;
  private boolean anyMemory;

  void add(BatchJob job) {
    anyMemory |= job.total(BatchJob.MEMORY).signum() > 0;
    if (job.facts().waitMicros() != Table.BLANK && jobs++ < MAX_JOBS) {
      long start = job.arrivalMicros() + job.facts().waitMicros();
      change(job, start, 1);
      change(job, start + job.durationMicros(), -1);
    }
  }

  private void change(BatchJob job, long micros, int sign) {
    double[] held =
        changes
            .computeIfAbsent(job.facts().partition(), unused -> new TreeMap<>())
            .computeIfAbsent(micros, unused -> new double[2]);
    held[0] += sign * job.total(BatchJob.CPU).doubleValue();
    held[1] += sign * job.total(BatchJob.MEMORY).doubleValue();
  }

  /** True if no node's memory is configured, or if a partition ran more at once than it has. */
  boolean showsUnscheduled(List<SlurmNode> nodes) {
    return (anyMemory
            && nodes.stream().allMatch(node -> node.amount(BatchJob.MEMORY).compareTo(UNSET) <= 0))
        || changes.entrySet().stream()
            .anyMatch(each -> overfills(each.getKey(), each.getValue(), nodes));
  }

  /** If the CPUs are overfilled too, it is the list of nodes that is wrong. */
  private static boolean overfills(
      String partition, SortedMap<Long, double[]> changes, List<SlurmNode> nodes) {
    double cpus = 0;
    double memory = 0;
    for (SlurmNode node : nodes) {
      if (partition.isEmpty() || node.partitions.isEmpty() || node.partitions.contains(partition)) {
        cpus += node.amount(BatchJob.CPU).doubleValue();
        memory += node.amount(BatchJob.MEMORY).doubleValue();
      }
    }
    boolean overfilled = false;
    for (double[] change : changes.values()) {
      cpus -= change[0];
      memory -= change[1];
      if (cpus < 0) {
        return false;
      }
      overfilled |= memory < -UNSET.doubleValue() / 2;
    }
    return overfilled;
  }
}
