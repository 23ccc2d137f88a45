package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.batch.HostList;
import org.clustergym.internal.trace.batch.SiteGaps;
import org.clustergym.internal.util.LongRows;

/** Finds which of a Slurm log's jobs its site would run, and what the others show of the export. */
final class SiteAdmission implements JobsOfLog.Admission {
  private final LogRows log;
  private final NodeShapes nodes;
  private final Map<String, Integer> positions = new HashMap<>();
  private final SiteReplay replay;
  private final Map<String, List<Integer>> partitions;
  private final Set<String> unlistedPartitions = new TreeSet<>();
  private long unlistedJobs;
  private long jobsOverLimits;

  SiteAdmission(LogRows log, NodeShapes nodes, SiteReplay replay, MachineDetails listed) {
    this.log = log;
    this.nodes = nodes;
    this.replay = replay;
    partitions = listed.groups();
    listed.names().forEach(name -> positions.put(name, positions.size()));
  }

  @Override
  public Verdict judge(int row) {
    LongRows rows = log.rows;
    int submitter = (int) rows.get(row, LogRows.SUBMITTER);
    boolean pending = rows.get(row, LogRows.STATE) == LogRows.PENDING;
    if (rows.get(row, LogRows.SHAPE) == LogRows.TOO_LARGE) {
      String partition = log.submitters.get(submitter).partition();
      boolean unlisted =
          !partitions.isEmpty()
              && !partition.isEmpty()
              && partitions.getOrDefault(partition, List.of()).isEmpty();
      if (unlisted) {
        unlistedPartitions.add(partition);
        unlistedJobs++;
      }
      return unlisted || pending ? Verdict.LEFT_OUT : Verdict.TOO_LARGE;
    }
    Shape shape = nodes.shapes.get((int) rows.get(row, LogRows.SHAPE));
    long limit = rows.get(row, LogRows.ESTIMATE);
    boolean forbiddenAlready = replay.ownRules().standings().get(submitter).forbids(shape, limit);
    if (forbiddenAlready && !pending) {
      jobsOverLimits++;
      return Verdict.RUNS;
    }
    if (!replay.site.rules().standings().get(submitter).forbids(shape, limit)) {
      return Verdict.RUNS;
    }
    return pending ? Verdict.LEFT_OUT : Verdict.FORBIDDEN;
  }

  @Override
  public BitSet nodesAtExport(int row) {
    return nodes.listedAt(
        HostList.expand(log.nodeLists.getOrDefault(row, "")).stream()
            .map(positions::get)
            .filter(Objects::nonNull)
            .toList());
  }

  @Override
  public long longestMicros(int row) {
    int submitter = (int) log.rows.get(row, LogRows.SUBMITTER);
    return replay.ownRules().standings().get(submitter).longestMicros();
  }

  /**
   * Once every job has been judged: a sentence for the jobs whose partition has no node, if any.
   */
  List<String> unlisted() {
    return unlistedJobs == 0
        ? List.of()
        : List.of(
            "no listed node is in the partition %s, which leaves out %s"
                .formatted(SiteGaps.few(unlistedPartitions), SiteGaps.jobs(unlistedJobs)));
  }

  /** Once every job has been judged: all that the replay lacks. */
  List<String> gaps() {
    List<String> gaps = new ArrayList<>(replay.settings().gaps());
    for (String fact : unlisted()) {
      gaps.add(
          "In this export %s. If it is hidden, scontrol --all show nodes or sinfo --all would settle it."
              .formatted(fact));
    }
    if (jobsOverLimits > 0) {
      gaps.add(
          "The site's limits would have kept %s from running, so they have changed since. A log that begins after the change would settle it."
              .formatted(SiteGaps.jobs(jobsOverLimits)));
    }
    if (!replay.ownRules().unknownResources().isEmpty()) {
      gaps.add(
          "The site's limits or weights count %s, which the replay does not."
              .formatted(SiteGaps.few(replay.ownRules().unknownResources())));
    }
    return gaps;
  }
}
