package org.clustergym.env;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.clustergym.env.Heuristic.Knob;
import org.clustergym.internal.util.Names;
import org.jspecify.annotations.Nullable;

/**
 * A rollout policy (Bertsekas, Tsitsiklis and Wu, 1997): it tries the base heuristic's few best
 * choices, plays each to the end with that heuristic, and takes the best. So its return is never
 * below that of a base with no memory. It is clairvoyant, since those rollouts meet the true
 * future. Its time grows with the square of an episode's length.
 */
public final class Lookahead implements Clairvoyant {
  static final String NAME = "lookahead";
  private static final Knob WIDTH = new Knob("lookahead_width", 3, 1, 1024, List.of());

  private final Function<Spec, Policy> factory;
  private final int width;
  private @Nullable Env env;
  private @Nullable Policy base;

  private Lookahead(Function<Spec, Policy> factory, int width) {
    this.factory = factory;
    this.width = width;
  }

  /**
   * These heuristics, and then "lookahead" over the one of this name. A scenario that does not call
   * this gets it over its first heuristic, or over "random" if it has none.
   */
  public static List<Heuristic> after(List<Heuristic> heuristics, String base) {
    List<String> names = heuristics.stream().map(Heuristic::name).toList();
    if (!names.contains(base)) {
      throw Names.unknown("heuristic", base, names);
    }
    return Heuristic.merged(heuristics, List.of(over(heuristics.get(names.indexOf(base)))));
  }

  private static Heuristic over(Heuristic base) {
    List<Knob> knobs = new ArrayList<>(base.knobs());
    knobs.add(WIDTH);
    int last = base.knobs().size();
    return new Heuristic(
        NAME,
        "clairvoyant: plays a heuristic's best few choices to the end",
        base.suits(),
        List.copyOf(knobs),
        (unused, values) ->
            new Lookahead(
                spec -> base.factory().create(spec, Arrays.copyOf(values, last)),
                (int) values[last]));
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
    int[] tried = candidates(rule, seen);
    if (tried.length == 1) {
      return tried[0];
    }
    Snapshot now = own.snapshot();
    int best = tried[0];
    double bestReturn = Double.NEGATIVE_INFINITY;
    for (int action : tried) {
      double total = own.step(action);
      while (!own.done()) {
        total += own.step(rule.act(seen));
      }
      own.restore(now);
      if (total > bestReturn) {
        best = action;
        bestReturn = total;
      }
    }
    return best;
  }

  /** The base's own action, which may defer, and then the rows that it scores highest. */
  private int[] candidates(Policy rule, Observation seen) {
    double[] scores = rule.scores(seen);
    IntStream rows =
        IntStream.range(0, seen.legalCount())
            .map(seen::legalAt)
            .boxed()
            .sorted(Comparator.comparingDouble(row -> -scores[row]))
            .mapToInt(Integer::intValue);
    return IntStream.concat(IntStream.of(rule.act(seen)), rows).distinct().limit(width).toArray();
  }
}
