package org.clustergym.internal.run;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.env.Measure;
import org.clustergym.env.Policy;
import org.clustergym.env.Rewards;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Goal;
import org.clustergym.internal.evaluation.Objective;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.clustergym.scenario.Settings;

/**
 * Validates a run's weights against its goal, and steers training to keep its limits: each limit
 * adds its measure to the cost, with a weight that grows while the limit is broken.
 */
final class Validator {
  private static final String BEST = "best";
  private static final String BEST_OF_EACH = "best-of-each";

  /** A limit that is broken by 1% counts as a goal that is this many percent worse. */
  private static final double PENALTY = 4;

  /** A weight's logarithm moves this many times as far as its limit is broken. */
  private static final double GAIN = 4;

  private static final double MOST_STEP = 0.5;

  private final Settings config;
  private final Scenario scenario;
  private final List<Episodes> splits;
  private final Goal goal;
  private final boolean byReturn;
  private final double margin;
  private final Map<Measure, Double> penalties = new LinkedHashMap<>();

  /**
   * For each split, the baseline's cost by each watched measure. Empty where there are no limits.
   */
  private volatile List<Map<Measure, Double>> baselines = List.of();

  /** A validation: the figures that a checkpoint keeps, further columns, and the next weights. */
  record Verdict(
      Map<String, Double> figures, Map<String, Double> columns, List<Double> limitWeights) {}

  Validator(Scenario scenario, Settings config) {
    this.config = config;
    this.scenario = scenario;
    int count = config.integer("train.validation_episodes", 1, Episodes.MAX_EPISODES);
    splits =
        Stream.of(StringUtils.split(config.text("train.validation_splits"), ", "))
            .map(split -> Episodes.drawn(scenario, split, 0, count))
            .toList();
    if (splits.isEmpty()
        || !splits.stream()
            .allMatch(
                each -> each.split().startsWith("validation") || each.split().equals("train"))) {
      throw new InputException(
          "train.validation_splits must name validation splits, since a policy that is chosen on any other cannot be tested on it");
    }
    byReturn = config.text("train.goal").equalsIgnoreCase(Rewards.RETURN.name());
    goal =
        Goal.of(
            scenario,
            splits.get(0).split(),
            config.text("train.goal"),
            config.text("train.limits"));
    margin = config.number("train.limit_margin", -10, 1);
    for (String term : StringUtils.split(config.text("train.penalties"), ", ")) {
      double weight = NumberUtils.toDouble(StringUtils.substringAfter(term, '='), -1);
      if (!(weight >= 0 && weight <= 1e9)) {
        throw new InputException(
            "train.penalties has '%s'. Give each measure a weight from 0 to 1e9, as in p99_wait_s=0.1"
                .formatted(term));
      }
      penalties.merge(
          goal.measures().named(StringUtils.substringBefore(term, '=')), weight, Double::sum);
    }
  }

  List<Double> firstWeights() {
    return Collections.nCopies(
        goal.limits().size(), config.number("train.limit_weight", 1e-9, 1e9));
  }

  /** Plays the baselines, if there are limits. */
  void prepare(Workers workers, Runnable check) {
    if (!goal.limits().isEmpty()) {
      baselines = splits.stream().map(split -> baseline(split, workers, check)).toList();
    }
  }

  private Map<Measure, Double> baseline(Episodes split, Workers workers, Runnable check) {
    String named = config.text("train.baseline");
    List<Result> results =
        (named.equals(BEST) || named.equals(BEST_OF_EACH) ? scenario.heuristics() : List.of(named))
            .stream()
                .map(
                    policy ->
                        new Evaluator(workers, (stage, done, total) -> check.run())
                            .run(split, policy))
                .toList();
    Map<Measure, Double> costs = new HashMap<>();
    for (Measure measure : goal.watched()) {
      Measure chosenBy = named.equals(BEST) ? goal.measure() : measure;
      costs.put(
          measure,
          goal.cost(
              measure,
              Collections.min(
                  results, Comparator.comparingDouble(result -> goal.cost(chosenBy, result)))));
    }
    return costs;
  }

  Objective objective(List<Double> limitWeights) {
    Map<Measure, Double> weights =
        new LinkedHashMap<>(byReturn ? Map.of() : Map.of(goal.measure(), 1.0));
    penalties.forEach((measure, weight) -> weights.merge(measure, weight, Double::sum));
    for (int i = 0; i < limitWeights.size(); i++) {
      Measure limit = goal.limits().get(i);
      weights.merge(
          limit, limitWeights.get(i) * scale(0, goal.measure()) / scale(0, limit), Double::sum);
    }
    return new Objective(goal.measures(), byReturn, weights);
  }

  /** What counts as 100% of a measure. A baseline that hardly waits must not make it tiny. */
  private double scale(int split, Measure measure) {
    return Math.max(
        measure.unit().equals("s") ? 1 : 1e-3,
        Math.abs(requireNonNull(baselines.get(split).get(measure))));
  }

  /** How much worse than the baseline, as a share. */
  private double excess(int split, Measure measure, Result result) {
    return (goal.cost(measure, result) - requireNonNull(baselines.get(split).get(measure)))
        / scale(split, measure);
  }

  Verdict judge(Function<Spec, Policy> policy, List<Double> limitWeights, Workers workers) {
    List<Result> results =
        splits.stream()
            .map(split -> new Evaluator(workers, Progress.NONE).run(split, "validation", policy))
            .toList();
    Result first = results.get(0);
    Map<String, Double> figures =
        new TreeMap<>(
            Map.of(
                Checkpoint.SCORE,
                first.score(),
                Checkpoint.RETURN,
                goal.measures().mean(Rewards.RETURN, first)));
    double[] worst = new double[limitWeights.size()];
    Arrays.fill(worst, Double.NEGATIVE_INFINITY);
    double cost = 0;
    for (int split = 0; split < results.size(); split++) {
      Result result = results.get(split);
      cost +=
          baselines.isEmpty()
              ? goal.cost(goal.measure(), result)
              : excess(split, goal.measure(), result);
      for (int i = 0; i < worst.length; i++) {
        double broken = excess(split, goal.limits().get(i), result) + margin;
        cost += PENALTY * Math.max(0, broken);
        worst[i] = Math.max(worst[i], broken);
      }
    }
    if (!byReturn || worst.length > 0 || results.size() > 1) {
      figures.put(Checkpoint.GOAL, cost / results.size());
    }
    return new Verdict(
        figures,
        columns(results, limitWeights),
        IntStream.range(0, worst.length)
            .mapToObj(
                i ->
                    limitWeights.get(i)
                        * StrictMath.exp(
                            Math.max(-MOST_STEP, Math.min(MOST_STEP, GAIN * worst[i]))))
            .toList());
  }

  private Map<String, Double> columns(List<Result> results, List<Double> limitWeights) {
    Map<String, Double> columns = new LinkedHashMap<>();
    for (Result result : results) {
      goal.watched()
          .forEach(
              measure ->
                  columns.put(
                      result.split() + "_" + measure.name(),
                      goal.measures().mean(measure, result)));
    }
    results
        .get(0)
        .details()
        .forEach(
            (name, value) -> {
              if (name.startsWith(Rewards.TERM)) {
                columns.put("validation_" + name, value);
              }
            });
    IntStream.range(0, limitWeights.size())
        .forEach(i -> columns.put("weight_" + goal.limits().get(i).name(), limitWeights.get(i)));
    return columns;
  }

  /** Whether a validation is at least as good as an earlier one, which may be empty. */
  static boolean isAsGood(Map<String, Double> figures, Map<String, Double> earlier) {
    return figures.containsKey(Checkpoint.GOAL)
        ? figures.get(Checkpoint.GOAL)
            <= earlier.getOrDefault(Checkpoint.GOAL, Double.POSITIVE_INFINITY)
        : requireNonNull(figures.get(Checkpoint.RETURN))
            >= earlier.getOrDefault(Checkpoint.RETURN, Double.NEGATIVE_INFINITY);
  }
}
