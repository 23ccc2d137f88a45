package org.clustergym.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.run.Recipe;
import org.clustergym.internal.run.TrainingRun;
import org.clustergym.internal.util.Workers;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "train", description = "Train an agent. The same command resumes a stopped run.")
final class TrainCommand implements Subcommand {
  private static final long SAVE_SECONDS = 30;

  @CommandLine.Spec private CommandLine.Model.CommandSpec command;

  @Parameters(
      paramLabel = "CONFIG",
      description =
          "A recipe from 'clustergym list', such as borg-repack; a training config's file; or the config.json of a run to repeat.")
  private String config;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "The run's folder, which then works as a policy.")
  private Path out;

  @Option(
      names = "--minutes",
      paramLabel = "M",
      description = "Stop within this time, even if iterations remain.")
  private double minutes = Double.POSITIVE_INFINITY;

  @Option(
      names = "--ask",
      hidden = true,
      description =
          "Print each iteration's metrics as a line, and go on only if the next line of input is 'go'.")
  private boolean asks;

  @Mixin private Options.Seed seed;
  @Mixin private Options.Settings settings;
  @Mixin private Options.Threads threads;
  @Mixin private Output output;

  @Override
  public void run() {
    if (!(minutes > 0)) {
      throw new InputException("--minutes must be above 0, not " + minutes);
    }
    long beganNanos = System.nanoTime();
    Recipe recipe = Recipe.named(config, settings.values).in(out);
    Scenario scenario = recipe.loadScenario();
    TrainingRun.Summary summary;
    try (Workers workers = threads.start()) {
      TrainingRun run =
          new TrainingRun(scenario, recipe.configFor(scenario), seedOf(recipe), out, workers);
      if (asks) {
        BufferedReader answers = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        run.afterEachIteration(row -> ask(row, answers));
      }
      summary = train(run, 60 * minutes - (System.nanoTime() - beganNanos) / 1e9, output);
    }
    String next = Episodes.asked(scenario, "test", 0, null).command(policyName());
    ObjectNode json = Json.MAPPER.valueToTree(summary);
    output.print(
        json.put("out", out.toString()).put("next", next),
        "%s %,d of %,d iterations: %,d steps in %.0f s. The policy is that of iteration %,d: %s.%s\nNext: %s"
            .formatted(
                summary.resumedFrom() > 0
                    ? "Resumed at " + summary.resumedFrom() + ", now at"
                    : "Trained",
                summary.iterations(),
                summary.plannedIterations(),
                summary.steps(),
                summary.seconds(),
                summary.bestIteration(),
                DescribeCommand.validation(summary.validation()),
                summary.validationDue()
                    ? "\nThe time was up during a validation. Resume with more --minutes to finish it."
                    : "",
                next));
  }

  private boolean ask(Map<String, String> row, BufferedReader answers) {
    command.commandLine().getOut().println("iteration " + Json.line(row));
    try {
      return "go".equals(answers.readLine());
    } catch (IOException gone) {
      return false;
    }
  }

  /** Unless one is given, that of the run that is repeated or resumed. */
  private long seedOf(Recipe recipe) {
    return command.commandLine().getParseResult().hasMatchedOption("--seed")
        ? seed.value
        : recipe
            .repeated()
            .or(() -> RunDescription.of(out))
            .map(RunDescription::seed)
            .orElse(seed.value);
  }

  /** The folder, in a form that cannot be taken for a built-in policy or an option. */
  private String policyName() {
    String name = out.toString();
    return !PolicyNames.isFile(name) || name.isEmpty() || name.startsWith("-") ? "./" + name : name;
  }

  /** Trains, and shows the progress. Ctrl-C drops the work in hand, and saves all before it. */
  static TrainingRun.Summary train(TrainingRun run, double limitSeconds, Output output) {
    CompletableFuture<String> farewell = new CompletableFuture<>();
    Thread onSignal =
        new Thread(
            () -> {
              run.requestStop();
              output.log(
                  farewell
                      .completeOnTimeout(
                          "Stopped before the run could be saved.", SAVE_SECONDS, TimeUnit.SECONDS)
                      .join());
            });
    Runtime.getRuntime().addShutdownHook(onSignal);
    String outcome = "Stopped and saved. The same command resumes the run.";
    try (ProgressBars progress = new ProgressBars()) {
      return run.train(limitSeconds, progress);
    } catch (RuntimeException | Error e) {
      outcome = "error: " + e.getMessage();
      throw e;
    } finally {
      farewell.complete(outcome);
      try {
        Runtime.getRuntime().removeShutdownHook(onSignal);
      } catch (IllegalStateException signalled) {
        // The hook has the last word, and the process ends with it.
        new CompletableFuture<>().join();
      }
    }
  }
}
