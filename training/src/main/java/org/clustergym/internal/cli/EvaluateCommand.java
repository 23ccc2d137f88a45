package org.clustergym.internal.cli;

import java.nio.file.Path;
import java.util.List;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.evaluation.TaskSheet;
import org.clustergym.internal.io.CsvWriter;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.util.Workers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "evaluate", description = "Score a policy on a fixed list of episodes.")
final class EvaluateCommand implements Subcommand {
  @Parameters(
      paramLabel = "SCENARIO",
      description = "An id from 'clustergym list', or a scenario file.")
  private String scenarioId;

  @Option(
      names = "--policy",
      required = true,
      paramLabel = "P",
      description =
          "A name from 'clustergym list', formula:EXPRESSION, a trained policy's folder, or a model (.onnx or .pt).")
  private String policy;

  @Option(
      names = "--split",
      description =
          "train, validation, test, or another that the scenario has (default: test; on your own log without --episodes, all).")
  private @Nullable String split;

  @Option(
      names = "--episodes",
      paramLabel = "N",
      description =
          "How many, if the split has as many different ones (default: 100, or all of --episodes-from).")
  private @Nullable Integer count;

  @Option(
      names = "--episodes-from",
      paramLabel = "FILE",
      description =
          "A CSV that lists episodes, in place of a split. Its columns depend on the scenario.")
  private @Nullable Path episodesFrom;

  @Option(
      names = "--against",
      paramLabel = "P",
      description = "Also play this policy, and give the paired difference in each measure.")
  private @Nullable String against;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Also write the result to this JSON file.")
  private @Nullable Path out;

  @Option(
      names = "--tasks",
      paramLabel = "FILE",
      description = "Also write a CSV with a row for each task or job.")
  private @Nullable Path tasks;

  @Mixin private Options.Seed seed;
  @Mixin private Options.Settings settings;
  @Mixin private Options.Threads threads;
  @Mixin private Output output;

  @Override
  public void run() {
    if (out != null) {
      Result.FORMAT.requireReplaceable(out);
    }
    if (tasks != null) {
      CsvWriter.requireReplaceable(tasks, TaskSheet.COLUMNS);
    }
    Scenario scenario = Scenario.load(scenarioId, settings.values);
    List<String> policies = against == null ? List.of(policy) : List.of(policy, against);
    Episodes episodes =
        episodesFrom == null
            ? Episodes.asked(scenario, chosenSplit(scenario, policies), seed.value, count)
            : Episodes.listed(scenario, episodesFrom, seed.value)
                .first(count == null ? Episodes.MAX_EPISODES : count);
    for (String each : policies) {
      episodes = episodes.shapedFor(each);
    }
    try (Workers workers = threads.start();
        ProgressBars progress = new ProgressBars()) {
      Evaluator evaluator = new Evaluator(workers, progress);
      Result result = evaluator.run(episodes, policy);
      ResultText report = new ResultText(scenarioId, episodes, result);
      if (scenario.source().playsWhole()
          && !policy.equals(PolicyNames.RECORDED)
          && !result.hasOnlyScore()) {
        evaluator.recorded(episodes).ifPresent(report::addRecorded);
      }
      if (against != null) {
        report.compareWith(evaluator.run(episodes, against));
      }
      if (tasks != null) {
        TaskSheet.write(tasks, episodes, policy);
      }
      if (out != null) {
        Result.FORMAT.write(out, result);
      }
      output.print(report.json(), report.text());
    }
  }

  private String chosenSplit(Scenario scenario, List<String> policies) {
    return split != null
        ? split
        : Episodes.defaultSplit(
            scenario, count != null, policies.stream().filter(PolicyNames::isTrained).findFirst());
  }
}
