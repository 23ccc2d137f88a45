package org.clustergym.internal.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Catalog;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.env.ScenarioFile;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.util.Names;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "describe",
    description = "Show the statistics of a scenario or trace, or what a policy does.")
final class DescribeCommand implements Subcommand {
  private static final int EPISODES = 20;

  @Parameters(paramLabel = "NAME", description = "A scenario, trace store, policy or run folder.")
  private String name;

  @Mixin private Options.Settings settings;
  @Mixin private Output output;

  @Override
  public void run() {
    List<String> traces = Home.standard().names();
    Map<String, String> policies = ListCommand.policies();
    if (Scenario.ids().contains(name)
        || (ScenarioFile.isFile(name) && !Json.read(Path.of(name)).has("format"))) {
      describe(Scenario.load(name, settings.values));
    } else if (!settings.values.isEmpty()) {
      throw Names.unknown("scenario for --set", name, Scenario.ids());
    } else if (traces.contains(name)) {
      TraceReport.print(output, name, Home.standard().manifest(name));
    } else if (policies.containsKey(name)) {
      output.print(
          Json.object().put("name", name).put("description", policies.get(name)),
          name + ": " + policies.get(name));
    } else if (Files.exists(Path.of(name))) {
      describe(Path.of(name));
    } else {
      throw Names.unknown(
          "name",
          name,
          Stream.of(Scenario.ids(), traces, policies.keySet())
              .flatMap(Collection::stream)
              .toList());
    }
  }

  private void describe(Path path) {
    Checkpoint policy = Checkpoint.read(path);
    output.print(
        Checkpoint.FORMAT.toJson(policy).remove(List.of("weights", "checksum")),
        policy.python() == null
            ? "%s: trained on %s for %,d iterations; %s"
                .formatted(
                    name, policy.scenario(), policy.iteration(), validation(policy.validation()))
            : "%s: trained in Python on %s; %s over %d feature columns"
                .formatted(
                    name,
                    policy.scenario(),
                    policy.usesOnnx() ? "an ONNX model" : "a RowScorer",
                    policy.inputs().size()));
  }

  /** A policy's validation in words. The return is given where it says more than the score. */
  static String validation(Map<String, Double> figures) {
    Double score = figures.get(Checkpoint.SCORE);
    Double total = figures.get(Checkpoint.RETURN);
    if (total == null) {
      return figures.entrySet().stream()
          .map(figure -> "%s %.2f".formatted(figure.getKey().replace('_', ' '), figure.getValue()))
          .findFirst()
          .orElse("not validated yet");
    }
    if (score == null) {
      return "validation return %.2f".formatted(total);
    }
    return figures.containsKey(Checkpoint.GOAL)
        ? "validation score %.2f, chosen by its goal".formatted(score)
        : Math.abs(total) == Math.abs(score)
            ? "validation score %.2f".formatted(score)
            : "validation return %.2f (by which it was chosen), validation score %.2f"
                .formatted(total, score);
  }

  private void describe(Scenario scenario) {
    Env env = scenario.newEnv("train");
    Spec spec = env.spec();
    Map<String, Double> means = new LinkedHashMap<>();
    for (int episode = 0; episode < EPISODES; episode++) {
      env.reset(0, episode);
      env.accounts()
          .statistics()
          .forEach((key, value) -> means.merge(key, value / EPISODES, Double::sum));
    }
    StringBuilder parts = new StringBuilder();
    for (Spec.Part part : spec.parts()) {
      parts.append("  %s %s\n".formatted(part.name(), part.shape()));
      part.columns()
          .forEach(
              column ->
                  parts.append(
                      "    %s%s: %s\n"
                          .formatted(
                              column.name(),
                              column.unit().isEmpty() ? "" : " (" + column.unit() + ")",
                              column.meaning())));
    }
    TextTable statistics = new TextTable();
    means.forEach((key, value) -> statistics.row("  " + key, value));
    StringBuilder config = new StringBuilder();
    scenario
        .config()
        .asText()
        .forEach(
            (key, value) -> config.append("  ").append(key).append('=').append(value).append('\n'));
    output.print(
        Json.object()
            .put("name", name)
            .put("description", Catalog.description(scenario.id()))
            .putPOJO("score", scenario.score())
            .putPOJO("spec", spec)
            .putPOJO("episode", means)
            .set("config", scenario.config().toJson()),
        "%s: %s\n\nObservation\n%s\nMeans of %d train episodes\n%s\nSettings\n%s"
            .formatted(
                name, Catalog.description(scenario.id()), parts, EPISODES, statistics, config));
  }
}
