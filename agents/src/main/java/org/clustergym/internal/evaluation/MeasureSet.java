package org.clustergym.internal.evaluation;

import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.env.Env;
import org.clustergym.env.Measure;
import org.clustergym.env.Rewards;
import org.clustergym.env.Scenario;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.Measured;

/** All that is measured of a scenario's episodes, by name. The score comes first. */
public record MeasureSet(List<Measure> all) {
  private static final String SCORE = "score";

  /** Draws one episode, to learn which measures the scenario has. */
  public static MeasureSet of(Scenario scenario, String split) {
    Env env = scenario.newEnv(split);
    env.reset(0);
    return of(env, scenario);
  }

  /** From an environment that is reset. */
  public static MeasureSet of(Env env, Scenario scenario) {
    Map<String, Measure> named = new LinkedHashMap<>();
    Stream.<Collection<? extends Measured>>of(
            List.of(scenario.score()),
            scenario.source().timed()
                ? List.of(Outcome.P50_WAIT, Outcome.P99_WAIT, Outcome.SIZE_WEIGHTED_WAIT)
                : List.<Measured>of(),
            env.accounts().outcome().details().keySet(),
            List.of(Rewards.RETURN))
        .flatMap(Collection::stream)
        .forEach(measure -> named.putIfAbsent(measure.name(), Measure.of(measure)));
    return new MeasureSet(List.copyOf(named.values()));
  }

  public Measure score() {
    return all.get(0);
  }

  /** What a table shows besides the score: each measure that has a better direction. */
  public List<Measure> besideScore() {
    return all.stream()
        .skip(1)
        .filter(each -> each.better() != Measure.Better.NEITHER && !each.is(Rewards.RETURN))
        .toList();
  }

  /** A measure that has a better direction. "score" and "" stand for the score. */
  public Measure named(String typed) {
    String name = typed.strip().toLowerCase(Locale.ROOT);
    List<Measure> ordered =
        all.stream().filter(each -> each.better() != Measure.Better.NEITHER).toList();
    return name.isEmpty() || name.equals(SCORE)
        ? score()
        : ordered.stream()
            .filter(measure -> measure.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    Names.unknown("measure", typed, ordered.stream().map(Measure::name).toList()));
  }

  /** From a list such as "p99_wait_s, max_wait_s". */
  public List<Measure> listed(String names) {
    return Stream.of(StringUtils.split(names, ", ")).map(this::named).distinct().toList();
  }

  /** NaN if the episode lacks it, as that of a reference line or an earlier release may. */
  public double value(Measure measure, Result.Episode episode) {
    if (measure.equals(score())) {
      return episode.score();
    } else if (measure.is(Outcome.P50_WAIT)) {
      return episode.p50WaitS();
    } else if (measure.is(Outcome.P99_WAIT)) {
      return episode.p99WaitS();
    } else if (measure.is(Outcome.SIZE_WEIGHTED_WAIT)) {
      return episode.sizeWeightedWaitS();
    }
    return episode
        .details()
        .getOrDefault(
            measure.name(),
            measure.equals(Rewards.RETURN)
                ? 0 - score().lowerIsBetter(episode.score())
                : Double.NaN);
  }

  public double[] values(Measure measure, Result result) {
    boolean lacking = result.hasOnlyScore() && !measure.equals(score());
    return result.episodes().stream()
        .mapToDouble(episode -> lacking ? Double.NaN : value(measure, episode))
        .toArray();
  }

  public double mean(Measure measure, Result result) {
    return Arrays.stream(values(measure, result)).average().orElseThrow();
  }
}
