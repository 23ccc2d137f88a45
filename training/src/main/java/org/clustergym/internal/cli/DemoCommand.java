package org.clustergym.internal.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Scenario;
import org.clustergym.internal.board.Ranks;
import org.clustergym.internal.evaluation.Comparison;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.evaluation.Statistics;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.run.Recipe;
import org.clustergym.internal.run.TrainingRun;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Train an agent on synthetic data and rank it against the heuristics.")
final class DemoCommand implements Subcommand {
  private static final String AGENT = "agent";
  private static final int EPISODES = 200;

  /** The recipe takes less on two cores; the limit is for slower machines. */
  private static final double TRAINING_SECONDS = 85;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Keep the trained agent in this folder.")
  private @Nullable Path out;

  @Mixin private Options.Seed seed;
  @Mixin private Options.Settings settings;
  @Mixin private Options.Threads threads;
  @Mixin private Output output;

  @Override
  public void run() {
    Path folder =
        out != null
            ? out
            : Path.of(System.getProperty("java.io.tmpdir"), "clustergym-demo-" + UUID.randomUUID());
    Recipe recipe = Recipe.resolve(Recipe.shipped("demo"), settings.values).in(folder);
    Scenario scenario = recipe.loadScenario();
    try (Workers workers = threads.start()) {
      output.log("Training a scheduler on " + scenario.id() + " for about half a minute.");
      TrainCommand.train(
          new TrainingRun(scenario, recipe.configFor(scenario), seed.value, folder, workers),
          TRAINING_SECONDS,
          output);
      report(scenario, play(scenario, folder, workers));
    } finally {
      if (out == null) {
        FileUtils.deleteQuietly(folder.toFile());
      }
    }
  }

  private static Map<String, Result> play(Scenario scenario, Path run, Workers workers) {
    Episodes episodes = Episodes.drawn(scenario, "test", 0, EPISODES);
    Evaluator evaluator = new Evaluator(workers, Progress.NONE);
    Map<String, Result> results = new LinkedHashMap<>();
    scenario.heuristics().forEach(name -> results.put(name, evaluator.run(episodes, name)));
    results.put(
        AGENT,
        evaluator.run(
            episodes, AGENT, PolicyNames.factory(run.toAbsolutePath().toString(), scenario)));
    results.put(PolicyNames.POOLED, evaluator.run(episodes, PolicyNames.POOLED));
    return results;
  }

  private void report(Scenario scenario, Map<String, Result> results) {
    Result pooled = requireNonNull(results.remove(PolicyNames.POOLED));
    List<Result> ranked =
        results.values().stream().sorted(Comparator.comparingDouble(Result::score)).toList();
    Result best =
        ranked.stream().filter(result -> !result.policy().equals(AGENT)).findFirst().orElseThrow();
    Comparison comparison =
        Comparison.of(
            requireNonNull(results.get(AGENT)),
            best,
            Statistics.of(EPISODES, scenario.source().overlap("test")));

    ObjectNode json =
        Json.object()
            .put("scenario", scenario.id())
            .put("pooled", pooled.score())
            .putPOJO("against", comparison);
    ArrayNode ranking = json.putArray("ranking");
    TextTable table =
        new TextTable().row("rank", "policy", "mean wait, s", "p99 wait, s", "by size, s");
    Ranks ranks =
        Ranks.of(ranked, result -> true, (result, leader) -> result.score() > leader.score());
    for (int i = 0; i < ranked.size(); i++) {
      Result result = ranked.get(i);
      ranking.addObject().put("policy", result.policy()).put("score", result.score());
      table.row(
          ranks.rank(i),
          result.policy(),
          result.score(),
          result.p99WaitS(),
          result.sizeWeightedWaitS());
    }
    table.row("", "(pooled)", pooled.score(), pooled.p99WaitS(), pooled.sizeWeightedWaitS());
    output.print(
        json,
        """
        %s, %d synthetic test episodes. Lower is better.

        %s
        The agent waits %s.
        (pooled) is a reference line: the same episodes on one big machine.

        For a report that opens in a browser:
          %5$s leaderboard synth --out board

        To go on to Google's real trace (or import files that you have: see docs/guides/traces.md):
          %5$s download google-2011
          %5$s train borg-repack --out runs/repack --minutes 5
          %5$s evaluate BorgRepack-v0 --policy runs/repack --against tuned-cosine
        """
            .formatted(
                scenario.id(),
                EPISODES,
                table,
                comparison.describe(scenario.score()),
                // The checkout's launcher sets this. An installed package has the command on the
                // path.
                System.getenv().getOrDefault("CLUSTERGYM_LAUNCHER", "clustergym")));
  }
}
