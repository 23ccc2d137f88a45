package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import org.clustergym.internal.trace.Table;

/**
 * A job of a batch system, perhaps on several nodes.
 *
 * @param id what no other job of the log may have
 * @param name what its tasks share
 * @param nodes 0 if the log does not say
 * @param totals over all its nodes, by resource. There are always CPUs, and memory is in bytes
 */
record BatchJob(
    String id,
    String name,
    long line,
    long arrivalMicros,
    long durationMicros,
    int nodes,
    Map<String, BigDecimal> totals,
    Facts facts,
    Extras extras) {
  /** What the log says besides. A number that it lacks is blank, and a name empty. */
  record Facts(
      String id,
      long estimateMicros,
      String user,
      String partition,
      long waitMicros,
      long processors) {}

  enum State {
    ENDED,
    PREEMPTED,
    RUNNING,
    PENDING
  }

  /**
   * What only a Slurm log says.
   *
   * @param reason why it last waited, in Slurm's word
   * @param anyGpuModel whether the log shows that it asked for no model of GPU
   * @param arrayLimit how many tasks of its array may run at once, or blank
   * @param heldMicros the time from its submission to its arrival
   * @param nodeList where it was running at the export, or empty
   * @param askedNodes the fewest that it would have taken; 0 if the log does not say
   */
  record Extras(
      State state,
      String cluster,
      String account,
      String qos,
      String reservation,
      String reason,
      boolean anyGpuModel,
      long arrayLimit,
      long heldMicros,
      int askedNodes,
      String nodeList) {
    static final Extras NONE =
        new Extras(State.ENDED, "", "", "", "", "", false, Table.BLANK, 0, 0, "");
  }

  /** The duration of a job whose run time the log does not give. */
  static final long UNRUN = -1;

  static final String CPU = "cpu";
  static final String GPU = "gpu";
  static final String MEMORY = "memory";

  /** Whether a resource is one model of GPU, such as gpu:a100. Those count under gpu too. */
  static boolean isGpuModel(String resource) {
    return resource.startsWith(GPU + ":");
  }

  BatchJob withoutGpuModels() {
    Map<String, BigDecimal> others = new HashMap<>(totals);
    others.keySet().removeIf(BatchJob::isGpuModel);
    return new BatchJob(
        id, name, line, arrivalMicros, durationMicros, nodes, others, facts, extras);
  }

  BigDecimal total(String resource) {
    return totals.getOrDefault(resource, BigDecimal.ZERO);
  }
}
