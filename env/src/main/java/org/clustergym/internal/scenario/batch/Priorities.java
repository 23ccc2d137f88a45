package org.clustergym.internal.scenario.batch;

import java.util.List;
import java.util.Map;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.batch.SlurmKey;
import org.clustergym.internal.trace.batch.SlurmValues;
import org.clustergym.scenario.StateCopy;

/**
 * The weights of Slurm's multifactor priority. Under priority/basic all are 0. A setting that has
 * no effect has a fixed value, so two of these are equal if they give the same priorities.
 *
 * @param bySubmission whether it is priority/basic
 * @param periodMicros how often Slurm works out ages and fair shares; 0 if neither counts
 * @param nodes the cluster's, as are {@code processors}
 * @param cpus the cluster's amount of the resource {@code cpu}
 */
record Priorities(
    boolean bySubmission,
    long ageWeight,
    long maxAgeMicros,
    long sizeWeight,
    boolean favoursSmall,
    boolean sizeByTime,
    long fairShareWeight,
    long halfLifeMicros,
    boolean fairTree,
    long dampening,
    long periodMicros,
    int nodes,
    int cpu,
    double cpus)
    implements StateCopy.Fixed {
  static Priorities of(Map<String, String> config, NodeShapes cluster) {
    List<String> flags = SlurmValues.words(SlurmKey.PRIORITY_FLAGS.in(config));
    long age = weight(SlurmKey.WEIGHT_AGE, config);
    long size = weight(SlurmKey.WEIGHT_SIZE, config);
    long share = weight(SlurmKey.WEIGHT_FAIR_SHARE, config);
    boolean classic = share > 0 && flags.contains("NO_FAIR_TREE");
    return new Priorities(
        !isMultifactor(config),
        age,
        age == 0 ? 1 : Math.max(1, micros(SlurmKey.MAX_AGE, config)),
        size,
        size > 0 && SlurmKey.FAVOR_SMALL.in(config).equals("YES"),
        size > 0 && flags.contains("SMALL_RELATIVE_TO_TIME"),
        share,
        share == 0 ? 0 : micros(SlurmKey.HALF_LIFE, config),
        !classic,
        classic ? SlurmKey.DAMPENING.count(config) : 1,
        age + share == 0
            ? 0
            : Math.max(Table.MICROS_PER_SECOND, micros(SlurmKey.CALC_PERIOD, config)),
        cluster.capacity.length,
        cluster.cpu,
        cluster.total(cluster.nodesOf(""), cluster.cpu));
  }

  static boolean isMultifactor(Map<String, String> config) {
    return SlurmKey.PRIORITY_TYPE.in(config).equals("priority/multifactor");
  }

  static long weight(SlurmKey key, Map<String, String> config) {
    return isMultifactor(config) ? key.count(config) : 0;
  }

  private static long micros(SlurmKey key, Map<String, String> config) {
    return SlurmValues.micros(key.in(config));
  }

  /** What stays the same while a job waits. */
  double fixedPart(Standing standing, Shape shape, long limitMicros) {
    double ofNodes = (double) shape.nodes() / nodes;
    double ofCpus = (double) shape.total()[cpu] / cpus;
    double minutes = Math.max(1, Table.seconds(limitMicros) / 60);
    double size = sizeByTime ? Math.max(ofNodes, ofCpus) / minutes : (ofNodes + ofCpus) / 2;
    return standing.priority()
        + standing.priorityOf(shape)
        + (double) sizeWeight * (favoursSmall ? 1 - size : size);
  }

  /** Slurm's priority, a whole number of at least 1. */
  double of(double fixedPart, long ageMicros, double fairShare) {
    double age = Math.min(1, (double) Math.max(0, ageMicros) / (double) maxAgeMicros);
    return Math.max(
        1, Math.floor(fixedPart + (double) ageWeight * age + (double) fairShareWeight * fairShare));
  }
}
