package org.clustergym.internal.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Catalog;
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

@Command(name = "tune", description = "Choose a heuristic's settings on the validation split.")
final class TuneCommand implements Subcommand {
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
      description = "A heuristic that has settings (default: ${DEFAULT-VALUE}).")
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
    List<String> baselines = scenario.heuristics();
    Map<String, List<Heuristic.Knob>> tunable =
        Catalog.heuristics(scenario.id()).stream()
            .filter(each -> !each.knobs().isEmpty() && baselines.contains(each.name()))
            .collect(Collectors.toMap(Heuristic::name, Heuristic::knobs));
    List<Heuristic.Knob> knobs = tunable.get(policy);
    if (knobs == null) {
      throw Names.unknown("policy to tune", policy, tunable.keySet());
    }
    Goal goal = Goal.of(scenario, "validation", measure, "");
    Map<String, Double> best = new LinkedHashMap<>();
    ObjectNode scoresByKey = Json.object();
    StringBuilder text = new StringBuilder();
    try (Workers workers = threads.start();
        ProgressBars progress = new ProgressBars()) {
      // One setting after another, each with the best of those before.
      for (Heuristic.Knob knob : knobs) {
        String key = Catalog.POLICIES + knob.key();
        Map<Double, Double> scores = new LinkedHashMap<>();
        for (double value : knob.tried()) {
          best.put(key, value);
          scores.put(value, goal.measures().mean(goal.measure(), play(scenario, best, workers)));
          progress.update("Tuning " + key, scores.size(), knob.tried().size());
        }
        Comparator<Double> cost = Comparator.comparingDouble(goal.measure()::cost);
        best.put(
            key, Collections.min(scores.entrySet(), Map.Entry.comparingByValue(cost)).getKey());
        TextTable table = new TextTable().row(key, "score");
        new TreeMap<>(scores)
            .forEach((value, score) -> table.row(value.toString(), "%.2f".formatted(score)));
        text.append(table);
        scoresByKey.putPOJO(key, new TreeMap<>(scores));
      }
    }
    text.append("Best:");
    best.forEach(
        (setting, value) -> text.append(" --set ").append(setting).append('=').append(value));
    output.print(Json.object().putPOJO("best", best).set("scores", scoresByKey), text.toString());
  }

  private Result play(Scenario scenario, Map<String, Double> values, Workers workers) {
    Scenario trial = scenario.with(values);
    return new Evaluator(workers, Progress.NONE)
        .run(
            Episodes.asked(trial, "validation", 0, count).forPolicy(policy),
            policy,
            PolicyNames.factory(policy, trial));
  }
}
