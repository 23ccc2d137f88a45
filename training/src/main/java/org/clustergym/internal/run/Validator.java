package org.clustergym.internal.run;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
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
 *
 * <p>It plays each split in each variant of {@code train.validation_vary}. A variant has its own
 * baselines and weights, since a limit may be hard to keep under one load and easy under another.
 */
final class Validator {
  static final String LIMITS = "train.limits";
  private static final String BEST = "best";
  private static final String BEST_OF_EACH = "best-of-each";

  /** A limit that is broken by 1% counts as a goal that is this many percent worse. */
  private static final double PENALTY = 4;

  /** A weight's logarithm moves this many times as far as its limit is broken. */
  private static final double GAIN = 4;

  private static final double MOST_STEP = 0.5;

  private final Settings config;
  private final List<Map<String, String>> variants;
  private final int splits;

  /** Each split of the first variant, then of the next. */
  private final List<Episodes> cases = new ArrayList<>();

  private final boolean limitsArePooled;
  private final Goal goal;
  private final boolean byReturn;
  private final double margin;
  private final double weightCap;
  private final Map<Measure, Double> penalties = new LinkedHashMap<>();

  /** For each case, the baseline's cost by each watched measure. Empty where none is needed. */
  private volatile List<Map<Measure, Double>> baselines = List.of();

  /** A validation: the figures that a checkpoint keeps, further columns, and the next weights. */
  record Verdict(
      Map<String, Double> figures, Map<String, Double> columns, List<Double> limitWeights) {}

  Validator(Scenario scenario, Settings config) {
    this.config = config;
    int count = config.integer("train.validation_episodes", 1, Episodes.MAX_EPISODES);
    variants = Variants.of(config, Variants.VALIDATION);
    String[] names = StringUtils.split(config.text("train.validation_splits"), ", ");
    splits = names.length;
    for (Map<String, String> variant : variants) {
      Scenario played = Variants.load(scenario, variant);
      Stream.of(names).forEach(split -> cases.add(Episodes.drawn(played, split, 0, count)));
    }
    limitsArePooled =
        config.choice("train.limits_hold", List.of("each", "pooled")).equals("pooled");
    if (splits == 0
        || !Stream.of(names)
            .allMatch(each -> each.startsWith("validation") || each.equals("train"))) {
      throw new InputException(
          "train.validation_splits must name validation splits, since a policy that is chosen on any other cannot be tested on it");
    }
    byReturn = config.text("train.goal").equalsIgnoreCase(Rewards.RETURN.name());
    goal = Goal.of(scenario, names[0], config.text("train.goal"), config.text(LIMITS));
    margin = config.number("train.limit_margin", -10, 1);
    weightCap = config.number("train.limit_weight_cap", 1e-9, 1e9);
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
        variants.size() * goal.limits().size(), config.number("train.limit_weight", 1e-9, 1e9));
  }

  /** Plays the baselines, if there are limits or variants to weigh against each other. */
  void prepare(Workers workers, Runnable check) {
    if (!goal.limits().isEmpty() || variants.size() > 1) {
      baselines = cases.stream().map(each -> baseline(each, workers, check)).toList();
    }
  }

  private Map<Measure, Double> baseline(Episodes split, Workers workers, Runnable check) {
    String named = config.text("train.baseline");
    List<String> heuristics = split.scenario().heuristics();
    List<String> listed = List.of(StringUtils.split(named, ", "));
    List<Result> results =
        (named.equals(BEST) || named.equals(BEST_OF_EACH)
                ? heuristics
                : listed.size() > 1 && heuristics.containsAll(listed) ? listed : List.of(named))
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

  /**
   * For the episodes of a training variant. They follow the limits of the last validation variant
   * whose settings they all have, or else of the first.
   */
  Objective objective(Map<String, String> trained, List<Double> limitWeights) {
    int variant = variants.size() - 1;
    while (variant > 0 && !trained.entrySet().containsAll(variants.get(variant).entrySet())) {
      variant--;
    }
    Map<Measure, Double> weights =
        new LinkedHashMap<>(byReturn ? Map.of() : Map.of(goal.measure(), 1.0));
    penalties.forEach((measure, weight) -> weights.merge(measure, weight, Double::sum));
    int limits = trained.containsKey(LIMITS) ? 0 : goal.limits().size();
    for (int i = 0; i < limits; i++) {
      Measure limit = goal.limits().get(i);
      weights.merge(
          limit,
          limitWeights.get(variant * limits + i)
              * scale(variant * splits, goal.measure())
              / scale(variant * splits, limit),
          Double::sum);
    }
    return new Objective(goal.measures(), byReturn, weights);
  }

  /** What counts as 100% of a measure. A baseline that hardly waits must not make it tiny. */
  private double scale(int position, Measure measure) {
    return Math.max(
        measure.unit().equals("s") ? 1 : 1e-3,
        Math.abs(requireNonNull(baselines.get(position).get(measure))));
  }

  /** How much worse than the baseline, as a share. */
  private double excess(int position, Measure measure, Result result) {
    return (goal.cost(measure, result) - requireNonNull(baselines.get(position).get(measure)))
        / scale(position, measure);
  }

  Verdict judge(Function<Spec, Policy> policy, List<Double> limitWeights, Workers workers) {
    List<Result> results =
        cases.stream()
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
    int limits = goal.limits().size();
    for (int position = 0; position < results.size(); position++) {
      cost +=
          baselines.isEmpty()
              ? goal.cost(goal.measure(), results.get(position))
              : excess(position, goal.measure(), results.get(position));
      for (int i = 0; i < limits; i++) {
        double broken = broken(position, goal.limits().get(i), results);
        cost += PENALTY * Math.max(0, broken);
        int weight = position / splits * limits + i;
        worst[weight] = Math.max(worst[weight], broken);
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
                    Math.min(
                        weightCap,
                        limitWeights.get(i)
                            * StrictMath.exp(
                                Math.max(-MOST_STEP, Math.min(MOST_STEP, GAIN * worst[i])))))
            .toList());
  }

  /** By how much a case breaks a limit; where limits are pooled, its split's mean of that. */
  private double broken(int position, Measure limit, List<Result> results) {
    return margin
        + IntStream.range(0, results.size())
            .filter(
                other -> limitsArePooled ? other % splits == position % splits : other == position)
            .mapToDouble(other -> excess(other, limit, results.get(other)))
            .average()
            .orElseThrow();
  }

  /** What the columns of a variant end in. */
  private static String suffix(int variant) {
    return variant == 0 ? "" : "_" + (variant + 1);
  }

  private Map<String, Double> columns(List<Result> results, List<Double> limitWeights) {
    Map<String, Double> columns = new LinkedHashMap<>();
    for (int position = 0; position < results.size(); position++) {
      Result result = results.get(position);
      for (Measure measure : goal.watched()) {
        columns.put(
            result.split() + "_" + measure.name() + suffix(position / splits),
            goal.measures().mean(measure, result));
      }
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
    int limits = goal.limits().size();
    for (int i = 0; i < limitWeights.size(); i++) {
      columns.put(
          "weight_" + goal.limits().get(i % limits).name() + suffix(i / limits),
          limitWeights.get(i));
    }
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
