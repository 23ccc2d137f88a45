package org.clustergym.internal.board;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Film;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.evaluation.MeasureSet;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.evaluation.Statistics;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.policy.PolicyNames;
import org.jspecify.annotations.Nullable;

/**
 * A leaderboard, as {@code results.json} holds it.
 *
 * @param pool null unless the suite pools its tables
 */
public record Board(
    String version,
    String suite,
    List<Table> tables,
    @JsonSetter(nulls = Nulls.SET) @Nullable Pool pool) {
  public static final Format<Board> FORMAT =
      Format.of("clustergym-leaderboard", Board.class)
          .next(Board::toVersion2)
          .next(Board::toVersion3);

  /** Version 1 took every episode for independent. */
  private static void toVersion2(ObjectNode json) {
    for (JsonNode table : json.path("tables")) {
      boolean higher = table.path("higher_is_better").asBoolean();
      Measure score =
          new Measure(
              "score", higher ? "%" : "s", higher ? Measure.Better.HIGHER : Measure.Better.LOWER);
      ObjectNode fields =
          table
              .withObject("")
              .put("independent_episodes", table.path("episodes").asDouble())
              .put("ranked_by", score.name())
              .put("sweep", "");
      fields.set("measures", Json.MAPPER.valueToTree(List.of(score)));
      List.of("limits", "altered").forEach(fields::putArray);
      for (JsonNode row : table.path("rows")) {
        row.withObject("").putObject("differences");
        row.withObject("").putArray("breaks");
        row.path("runs").forEach(Board::runToVersion2);
      }
    }
  }

  private static void runToVersion2(JsonNode run) {
    Result.toVersion2(run.withObjectProperty("result"));
    run.withObject("").put("trained_on", run.at("/result/scenario").asText());
    for (int episode = 0; episode < run.path("films").size(); episode++) {
      ObjectNode film =
          run.path("films")
              .path(episode)
              .withObject("")
              .put("episode", episode)
              .put("seconds", 0)
              .put("machines", 0);
      List.of("used", "rows", "bars").forEach(film::putArray);
    }
  }

  /** Version 2 had no pool, and knew less of its measures and runs. */
  private static void toVersion3(ObjectNode json) {
    json.putNull("pool");
    for (JsonNode table : json.path("tables")) {
      table.path("measures").forEach(measure -> measure.withObject("").put("least", 0));
      for (JsonNode row : table.path("rows")) {
        for (JsonNode run : row.path("runs")) {
          run.withObject("").put("training_seed", "").put("unseen_log", false);
          run.path("curve").forEach(point -> point.withObject("").putObject("measures"));
        }
      }
    }
  }

  /**
   * Policies that met the same episodes, the best first.
   *
   * @param independentEpisodes how many episodes with no data in common would tell as much
   * @param baseline the best heuristic, or the best entry where there is none
   * @param settings those that differ from the scenario's defaults
   * @param sweep the setting in which it differs from the tables beside it, or empty
   * @param measures all that the scenario has, the score first
   * @param rankedBy the measure that the rows' estimates are of
   * @param limits the measures in which an entry must be no worse than the baseline, to be ranked
   */
  public record Table(
      String scenario,
      String split,
      long seed,
      int episodes,
      double independentEpisodes,
      Map<String, String> settings,
      String sweep,
      List<String> altered,
      String traceFingerprint,
      List<String> resources,
      List<Measure> measures,
      String rankedBy,
      List<String> limits,
      boolean higherIsBetter,
      String baseline,
      List<Row> rows,
      List<Absence> absent) {

    Measure measure(String name) {
      return measures.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    }

    Statistics statistics() {
      return new Statistics(episodes, independentEpisodes);
    }

    /** By run and episode. They are NaN for a run that lacks the measure. */
    double[][] values(Measure measure, List<Run> runs) {
      MeasureSet all = new MeasureSet(measures);
      return runs.stream()
          .map(run -> Arrays.copyOf(all.values(measure, run.result()), episodes))
          .toArray(double[][]::new);
    }

    Optional<Row> row(String name) {
      return rows.stream().filter(row -> row.name().equals(name)).findFirst();
    }

    /** The ranked measure, and each other one that has a direction and is not 0 in every row. */
    List<Measure> rankable() {
      return measures.stream()
          .filter(
              each ->
                  each.name().equals(rankedBy)
                      || (each.better() != Measure.Better.NEITHER
                          && rows.stream()
                              .anyMatch(
                                  row ->
                                      row.measures.values().getOrDefault(each.name(), 0.0) != 0)))
          .toList();
    }

    /**
     * The entry to show against the baseline: the user's best, or the best agent, or the runner-up.
     */
    Optional<Row> rival() {
      return rows.stream()
          .filter(row -> !row.name.equals(baseline))
          .min(
              Comparator.comparing((Row row) -> !row.isAdded())
                  .thenComparing(row -> row.kind != Kind.AGENT))
          .or(() -> row(baseline));
    }

    Table with(Measure by, String best, List<Row> ranked, List<Absence> without) {
      return new Table(
          scenario,
          split,
          seed,
          episodes,
          independentEpisodes,
          settings,
          sweep,
          altered,
          traceFingerprint,
          resources,
          measures,
          by.name(),
          limits,
          by.higherIsBetter(),
          best,
          ranked,
          without);
    }
  }

  /** Only heuristics and agents are ranked. */
  public enum Kind {
    @JsonProperty("heuristic")
    HEURISTIC,
    @JsonProperty("agent")
    AGENT,
    @JsonProperty("clairvoyant")
    CLAIRVOYANT,
    @JsonProperty("reference")
    REFERENCE;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    boolean ranked() {
      return this == HEURISTIC || this == AGENT;
    }
  }

  /**
   * An entry's line.
   *
   * @param rank from 1, and shared in a tie; 0 if it is not ranked, as none is with too little data
   * @param difference its score less the baseline's, on the same episodes
   * @param improvement the chance that it beats the baseline on an episode, a draw counting half
   * @param illegalActions above 0 only in files of version 1, which ranked such entries
   * @param differences from the baseline, in each measure
   * @param breaks the limits that it breaks
   * @param runs one for each training seed
   */
  public record Row(
      int rank,
      boolean tied,
      String name,
      Kind kind,
      Estimate mean,
      Estimate iqm,
      Estimate difference,
      Estimate improvement,
      long illegalActions,
      Measures measures,
      Map<String, Estimate> differences,
      List<String> breaks,
      List<Run> runs) {
    /** Whether it is the user's own, and not a policy that we ship under this name. */
    boolean isAdded() {
      return kind != Kind.REFERENCE
          && (!name.equals(runs.get(0).result.policy())
              || (kind == Kind.AGENT && !PolicyNames.isShipped(name)));
    }

    Row with(Measures other, List<Run> otherRuns) {
      return new Row(
          rank,
          tied,
          name,
          kind,
          mean,
          iqm,
          difference,
          improvement,
          illegalActions,
          other,
          differences,
          breaks,
          otherRuns);
    }
  }

  /** An entry that has no score: it {@code failed}, or is {@code unsuited} to the scenario. */
  public record Absence(String name, String status, String reason) {
    static Absence lacking(String name, Measure measure) {
      return new Absence(name, "unsuited", "its result has no " + measure.name());
    }
  }

  /**
   * One policy's result, with some episodes' {@link Film}s, and any learning curve.
   *
   * @param trainedOn the scenario of the curve
   * @param trainingSeed empty unless the policy is a training run
   * @param unseenLog whether the run's config shows that it never saw the table's log
   */
  public record Run(
      Result result,
      List<Film> films,
      List<Point> curve,
      String trainedOn,
      String trainingSeed,
      boolean unseenLog) {
    static Run of(Result result) {
      return new Run(result, List.of(), List.of(), "", "", false);
    }

    Run with(List<Film> filmed) {
      return new Run(result, filmed, curve, trainedOn, trainingSeed, unseenLog);
    }
  }

  /**
   * A validation during training. {@code measures} are those that the run logged beside the score.
   */
  public record Point(double steps, double validationScore, Map<String, Double> measures) {}
}
