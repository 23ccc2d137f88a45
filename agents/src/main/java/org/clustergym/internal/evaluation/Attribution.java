package org.clustergym.internal.evaluation;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.Explainable;
import org.clustergym.env.Expression;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Observation;
import org.clustergym.internal.lanes.Lanes;

/** Which of a policy's inputs matter, found by changing one at a time and scoring again. */
public final class Attribution {
  /** An episode is judged by about so many of its decisions. */
  private static final int MOST_DECISIONS = 2000;

  /**
   * An input's part in the lead of the best choice over the next best.
   *
   * @param lead how much of the lead would go if the next best had the same value as the best
   */
  public record Reason(String input, float chosen, float runnerUp, double lead, String meaning) {}

  /** The next best action that scores less, how far behind it is, and why; the strongest first. */
  public record Contrast(int runnerUp, double lead, List<Reason> reasons) {}

  /**
   * An input's part in an episode.
   *
   * @param changed the share of the decisions that would go another way if it told nothing
   */
  public record Importance(String input, double changed, String meaning) {}

  private Attribution() {}

  /**
   * It has no reasons if all choices score the same.
   *
   * @param rival an action to compare with in place of the next best, if the policy scores it; or
   *     -1
   */
  public static Contrast contrast(Explainable policy, Observation seen, int rival) {
    FeatureTable table = policy.table();
    int rows = table.read(seen);
    float[] scores = Arrays.copyOf(policy.rescore(), rows);
    int best = Lanes.firstOfMost(scores, 1, rows);
    int next =
        IntStream.range(0, rows)
            .filter(row -> scores[row] < scores[best])
            .boxed()
            .max(
                Comparator.comparing((Integer row) -> table.action(row) == rival)
                    .thenComparingDouble(row -> scores[row]))
            .orElse(best);
    double lead = (double) scores[best] - scores[next];
    List<Reason> reasons =
        table.inputs().stream()
            .filter(
                input ->
                    !input.value().isShared()
                        && input.value().values()[best] != input.value().values()[next])
            .map(
                input -> {
                  float[] values = input.value().values();
                  float own = values[next];
                  values[next] = values[best];
                  float[] again = policy.rescore();
                  values[next] = own;
                  return new Reason(
                      input.name(),
                      values[best],
                      own,
                      lead - ((double) again[best] - again[next]),
                      input.meaning());
                })
            .filter(reason -> Double.isFinite(reason.lead))
            .sorted(Comparator.comparingDouble(reason -> -Math.abs(reason.lead)))
            .toList();
    return new Contrast(table.action(next), lead, reasons);
  }

  /**
   * Plays an episode from its start, twice. An input tells nothing once each choice has its mean
   * over the choices or, if they all share it, its mean over the episode.
   */
  public static List<Importance> importances(Explainable policy, Env env) {
    FeatureTable table = policy.table();
    double[] means = new double[table.inputs().size()];
    int[] changed = new int[means.length];
    int decisions =
        play(
            policy,
            env,
            1,
            () -> Arrays.setAll(means, i -> means[i] + table.inputs().get(i).value().value()));
    int judged =
        play(
            policy,
            env,
            1 + decisions / MOST_DECISIONS,
            () -> {
              int best = Lanes.firstOfMost(policy.rescore(), 1, table.rows());
              for (int i = 0; i < means.length; i++) {
                changed[i] +=
                    bestWithout(policy, table.inputs().get(i).value(), means[i] / decisions) == best
                        ? 0
                        : 1;
              }
            });
    return IntStream.range(0, means.length)
        .mapToObj(
            i ->
                new Importance(
                    table.inputs().get(i).name(),
                    (double) changed[i] / Math.max(1, judged),
                    table.inputs().get(i).meaning()))
        .sorted(Comparator.comparingDouble(importance -> -importance.changed))
        .toList();
  }

  /**
   * Reads the table at every so many decisions that have a choice, and returns how often it did.
   */
  private static int play(Explainable policy, Env env, int every, Runnable atDecision) {
    Observation seen = env.reset(env.seed(), env.episode());
    env.prepare(policy);
    int read = 0;
    for (int decisions = 0; !env.done(); env.step(policy.act(seen))) {
      if (policy.table().hasChoice(seen) && decisions++ % every == 0) {
        policy.table().read(seen);
        atDecision.run();
        read++;
      }
    }
    return read;
  }

  private static int bestWithout(Explainable policy, Expression input, double meanIfShared) {
    int rows = policy.table().rows();
    float[] values = input.values();
    float[] own = Arrays.copyOf(values, input.isShared() ? 1 : rows);
    double mean =
        input.isShared()
            ? meanIfShared
            : IntStream.range(0, rows).mapToDouble(row -> own[row]).average().orElseThrow();
    Arrays.fill(values, 0, own.length, (float) mean);
    int best = Lanes.firstOfMost(policy.rescore(), 1, rows);
    System.arraycopy(own, 0, values, 0, own.length);
    return best;
  }
}
