package org.clustergym.internal.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Catalog;
import org.clustergym.env.Formula;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Goal;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.util.Names;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tune",
    description = "Choose a policy's settings, or a formula's constants, on the validation split.")
final class TuneCommand implements Subcommand {
  // What a setting is multiplied by.
  private static final List<Double> WIDE =
      List.of(0.0, 0.01, 0.03, 0.1, 0.3, 0.5, 1.0, 2.0, 3.0, 10.0, 30.0, 100.0, -0.1, -1.0);
  private static final List<Double> NEAR = List.of(0.6, 0.8, 0.9, 1.1, 1.25, 1.6);

  @Parameters(paramLabel = "SCENARIO")
  private String scenarioId;

  @Option(
      names = "--episodes",
      paramLabel = "N",
      defaultValue = "1000",
      description = "For each value (default: ${DEFAULT-VALUE}).")
  private int count;

  @Option(
      names = "--policy",
      paramLabel = "P",
      defaultValue = "tuned-cosine",
      description =
          "A heuristic or a policy of your own that has settings, or a formula that defines numbers (default: ${DEFAULT-VALUE}).")
  private String policy;

  @Option(
      names = "--measure",
      paramLabel = "M",
      description = "What to improve, such as energy_kwh (default: the score).")
  private String measure = "";

  @Mixin private Options.Settings settings;
  @Mixin private Options.Threads threads;
  @Mixin private Output output;

  @Override
  public void run() {
    Scenario scenario = Scenario.load(scenarioId, settings.values);
    Map<String, Double> start = start(scenario);
    boolean isFormula = Formula.isNamedBy(policy);
    String prefix = isFormula ? "" : Catalog.POLICIES;
    Map<String, List<Double>> tried = new LinkedHashMap<>();
    PolicyNames.heuristic(policy, scenario)
        .ifPresent(own -> own.knobs().forEach(knob -> tried.put(knob.key(), knob.tried())));
    Goal goal = Goal.of(scenario, "validation", measure, "");
    Map<String, Double> best = new LinkedHashMap<>();
    ObjectNode scoresByKey = Json.object();
    StringBuilder text = new StringBuilder();
    try (Workers workers = threads.start();
        ProgressBars progress = new ProgressBars()) {
      // One setting after another, each with the best of those before. A setting with no list of
      // its own is tried widely, and then once more near the best.
      for (List<Double> factors : tried.isEmpty() ? List.of(WIDE, NEAR) : List.of(WIDE)) {
        for (String name : start.keySet()) {
          String key = prefix + name;
          double now = best.getOrDefault(key, start.getOrDefault(name, 0.0));
          List<Double> values = tried.getOrDefault(name, around(now, factors));
          Map<Double, Double> scores = new LinkedHashMap<>();
          for (double value : values) {
            best.put(key, value);
            try {
              scores.put(
                  value, goal.measures().mean(goal.measure(), play(scenario, best, workers)));
            } catch (InputException refused) {
              // A value that we made up may be out of range, or make a formula NaN.
              if (value == now || tried.containsKey(name)) {
                throw refused;
              }
            }
            progress.update("Tuning " + key, values.indexOf(value) + 1, values.size());
          }
          Comparator<Double> cost = Comparator.comparingDouble(goal.measure()::lowerIsBetter);
          best.put(
              key, Collections.min(scores.entrySet(), Map.Entry.comparingByValue(cost)).getKey());
          TextTable table = new TextTable().row(key, "score");
          new TreeMap<>(scores)
              .forEach((value, score) -> table.row(value.toString(), "%.2f".formatted(score)));
          text.append(table);
          scoresByKey.putPOJO(key, new TreeMap<>(scores));
        }
      }
    }
    ObjectNode json = Json.object().putPOJO("best", best).set("scores", scoresByKey);
    text.append("Best:");
    if (isFormula) {
      String tuned = Formula.parse(policy).with(best).toString();
      json.put("formula", tuned);
      text.append(' ').append(Episodes.shellLine(List.of("--policy", tuned)));
    } else {
      best.forEach(
          (setting, value) -> text.append(" --set ").append(setting).append('=').append(value));
    }
    output.print(json, text.toString());
  }

  /** The settings to search, each with its value now. */
  private Map<String, Double> start(Scenario scenario) {
    if (Formula.isNamedBy(policy)) {
      Map<String, Double> constants = Formula.parse(policy).constants();
      if (constants.isEmpty()) {
        throw new InputException(
            "the formula defines no number to tune. Begin it with one, as in formula:a = 1; ...");
      }
      return constants;
    }
    List<String> baselines = scenario.heuristics();
    Map<String, Map<String, Double>> tunable = new TreeMap<>();
    PolicyNames.providers()
        .forEach(
            (name, provider) -> {
              Map<String, Double> own = new LinkedHashMap<>();
              if (!(provider instanceof Heuristic)) {
                own.putAll(new TreeMap<>(PolicyNames.settings(provider, scenario.config())));
              } else if (baselines.contains(name)) {
                PolicyNames.heuristic(name, scenario)
                    .ifPresent(
                        rule -> rule.knobs().forEach(knob -> own.put(knob.key(), knob.value())));
              }
              tunable.put(name, own);
            });
    tunable.values().removeIf(Map::isEmpty);
    Map<String, Double> own = tunable.get(policy);
    if (own == null) {
      throw Names.unknown("policy to tune", policy, tunable.keySet());
    }
    return own;
  }

  /** The value itself comes first, and so wins a tie. 0 has no scale, so 1 stands in for it. */
  private static List<Double> around(double value, List<Double> factors) {
    return Stream.concat(
            Stream.of(value),
            factors.stream()
                .map(
                    factor ->
                        new BigDecimal(factor * (value == 0 ? 1 : value))
                            .round(new MathContext(3))
                            .doubleValue()))
        .distinct()
        .toList();
  }

  private Result play(Scenario scenario, Map<String, Double> values, Workers workers) {
    boolean isFormula = Formula.isNamedBy(policy);
    Map<String, Object> changed = new LinkedHashMap<>(settings.values);
    changed.putAll(values);
    return new Evaluator(workers, Progress.NONE)
        .run(
            Episodes.asked(
                isFormula ? scenario : Scenario.load(scenarioId, changed), "validation", 0, count),
            isFormula ? Formula.parse(policy).with(values).toString() : policy);
  }
}
