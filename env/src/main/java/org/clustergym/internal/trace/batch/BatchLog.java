package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.clustergym.internal.io.Quantities;

/** One file of a batch system's jobs, as {@link BatchFormat} reads it. */
interface BatchLog {
  /**
   * Gives each job, the reason for each other line, and each rule that kept a job. The first scan
   * is a survey: only from the second on are the durations of unfinished jobs final.
   */
  void scan(Consumer<BatchJob> jobs, Consumer<String> skipped, Consumer<String> irregular);

  /** What to do about an id that comes twice. */
  String ifRepeated();

  /** The processors of each node, if the log itself says. */
  default List<Integer> declaredNodes() {
    return List.of();
  }

  /** The Unix time from which its clock counts; 0 if that is 1970, or not known. */
  default long epochSeconds() {
    return 0;
  }

  /** Whether a job that used a GPU would look like one that did not. Known after a scan. */
  default boolean hidesGpus() {
    return false;
  }

  /** What the jobs show of their Slurm site, if they are from one. Known after a scan. */
  default Optional<JobSurvey> survey() {
    return Optional.empty();
  }

  /** The bytes meant by a machine's memory in a machines.csv beside this log. */
  default BigDecimal machineMemory(String text) {
    return Quantities.amount(text);
  }
}
