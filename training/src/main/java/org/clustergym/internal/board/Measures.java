package org.clustergym.internal.board;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.evaluation.MeasureSet;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.scenario.Ledger;

/**
 * What stands beside a score: means over episodes, by their keys in the files. A result may lack
 * some.
 */
public record Measures(@JsonValue Map<String, Double> values) {
  static final String DECISION_TIME = "microseconds_per_decision";

  /** The columns of results.csv that have a fixed place. Any other measure follows them. */
  static final List<String> KEYS =
      List.of(
          "p50_wait_s",
          "p99_wait_s",
          "size_weighted_wait_s",
          "utilisation",
          "fragmentation",
          "evictions",
          "fairness",
          "lateness_s",
          DECISION_TIME);

  /** Measures of the work that fares worst, by which a policy shows whether it starves some. */
  static final List<String> TAILS =
      List.of(
          "p99_latency_s",
          Outcome.P99_WAIT.name(),
          Outcome.SIZE_WEIGHTED_WAIT.name(),
          "stranded_gpu");

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Measures {}

  static Measures of(MeasureSet measures, List<Result> results, int count, boolean decides) {
    List<Result.Episode> episodes =
        results.stream().flatMap(result -> result.episodes().stream().limit(count)).toList();
    if (results.get(0).hasOnlyScore()) {
      return new Measures(
          Map.of(measures.score().name(), Result.mean(episodes, Result.Episode::score)));
    }
    Map<String, Double> values = new LinkedHashMap<>();
    for (Measure measure : measures.all()) {
      double mean = Result.mean(episodes, episode -> measures.value(measure, episode));
      if (!Double.isNaN(mean)) {
        values.put(measure.name(), mean);
      }
    }
    // Where there are GPUs they are what counts; elsewhere it is the mean over the resources.
    String resource = results.get(0).details().containsKey("utilisation_gpu") ? "gpu" : ".*";
    detail(episodes, "utilisation_" + resource).ifPresent(mean -> values.put("utilisation", mean));
    detail(episodes, "stranded_" + resource).ifPresent(mean -> values.put("fragmentation", mean));

    values.putIfAbsent(Ledger.UNPLACEABLE.name(), 0.0);
    values.putIfAbsent(Outcome.EVICTIONS.name(), 0.0);

    if (decides) {
      values.put(
          DECISION_TIME,
          results.stream().mapToDouble(Result::microsecondsPerDecision).average().orElseThrow());
    }
    return new Measures(values);
  }

  Measures with(String key, double value) {
    Map<String, Double> more = new LinkedHashMap<>(values);
    more.put(key, value);
    return new Measures(more);
  }

  Measures without(String key) {
    Map<String, Double> fewer = new LinkedHashMap<>(values);
    fewer.remove(key);
    return new Measures(fewer);
  }

  /** The titles of the measures that a table shows, by key. */
  static Map<String, String> titles(Board.Table table) {
    Map<String, String> titles = new LinkedHashMap<>();
    titles.put(Gap.CLOSED, "gap closed, %");
    titles.put(table.measures().get(0).name(), title(table.measures().get(0)));
    for (Measure measure : new MeasureSet(table.measures()).besideScore()) {
      titles.put(measure.name(), title(measure));
    }
    table.limits().forEach(limit -> titles.putIfAbsent(limit, limit));
    titles.put(DECISION_TIME, "µs/decision");
    titles.remove(table.rankedBy());
    return titles;
  }

  /**
   * The measures that a gain in the ranked one is most likely paid with: the limits, and then the
   * score and the tail, until there are two.
   */
  static List<String> tradedFor(List<Measure> measures, String rankedBy, List<String> limits) {
    List<String> known = measures.stream().map(Measure::name).toList();
    Stream<String> likely =
        Stream.concat(Stream.of(known.get(0)), TAILS.stream())
            .filter(
                name -> known.contains(name) && !name.equals(rankedBy) && !limits.contains(name));
    List<String> kept = limits.stream().filter(name -> !name.equals(rankedBy)).toList();
    return Stream.concat(kept.stream(), likely).limit(Math.max(2, kept.size())).toList();
  }

  /** As in "p99 wait". */
  static String words(Measure measure) {
    String unit = measure.unit().equals("%") ? "percent" : measure.unit();
    return Strings.CI.removeEnd(measure.name(), "_" + unit).replace('_', ' ');
  }

  /** As in "p99 wait, s". */
  static String title(Measure measure) {
    return words(measure)
        + (List.of("", "share").contains(measure.unit()) ? "" : ", " + measure.unit());
  }

  private static OptionalDouble detail(List<Result.Episode> episodes, String regex) {
    Predicate<String> wanted = Pattern.compile(regex).asMatchPredicate();
    return episodes.stream()
        .flatMap(episode -> episode.details().entrySet().stream())
        .filter(detail -> wanted.test(detail.getKey()))
        .mapToDouble(Map.Entry::getValue)
        .average();
  }
}
