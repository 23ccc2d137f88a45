package org.clustergym.internal.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Scenario;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.io.Times;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Workers;
import org.clustergym.internal.whatif.Answer;
import org.clustergym.internal.whatif.AnswerFiles;
import org.clustergym.internal.whatif.FleetAnswer;
import org.clustergym.internal.whatif.FleetStudy;
import org.clustergym.internal.whatif.Question;
import org.clustergym.internal.whatif.Study;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "whatif",
    description =
        "Replay your own log with other settings, another policy, other nodes or more load.")
final class WhatIfCommand implements Subcommand {
  @Parameters(
      paramLabel = "TRACE",
      description = "A store from import sacct, swf, csv or kubernetes, or a log of LLM requests.")
  private String trace;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "Where to write index.html, jobs.csv and whatif.json.")
  private Path out;

  @Option(names = "--policy", paramLabel = "P", description = "Another policy to try. Repeatable.")
  private List<String> policies = new ArrayList<>();

  @Option(
      names = "--backfill",
      paramLabel = "B",
      description = "easy, none or conservative, for a batch log. Repeatable.")
  private List<String> backfills = new ArrayList<>();

  @Option(
      names = "--capacity",
      paramLabel = "X",
      description = "Times as many processors, nodes or replicas, such as 1.1. Repeatable.")
  private List<Double> capacities = new ArrayList<>();

  @Option(
      names = "--nodes",
      paramLabel = "KIND=N",
      description =
          "More or fewer nodes like a named one, or of a partition or pool, such as gpu=+4, or of a new kind, such as 'gpu[gpu=8,memory=1T]=+2'. Repeatable.")
  private List<String> nodes = new ArrayList<>();

  @Option(
      names = "--change",
      paramLabel = "KEY=VALUE",
      description =
          "Other settings of the site, under Slurm's names, such as qos.normal.MaxTRESPU=cpu=48. Commas join several in one case. Repeatable.")
  private List<String> changes = new ArrayList<>();

  @Option(
      names = "--load",
      paramLabel = "X",
      description = "Jobs arrive this many times as fast, such as 1.2. Repeatable.")
  private List<Double> loads = new ArrayList<>();

  @Option(
      names = "--baseline",
      paramLabel = "P",
      description =
          "The policy nearest to what the cluster runs (default: site for a Slurm log with its configuration, fcfs for another batch log, kube-default for Kubernetes, round-robin for requests, else first-fit).")
  private @Nullable String baseline;

  @Option(
      names = "--fewest-nodes",
      paramLabel = "WAIT",
      description =
          "Find the fewest nodes of each pool that keep waits within this, such as 5m, under each policy.")
  private @Nullable String fewestNodes;

  @Option(
      names = "--percentile",
      paramLabel = "Q",
      description = "The percentage of waits that --fewest-nodes keeps within it (default: 100).")
  private @Nullable Double percentile;

  @Option(
      names = "--recommend",
      paramLabel = "M",
      description =
          "Search the site's priority weights to lower this measure, such as mean_wait_s.")
  private @Nullable String recommend;

  @Option(
      names = "--limit",
      paramLabel = "M[=X]",
      description =
          "A measure that --recommend must not make worse, or over X times as large (default: size_weighted_wait_s). Repeatable.")
  private List<String> limits = new ArrayList<>();

  @Option(
      names = "--replays",
      paramLabel = "N",
      description =
          "How often each case is played, with arrivals slightly moved (default: up to 32 for a log of under four weeks, else 1).")
  private @Nullable Integer replays;

  @Option(
      names = "--within",
      paramLabel = "M=X",
      description =
          "For a log of requests: find the fewest replicas at which this measure is no worse than X, such as p99_ttft_s=5. Repeatable.")
  private Map<String, Double> within = new LinkedHashMap<>();

  @Mixin private Options.Settings settings;
  @Mixin private Options.Threads threads;
  @Mixin private Output output;
  @CommandLine.Spec private CommandLine.Model.CommandSpec spec;

  @Override
  public void run() {
    Study.Limit limit = limit();
    Study.Goal goal = goal();
    Scenario scenario = Study.unchanged(trace, settings.values);
    if (scenario.source().fleet().isPresent()) {
      answerForFleet(scenario);
      return;
    }
    refuse("is for a log of requests. Use --fewest-nodes", "--within");
    AnswerFiles.requireReplaceable(out);
    Study.Request request = new Study.Request(questions(scenario), replays, limit, goal, command());
    Study study;
    try (Workers workers = threads.start();
        ProgressBars progress = new ProgressBars()) {
      study = new Study(scenario, request, workers, progress);
    }
    AnswerFiles.write(study, out);
    output.print(Answer.FORMAT.toJson(study.answer()), WhatIfText.of(study.answer(), out));
  }

  private void answerForFleet(Scenario scenario) {
    refuse(
        "is not for a log of requests. Use --policy, --capacity, --load, --within or --set",
        "--backfill",
        "--nodes",
        "--change",
        "--fewest-nodes",
        "--recommend",
        "--replays");
    FleetAnswer.requireReplaceable(out);
    List<String> own =
        scenario.heuristics().stream().filter(name -> !name.equals("random")).toList();
    List<Question> questions =
        Question.all(
            baseline != null ? baseline : own.get(0),
            new Question.Choices(
                policies.isEmpty() ? own : policies,
                List.of(),
                capacities,
                List.of(),
                List.of(),
                loads));
    FleetAnswer answer;
    try (Workers workers = threads.start();
        ProgressBars progress = new ProgressBars()) {
      answer = new FleetStudy(scenario, within).answer(questions, command(), workers, progress);
    }
    answer.write(out);
    output.print(FleetAnswer.FORMAT.toJson(answer), WhatIfText.of(answer, out));
  }

  private void refuse(String causeAndFix, String... flags) {
    for (String flag : flags) {
      if (!spec.findOption(flag).originalStringValues().isEmpty()) {
        throw new InputException(flag + " " + causeAndFix);
      }
    }
  }

  private List<Question> questions(Scenario scenario) {
    String backfill = scenario.config().asText().get(Question.BACKFILL);
    if (backfill != null) {
      backfills.removeIf(backfill::equalsIgnoreCase);
    } else if (!backfills.isEmpty()) {
      throw new InputException(
          "--backfill is for a log from import sacct or swf, which '%s' is not. Leave it out"
              .formatted(trace));
    }
    return Question.all(
        baseline != null ? baseline : ((ReplaySource) scenario.source()).ownPolicy(),
        new Question.Choices(policies, backfills, capacities, nodes, changes, loads));
  }

  private Study.@Nullable Limit limit() {
    if (percentile != null && (fewestNodes == null || !(percentile >= 1 && percentile <= 100))) {
      throw new InputException("--percentile is from 1 to 100, and goes with --fewest-nodes");
    }
    try {
      return fewestNodes == null
          ? null
          : new Study.Limit(
              Table.seconds(Times.duration(fewestNodes)), percentile == null ? 100 : percentile);
    } catch (InputException e) {
      throw new InputException("--fewest-nodes takes the longest wait: " + e.getMessage(), e);
    }
  }

  private Study.@Nullable Goal goal() {
    if (recommend == null && !limits.isEmpty()) {
      throw new InputException("--limit goes with --recommend. Add that, or leave it out");
    }
    Map<String, Double> factors = new LinkedHashMap<>();
    // A mean can always be lowered by starving the large jobs.
    for (String limit : limits.isEmpty() ? List.of(Outcome.SIZE_WEIGHTED_WAIT.name()) : limits) {
      String[] parts = limit.split("=", 2);
      double factor = parts.length == 1 ? 1 : NumberUtils.toDouble(parts[1]);
      if (!(factor >= 1)) {
        throw new InputException(
            "--limit has '%s'. Give a factor from 1 up, as in max_wait_s=1.5".formatted(limit));
      }
      factors.put(parts[0], factor);
    }
    return recommend == null ? null : new Study.Goal(recommend, factors);
  }

  /** Without the flags that leave the answer as it is. */
  private String command() {
    List<String> words = new ArrayList<>(List.of("clustergym", "whatif", trace));
    spec.options().stream()
        .filter(option -> !List.of("--out", "--threads", "--json").contains(option.longestName()))
        .forEach(
            option ->
                option
                    .originalStringValues()
                    .forEach(value -> Collections.addAll(words, option.longestName(), value)));
    Collections.addAll(words, "--out", "answer");
    return Episodes.shellLine(words);
  }
}
