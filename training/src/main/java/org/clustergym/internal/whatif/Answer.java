package org.clustergym.internal.whatif;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.io.Format;
import org.jspecify.annotations.Nullable;

/**
 * What {@code whatif} found. An answer of version 1 has no headline, setup, usage or groups of its
 * cases.
 *
 * @param headline the answer in a few sentences
 * @param recorded null if the log gives no start times
 * @param trusted whether the unchanged replay is near enough to the record for the cases to be
 *     believed
 * @param unmodelled what may have made jobs wait, and the replay lacks
 * @param cases the unchanged replay first
 * @param pending the jobs that were still waiting when the log was exported
 */
public record Answer(
    String scenario,
    String trace,
    String headline,
    @JsonSetter(nulls = Nulls.SET) @Nullable Group recorded,
    boolean trusted,
    String verdict,
    List<String> unmodelled,
    @JsonSetter(nulls = Nulls.SET) @Nullable Setup setup,
    List<Group> groups,
    List<Case> cases,
    @JsonSetter(nulls = Nulls.SET) @Nullable Recommendation recommendation,
    List<Pending> pending) {
  public static final Format<Answer> FORMAT =
      Format.of("clustergym-whatif", Answer.class).next(Answer::fromVersion1);

  private static void fromVersion1(ObjectNode json) {
    json.put("headline", "").putNull("setup").putNull("recommendation");
    json.putArray("unmodelled");
    json.putArray("pending");
    if (json.get("recorded") instanceof ObjectNode recorded) {
      recorded.put("off", !json.path("trusted").asBoolean());
    }
    json.path("groups").forEach(group -> group.withObject("").put("off", false));
    int leftOutAnyway = json.at("/cases/0/left_out").asInt();
    for (JsonNode each : json.path("cases")) {
      each.withObject("")
          .put("change", "")
          .put("unstarted", 0)
          .put("lost", Math.max(0, each.path("left_out").asInt() - leftOutAnyway))
          .putNull("usage")
          .putNull("fewest")
          .putArray("groups");
    }
  }

  /**
   * What the cases have in common.
   *
   * @param cluster a line for each size of machine
   * @param settings the unchanged replay's: the scheduler's own, then the scenario's that were set
   * @param firstSubmitS in Unix time; null if the log has no dates
   * @param replays of each case, of which all but the first have arrivals up to {@code jitterS}
   *     late
   */
  public record Setup(
      String command,
      List<String> cluster,
      Map<String, String> settings,
      @JsonSetter(nulls = Nulls.SET) @Nullable Double firstSubmitS,
      double spanS,
      int replays,
      double jitterS) {}

  /**
   * Some of the jobs whose start the log gives: their recorded wait, and the unchanged replay's.
   *
   * @param off whether the two are too far apart
   */
  public record Group(
      String by, String name, int jobs, double meanWaitS, double replayedMeanWaitS, boolean off) {}

  /**
   * The log under one question.
   *
   * @param changes a sentence for each change to the cluster, its settings or the load
   * @param jobs those that started
   * @param leftOut the jobs that this cluster could never run
   * @param unstarted the jobs that were still waiting when the replay ended
   * @param lost how many more jobs than in the unchanged replay are left out or never start
   * @param difference in mean wait from the unchanged replay, over the jobs that both have
   * @param fewest null unless the search for the fewest nodes made this case
   */
  public record Case(
      String name,
      String policy,
      String backfill,
      double capacity,
      String nodes,
      String change,
      double load,
      List<String> changes,
      int jobs,
      int leftOut,
      int unstarted,
      int lost,
      double score,
      double meanWaitS,
      double p99WaitS,
      double maxWaitS,
      double sizeWeightedWaitS,
      Estimate difference,
      List<CaseGroup> groups,
      @JsonSetter(nulls = Nulls.SET) @Nullable Usage usage,
      @JsonSetter(nulls = Nulls.SET) @Nullable Fewest fewest) {}

  /**
   * Some of a case's jobs.
   *
   * @param difference in mean wait from the same jobs in the unchanged replay
   * @param loses whether the group has lost jobs, or clearly waits longer
   */
  public record CaseGroup(
      String by,
      String name,
      int jobs,
      int lost,
      double meanWaitS,
      Estimate difference,
      boolean loses) {}

  /**
   * What a case's cluster offers over the log's span, and what the jobs take of it.
   *
   * @param pooled whether processors are counted in place of nodes
   * @param nodes on average over the span, as in each of {@code pools}
   */
  public record Usage(
      boolean pooled, double nodes, double nodeHours, List<Pool> pools, List<Use> resources) {}

  public record Pool(String name, double nodes, double nodeHours) {}

  /** {@code idle} is the amount that no job holds, on average. */
  public record Use(String name, double utilisation, double idle) {}

  /**
   * The fewest nodes with which a percentile of the waits is within a limit.
   *
   * @param nodes by pool
   * @param misses the jobs that are late or never start even with more nodes; 0 if the limit is met
   */
  public record Fewest(double limitS, double percentile, Map<String, Integer> nodes, int misses) {}

  /**
   * The best priority weights that a search of the log's earlier jobs found.
   *
   * @param lines for the scheduler's configuration; none if no weights beat the present ones
   * @param confirmed whether they also meet the goal and the limits on the later jobs
   */
  public record Recommendation(
      String goal, List<String> lines, boolean confirmed, int tried, List<Check> checks) {}

  /** A measure of the "earlier" or "later" part of the log, under each set of weights. */
  public record Check(String part, String measure, double present, double recommended) {}

  /**
   * A job that was still waiting at the export.
   *
   * @param startInS from the export; null if the replay finds it no room
   */
  public record Pending(
      String id,
      String partition,
      String user,
      double submitS,
      @JsonSetter(nulls = Nulls.SET) @Nullable Estimate startInS,
      @JsonSetter(nulls = Nulls.SET) @Nullable String expectedStart) {}
}
