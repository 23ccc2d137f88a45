package org.clustergym.internal.evaluation;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Scenario;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.scenario.Ledger;

/**
 * The result file of one policy on one list of episodes. The scores and details are means over
 * them.
 *
 * @param unplaceable the tasks or jobs of an episode that the cluster could never run
 * @param altered a sentence for each way in which the settings changed the trace
 */
// Not read: the details beside the score, and what `evaluate --json` adds, such as "against".
@JsonIgnoreProperties(ignoreUnknown = true)
public record Result(
    String version,
    String command,
    String scenario,
    String policy,
    boolean clairvoyant,
    String weightsSha256,
    List<String> differsFromRun,
    List<String> altered,
    String split,
    BigInteger seed,
    String traceFingerprint,
    ObjectNode config,
    boolean higherIsBetter,
    double score,
    double unplaceable,
    double p50WaitS,
    double p99WaitS,
    double sizeWeightedWaitS,
    double microsecondsPerDecision,
    Map<String, Double> details,
    List<Episode> episodes) {
  public static final Format<Result> FORMAT =
      Format.of("clustergym-result", Result.class).next(Result::toVersion2);

  private static final List<String> OWN_KEYS =
      Stream.concat(
              Stream.of("format", "format_version", "against", "recorded"),
              Stream.of(Result.class.getRecordComponents())
                  .map(field -> new SnakeCaseStrategy().translate(field.getName())))
          .toList();

  private static final String UNPLACEABLE = Ledger.UNPLACEABLE.name();
  private static final String HIDDEN_ROWS = EpisodeResult.HIDDEN_ROWS.name();

  /** Also for the results inside a leaderboard's files. */
  public static void toVersion2(ObjectNode json) {
    json.put("weights_sha256", "")
        .put(UNPLACEABLE, json.path("details").path(UNPLACEABLE).asDouble())
        .putArray("differs_from_run");
    json.putArray("altered");
    Unplaceable.migrate(json.withObjectProperty("config"));
  }

  /** An {@link EpisodeResult}, under its keys in the file. */
  public record Episode(
      double score,
      int tasks,
      int placed,
      long steps,
      long illegalActions,
      double p50WaitS,
      double p99WaitS,
      double sizeWeightedWaitS,
      Map<String, Double> details) {
    public static Episode of(EpisodeResult result) {
      return new Episode(
          result.score(),
          result.tasks(),
          result.placed(),
          result.steps(),
          result.illegalActions(),
          result.p50WaitSeconds(),
          result.p99WaitSeconds(),
          result.sizeWeightedWaitSeconds(),
          result.details());
    }
  }

  /** What a policy did, whichever process ran it. */
  public record Played(
      boolean clairvoyant, double microsecondsPerDecision, List<Episode> episodes) {}

  public Result {
    if (episodes.isEmpty()
        || !episodes.stream()
            .allMatch(episode -> episode != null && Double.isFinite(episode.score()))) {
      throw new IllegalArgumentException("it needs episodes, each with a score");
    }
  }

  public static Result of(
      Episodes list, String policy, String command, Provenance provenance, Played played) {
    List<Episode> episodes = played.episodes();
    Scenario scenario = list.scenario();
    Map<String, Double> details = new LinkedHashMap<>();
    episodes
        .get(0)
        .details()
        .keySet()
        .forEach(
            key ->
                details.put(
                    key, mean(episodes, episode -> episode.details().getOrDefault(key, 0.0))));
    return new Result(
        Disk.productVersion(),
        command,
        scenario.id(),
        policy,
        played.clairvoyant(),
        provenance.weightsSha256(),
        provenance.differsFromRun(),
        scenario.source().alterations(),
        list.split(),
        new BigInteger(Long.toUnsignedString(list.seed())),
        scenario.source().fingerprint(),
        scenario.config().toJson(),
        scenario.score().higherIsBetter(),
        mean(episodes, Episode::score),
        details.getOrDefault(UNPLACEABLE, 0.0),
        mean(episodes, Episode::p50WaitS),
        mean(episodes, Episode::p99WaitS),
        mean(episodes, Episode::sizeWeightedWaitS),
        played.microsecondsPerDecision(),
        details,
        episodes);
  }

  public static double mean(List<Episode> episodes, ToDoubleFunction<Episode> measure) {
    return episodes.stream().mapToDouble(measure).average().orElseThrow();
  }

  /** Why this cannot be compared with a result of the same episodes, if it left out other work. */
  public Optional<String> otherWorkThan(Result other) {
    for (int i = 0; i < Math.min(episodes.size(), other.episodes.size()); i++) {
      Double own = episodes.get(i).details().get(UNPLACEABLE);
      Double others = other.episodes.get(i).details().get(UNPLACEABLE);
      if ((config.path(Unplaceable.DROP).asBoolean()
              || other.config.path(Unplaceable.DROP).asBoolean())
          && own != null
          && others != null
          && !own.equals(others)) {
        return Optional.of(
            "%s left out %.0f tasks or jobs of episode %d, and %s left out %.0f, so their scores are not of the same work"
                .formatted(policy, own, i, other.policy, others));
      }
    }
    return Optional.empty();
  }

  /** Whether a limit on the rows may have hidden any. An earlier release did not count them. */
  public boolean mayHaveHiddenRows() {
    return details.getOrDefault(HIDDEN_ROWS, 1.0) > 0;
  }

  /** Each detail also stands beside the score in the file, unless its name is taken there. */
  @JsonAnyGetter
  Map<String, Double> headlines() {
    Map<String, Double> found = new LinkedHashMap<>(details);
    found.keySet().removeAll(OWN_KEYS);
    return found;
  }

  /** Whether it is a line that says nothing of any other measure. Its waits stand as 0. */
  public boolean hasOnlyScore() {
    return policy.equals(PolicyNames.BOUND) || policy.equals(PolicyNames.OPTIMUM);
  }

  public long illegalActions() {
    return episodes.stream().mapToLong(Episode::illegalActions).sum();
  }

  public double[] scores() {
    return episodes.stream().mapToDouble(Episode::score).toArray();
  }
}
