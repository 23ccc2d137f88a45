package org.clustergym.internal.board;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.regex.Pattern;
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
          "microseconds_per_decision");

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
          "microseconds_per_decision",
          results.stream().mapToDouble(Result::microsecondsPerDecision).average().orElseThrow());
    }
    return new Measures(values);
  }

  Measures with(String key, double value) {
    Map<String, Double> more = new LinkedHashMap<>(values);
    more.put(key, value);
    return new Measures(more);
  }

  /** The titles of the measures that a table shows, by key. */
  static Map<String, String> titles(Board.Table table) {
    Map<String, String> titles = new LinkedHashMap<>();
    titles.put(Gap.CLOSED, "gap closed, %");
    titles.put(table.measures().get(0).name(), "score");
    for (Measure measure : new MeasureSet(table.measures()).besideScore()) {
      titles.put(measure.name(), title(measure));
    }
    table.limits().forEach(limit -> titles.putIfAbsent(limit, limit));
    titles.put("microseconds_per_decision", "µs/decision");
    titles.remove(table.rankedBy());
    return titles;
  }

  /** As in "p99 wait, s". */
  private static String title(Measure measure) {
    String suffix = "_" + measure.unit().toLowerCase(Locale.ROOT);
    return measure.name().endsWith(suffix)
        ? measure.name().substring(0, measure.name().length() - suffix.length()).replace('_', ' ')
            + ", "
            + measure.unit()
        : measure.name().replace('_', ' ');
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
