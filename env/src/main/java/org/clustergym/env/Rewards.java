package org.clustergym.env;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.core.Accounts;
import org.clustergym.internal.core.StepLog;
import org.clustergym.internal.util.Providers;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.Measured;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/**
 * An environment's reward: the score's own, then any further terms, then a user's {@link Reward}.
 */
@Internal
public final class Rewards {
  /** The detail that holds the return, where the reward is not the default. */
  public static final Measure RETURN = new Measure("return", "", Measure.Better.HIGHER);

  /** What the details begin with that hold each term's part of the return. */
  public static final String TERM = "reward_";

  private final double scoreWeight;
  private final double illegalPenalty;

  /** Each is given the sum of those before it. */
  private final List<Reward> chain = new ArrayList<>();

  private final boolean standard;

  /** Null while nobody needs a {@link Step}, so the default reward costs nothing. */
  private Accounts.@Nullable StepRecorder watch;

  private @Nullable Step last;

  private double total;

  /** What the score and each link of the chain have added to it. */
  private final double[] totals;

  /** A built-in term, weighted by the setting of its name. */
  private record Term(String name, double weight, boolean overTime, ToDoubleFunction<Step> value)
      implements Reward {
    Term(Settings config, String name, boolean overTime, ToDoubleFunction<Step> value) {
      this(
          name,
          config.has("reward." + name) ? config.number("reward." + name, -1e9, 1e9) : 0,
          overTime,
          value);
    }

    @Override
    public double of(Step step, double standard) {
      return standard + weight * value.applyAsDouble(step);
    }
  }

  public Rewards(Settings config, EpisodeSource source, Accounts accounts) {
    scoreWeight = config.number("reward.score", -1e9, 1e9);
    illegalPenalty = config.number("actions.illegal_penalty", 0, 1e9);
    List<Term> terms =
        List.of(
            new Term(config, "waiting_size", true, step -> -step.waitingShareSeconds()),
            new Term(config, "busy_machines", true, step -> -step.busyShareSeconds()),
            new Term(config, "energy_kwh", true, step -> -step.energyKwh()),
            new Term(
                config,
                "placements",
                false,
                step ->
                    (double) step.started().stream().filter(task -> !task.restarted()).count()));
    for (Term term : terms) {
      if (term.weight != 0 && term.overTime && !source.timed()) {
        throw new InputException(
            "reward."
                + term.name
                + " is summed over time, and these episodes have no clock. Set episode.timed=true, or leave the term at 0");
      } else if (term.weight != 0) {
        chain.add(term);
      }
    }
    String custom = config.text("reward.custom");
    if (!custom.isEmpty()) {
      Map<String, Reward> named = Providers.byName(Reward.class, terms, Reward::name);
      named.values().removeAll(terms);
      chain.add(Providers.named("reward", custom, Reward.class, named));
    }
    totals = new double[1 + chain.size()];
    standard = chain.isEmpty() && scoreWeight == 1;
    if (!standard) {
      keepSteps(accounts);
    }
  }

  public void keepSteps(Accounts accounts) {
    if (watch == null) {
      watch = accounts.recordSteps();
    }
  }

  public Optional<Step> lastStep() {
    return Optional.ofNullable(last);
  }

  public double weigh(double ofScore) {
    return scoreWeight * ofScore;
  }

  public void reset(Observation first) {
    total = 0;
    Arrays.fill(totals, 0);
    last = null;
    for (int i = 0; i < chain.size(); i++) {
      chain.get(i).reset(first);
    }
  }

  /** {@code ofScore} is what the step added to the scenario's own return. */
  public double of(Observation after, int action, double ofScore, boolean legal) {
    double reward = weigh(ofScore) - (legal ? 0 : illegalPenalty);
    if (watch != null) {
      Step step = step(watch.take(), after, action);
      last = step;
      totals[0] += reward;
      for (int i = 0; i < chain.size(); i++) {
        Reward next = chain.get(i);
        double before = reward;
        reward = next.of(step, reward);
        totals[i + 1] += reward - before;
        if (!Double.isFinite(reward)) {
          throw new InputException(
              "the reward '" + next.name() + "' gave " + reward + ". It must be finite");
        }
      }
      total += reward;
    }
    return reward;
  }

  private static Step step(StepLog log, Observation after, int action) {
    Step step =
        new Step(
            after,
            action,
            log.nowSeconds,
            tasks(log.started),
            tasks(log.ended),
            log.waitingShareSeconds,
            log.busyShareSeconds,
            log.energyKwh);
    log.clear();
    return step;
  }

  private static List<Step.Task> tasks(List<StepLog.Task> logged) {
    return logged.stream()
        .map(
            task ->
                new Step.Task(
                    task.id(),
                    task.job(),
                    task.user(),
                    task.waitSeconds(),
                    task.size(),
                    task.restarted()))
        .toList();
  }

  public void report(Map<Measured, Double> into) {
    if (!standard) {
      into.put(RETURN, total);
      for (int i = 0; i < totals.length; i++) {
        into.put(
            new Measure(
                TERM + (i == 0 ? "score" : chain.get(i - 1).name()), "", Measure.Better.HIGHER),
            totals[i]);
      }
    }
  }
}
