package org.clustergym.internal.cli;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Env;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.trace.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Show why a policy chose as it did, at one step of one episode.")
final class ExplainCommand implements Subcommand {
  private static final String FEATURES = "observation.features";

  @Parameters(
      paramLabel = "SCENARIO",
      description = "An id from 'clustergym list', or a scenario file.")
  private String scenarioId;

  @Option(names = "--policy", required = true, paramLabel = "P", description = "As for evaluate.")
  private String policy;

  @Option(names = "--split", description = "Default: test; on your own log, all for episode 0.")
  private @Nullable String split;

  @Option(names = "--episode", paramLabel = "N", description = "From 0 (default: 0).")
  private int episode;

  @Option(names = "--step", paramLabel = "N", description = "From 0 (default: 0).")
  private int step;

  @Option(
      names = "--top",
      paramLabel = "K",
      defaultValue = "3",
      description = "How many choices to show (default: ${DEFAULT-VALUE}).")
  private int top;

  @Mixin private Options.Seed seed;
  @Mixin private Options.Settings settings;
  @Mixin private Output output;

  /** {@code score} is null for an action that the policy does not consider. */
  record Choice(
      int action, String what, boolean chosen, @Nullable Double score, Map<String, Float> inputs) {}

  record Explanation(int episode, int step, double nowS, int legalActions, List<Choice> choices) {}

  @Override
  public void run() {
    if (episode < 0 || step < 0 || top < 1) {
      throw new InputException("--episode and --step count from 0, and --top from 1");
    }
    Scenario loaded = Scenario.load(scenarioId, settings.values);
    Scenario shown =
        (PolicyNames.needsFixedShape(policy, loaded) ? loaded.withFixedShape() : loaded)
            .with(Map.of(FEATURES, loaded.config().text(FEATURES) + ", agent"));
    // A priority rule is otherwise shown only its own choice.
    Scenario scenario =
        shown.source().settingsForRule(policy).isEmpty()
            ? PolicyNames.scenarioFor(policy, shown)
            : shown;
    Env env =
        scenario.newEnv(
            split != null
                ? split
                : Episodes.defaultSplit(
                    scenario, episode > 0, Optional.of(policy).filter(PolicyNames::isTrained)));
    Policy player = PolicyNames.factory(policy, scenario).apply(env.spec());
    env.reset(seed.value, episode);
    env.prepare(player);
    for (int taken = 0; taken < step || env.done(); taken++) {
      if (env.done()) {
        throw new InputException(
            "the episode has %,d steps under this policy. Give a --step below that"
                .formatted(taken));
      }
      env.step(player.act(env.observation()));
    }
    Explanation explanation = explain(env, player);
    output.print(explanation, text(explanation));
  }

  private Explanation explain(Env env, Policy player) {
    Observation seen = env.observation();
    double[] scores = player.scores(seen);
    List<Integer> legal =
        IntStream.range(0, scores.length)
            .filter(action -> seen.actionMask()[action] != 0)
            .boxed()
            .sorted(Comparator.comparingDouble(action -> 0 - scores[action]))
            .toList();
    return new Explanation(
        episode,
        step,
        Table.seconds(env.nowMicros()),
        legal.size(),
        legal.stream()
            .limit(top)
            .map(
                action ->
                    new Choice(
                        action,
                        describe(seen, action),
                        action.equals(legal.get(0)),
                        scores[action] > -Double.MAX_VALUE ? scores[action] : null,
                        inputs(seen, action)))
            .toList());
  }

  private static String describe(Observation seen, int action) {
    Spec spec = seen.spec();
    int row = spec.machineOf(action);
    return row == spec.rows()
        ? "defer"
        : (seen.hasMachines() ? "machine " : "row ")
            + row
            + (spec.deviceOf(action) < 0 ? "" : ", GPU " + spec.deviceOf(action));
  }

  /** The observation's own row of the choice, and then the agent's inputs for it. */
  private static Map<String, Float> inputs(Observation seen, int action) {
    Spec spec = seen.spec();
    Map<String, Float> inputs = new LinkedHashMap<>();
    for (String part : List.of(spec.choices(), FeatureTable.PART)) {
      int row = part.equals(spec.choices()) ? spec.machineOf(action) : action;
      for (String column : spec.part(part).columnNames()) {
        inputs.put(
            part.equals(spec.choices()) ? part + "." + column : column,
            row < spec.part(part).shape().get(0) ? spec.field(part, column).of(seen, row) : 0);
      }
    }
    return inputs;
  }

  private String text(Explanation explanation) {
    TextTable table = new TextTable();
    BiConsumer<String, Function<Choice, String>> line =
        (name, cell) ->
            table.row(
                Stream.concat(Stream.of(name), explanation.choices.stream().map(cell)).toArray());
    line.accept("", choice -> choice.what + (choice.chosen ? " (chosen)" : ""));
    line.accept("score", choice -> choice.score == null ? "" : "%.4f".formatted(choice.score));
    explanation
        .choices
        .get(0)
        .inputs
        .keySet()
        .forEach(name -> line.accept(name, choice -> "%.4f".formatted(choice.inputs.get(name))));
    return "%s at step %d of episode %d, at %.0f s: the best %d of %d legal actions\n%s"
        .formatted(
            policy,
            step,
            episode,
            explanation.nowS,
            explanation.choices.size(),
            explanation.legalActions,
            table);
  }
}
