package org.clustergym.internal.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Scenario;
import org.clustergym.internal.distil.Distillation;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.util.Workers;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "distil", description = "Find a short formula that plays like a policy.")
final class DistilCommand implements Subcommand {
  private static final int MAX_SYMBOLS = 200;

  @Parameters(
      paramLabel = "SCENARIO",
      description = "An id from 'clustergym list', or a scenario file.")
  private String scenarioId;

  @Option(names = "--policy", required = true, paramLabel = "P", description = "As for evaluate.")
  private String policy;

  @Option(
      names = "--symbols",
      paramLabel = "N",
      defaultValue = "40",
      description = "The most numbers, names, operators and functions (default: ${DEFAULT-VALUE}).")
  private int symbols;

  @Option(
      names = "--iterations",
      paramLabel = "N",
      defaultValue = "600",
      description = "Of improving by playing (default: ${DEFAULT-VALUE}).")
  private int iterations;

  @Option(
      names = "--minutes",
      paramLabel = "M",
      defaultValue = "5",
      description =
          "Play fewer iterations, so as to end at about this time (default: ${DEFAULT-VALUE}).")
  private double minutes;

  @Option(
      names = "--episodes",
      paramLabel = "N",
      defaultValue = "200",
      description = "Of validation, for each formula (default: ${DEFAULT-VALUE}).")
  private int episodes;

  @Mixin private Options.Seed seed;
  @Mixin private Options.Settings settings;
  @Mixin private Options.Threads threads;
  @Mixin private Output output;

  @Override
  public void run() {
    if (symbols < 1 || symbols > MAX_SYMBOLS || iterations < 0 || !(minutes > 0)) {
      throw new InputException(
          "--symbols must be from 1 to %d, --iterations 0 or more, and --minutes above 0"
              .formatted(MAX_SYMBOLS));
    }
    Scenario scenario = Scenario.load(scenarioId, settings.values);
    Distillation.Outcome outcome;
    try (Workers workers = threads.start();
        ProgressBars progress = new ProgressBars()) {
      Distillation.Limits limits =
          new Distillation.Limits(symbols, iterations, 60 * minutes, episodes);
      outcome = new Distillation(scenario, policy, limits, seed.value, workers, progress).run();
    }
    String next = Episodes.asked(scenario, "test", 0, null).command(outcome.formula());
    StringBuilder text =
        new StringBuilder("On validation:\nsymbols       score  p99 wait, s  by size, s\n");
    for (Distillation.Point point :
        Stream.concat(Stream.of(outcome.teacher()), outcome.frontier().stream()).toList()) {
      text.append(
          "%7s %11.2f %12.1f %11.1f  %s\n"
              .formatted(
                  point.symbols() == 0 ? "" : point.symbols(),
                  point.validationScore(),
                  point.p99WaitS(),
                  point.sizeWeightedWaitS(),
                  point.formula()));
    }
    text.append("\nThe last formula reads:\n");
    outcome
        .meanings()
        .forEach((name, meaning) -> text.append("  %s: %s\n".formatted(name, meaning)));
    ObjectNode json = Json.MAPPER.valueToTree(outcome);
    output.print(json.put("next", next), text + "Next: " + next);
  }
}
