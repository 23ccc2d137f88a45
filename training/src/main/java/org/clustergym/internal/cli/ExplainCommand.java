package org.clustergym.internal.cli;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Env;
import org.clustergym.env.Explainable;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.evaluation.Attribution;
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

  /** How many inputs the text names as reasons. The JSON has all. */
  private static final int SHOWN = 8;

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
      names = "--against",
      paramLabel = "P",
      description = "Go on to the first step at which this policy would choose another row.")
  private @Nullable String against;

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

  /**
   * The last two are empty for a policy whose inputs have no names.
   *
   * @param againstAction what the policy of --against would do; null if there is none
   */
  record Explanation(
      int episode,
      int step,
      double nowS,
      int legalActions,
      List<Choice> choices,
      @Nullable Integer againstAction,
      Attribution.@Nullable Contrast contrast,
      List<Attribution.Importance> importance) {}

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
    Policy other =
        against == null ? null : PolicyNames.factory(against, scenario).apply(env.spec());
    if (other != null) {
      env.prepare(other);
    }
    for (int taken = 0; !env.done(); taken++) {
      Observation seen = env.observation();
      Integer rival = other == null ? null : other.act(seen);
      if (taken >= step && rival == null) {
        print(env, player, taken, null);
        return;
      }
      int action = player.act(seen);
      if (taken >= step
          && rival != null
          && env.spec().machineOf(rival) != env.spec().machineOf(action)) {
        print(env, player, taken, rival);
        return;
      }
      env.step(action);
      if (env.done() && taken < step) {
        throw new InputException(
            "the episode has %,d steps under this policy. Give a --step below that"
                .formatted(taken + 1));
      }
    }
    throw new InputException(
        against == null
            ? "the episode has no decision. Give another --episode"
            : "from that step on, %s chooses as %s does. Give another --episode"
                .formatted(against, policy));
  }

  private void print(Env env, Policy player, int taken, @Nullable Integer rival) {
    Observation seen = env.observation();
    double[] scores = player.scores(seen);
    List<Integer> legal =
        IntStream.range(0, scores.length)
            .filter(action -> seen.actionMask()[action] != 0)
            .boxed()
            .sorted(Comparator.comparingDouble(action -> 0 - scores[action]))
            .toList();
    List<Choice> choices =
        Stream.concat(legal.stream().limit(top), Stream.ofNullable(rival))
            .distinct()
            .map(
                action ->
                    new Choice(
                        action,
                        describe(seen, action),
                        action.equals(legal.get(0)),
                        scores[action] > -Double.MAX_VALUE ? scores[action] : null,
                        inputs(seen, action)))
            .toList();
    double nowS = Table.seconds(env.nowMicros());
    Explainable scorer = player instanceof Explainable named ? named : null;
    Attribution.Contrast contrast =
        scorer == null ? null : Attribution.contrast(scorer, seen, rival == null ? -1 : rival);
    String why =
        contrast == null
            ? ""
            : text(contrast, describe(seen, legal.get(0)), describe(seen, contrast.runnerUp()));
    // This plays the episode again, so it comes last.
    List<Attribution.Importance> importance =
        scorer == null ? List.of() : Attribution.importances(scorer, env);
    Explanation explanation =
        new Explanation(episode, taken, nowS, legal.size(), choices, rival, contrast, importance);
    output.print(explanation, text(explanation) + why + text(importance));
  }

  private static String text(Attribution.Contrast contrast, String chosen, String other) {
    if (contrast.reasons().isEmpty()) {
      return "\nAll choices have the same score here. Give another --step, or --against a policy.\n";
    }
    TextTable table = new TextTable().row("input", chosen, other, "part of the lead");
    contrast.reasons().stream()
        .limit(SHOWN)
        .forEach(
            reason ->
                table.row(
                    reason.input(),
                    "%.4f".formatted(reason.chosen()),
                    "%.4f".formatted(reason.runnerUp()),
                    "%+.4f".formatted(reason.lead())));
    Attribution.Reason first = contrast.reasons().get(0);
    return "\nWhy %s leads %s by %.4f\n%s%s: %s\n"
        .formatted(chosen, other, contrast.lead(), table, first.input(), first.meaning());
  }

  private String text(List<Attribution.Importance> importance) {
    if (importance.isEmpty()) {
      return "\n%s has no named inputs to weigh. A trained agent or a formula has."
          .formatted(policy);
    }
    TextTable table = new TextTable().row("input", "decisions that change without it");
    importance.stream()
        .limit(SHOWN)
        .forEach(each -> table.row(each.input(), "%.0f%%".formatted(100 * each.changed())));
    return "\nOver the whole episode\n" + table;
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
    line.accept(
        "",
        choice ->
            choice.what
                + (choice.chosen
                    ? " (chosen)"
                    : Objects.equals(explanation.againstAction, choice.action)
                        ? " (--against)"
                        : ""));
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
            explanation.step,
            episode,
            explanation.nowS,
            Math.min(top, explanation.legalActions),
            explanation.legalActions,
            table);
  }
}
