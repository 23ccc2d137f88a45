package org.clustergym.env;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Function;
import org.clustergym.env.Heuristic.Knob;
import org.jspecify.annotations.Nullable;

/**
 * A rollout policy (Bertsekas, Tsitsiklis and Wu, 1997): it tries the base heuristic's few best
 * choices, plays each to the end with that heuristic, and takes the best. So its return is never
 * below that of a base with no memory. It is clairvoyant, since those rollouts meet the true
 * future. Its time grows with the square of an episode's length.
 */
public final class Lookahead implements Clairvoyant {
  static final String NAME = "lookahead";
  static final Knob WIDTH = new Knob("lookahead_width", 3, 1, 1024, List.of());

  private final Function<Spec, Policy> factory;
  private final Trials trials;
  private @Nullable Env env;
  private @Nullable Policy base;

  private Lookahead(Function<Spec, Policy> factory, int width) {
    this.factory = factory;
    trials = new Trials(width, 1, 0);
  }

  /**
   * These heuristics, and then "lookahead" over the one of this name. A scenario that does not call
   * this gets it over its first heuristic, or over "random" if it has none.
   */
  public static List<Heuristic> after(List<Heuristic> heuristics, String base) {
    Heuristic lookahead =
        Heuristic.named(heuristics, base)
            .wrapped(
                NAME,
                "clairvoyant: plays a heuristic's best few choices to the end",
                List.of(WIDTH),
                (factory, spec, knobs) -> new Lookahead(factory, (int) knobs[0]));
    return Heuristic.merged(heuristics, List.of(lookahead));
  }

  @Override
  public void attach(Env env) {
    this.env = env;
    base = factory.apply(env.spec());
    env.prepare(base);
  }

  @Override
  public int act(Observation seen) {
    Env own = requireNonNull(env, "lookahead needs attach, which Env.play calls");
    Policy rule = requireNonNull(base);
    int[] tried = trials.candidates(rule, seen);
    if (tried.length == 1) {
      return tried[0];
    }
    Snapshot now = own.snapshot();
    return trials.best(
        tried,
        (future, action) -> {
          double total = own.step(action);
          while (!own.done()) {
            total += own.step(rule.act(seen));
          }
          own.restore(now);
          return total;
        });
  }
}
