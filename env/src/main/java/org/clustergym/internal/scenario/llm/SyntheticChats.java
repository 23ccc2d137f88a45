package org.clustergym.internal.scenario.llm;

import java.util.stream.IntStream;
import org.clustergym.internal.trace.llm.RequestLog;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Settings;

/**
 * Synthetic conversations, fitted to no data. Each begins with one of a few system prompts, and a
 * later turn's prompt is the turn before it, its answer and a new message.
 */
record SyntheticChats(int openingTokens, double followUpChance) {
  static final int MAX_OUTPUT = 2000;

  private static final int MAX_PROMPT = 30_000;
  private static final int SYSTEM_PROMPTS = 16;
  private static final double MEAN_GAP_MICROS = 125_000;

  /** A follow-up comes at least this many requests after its turn, and on average twice as many. */
  private static final int LEAST_LAG = 100;

  static SyntheticChats of(Settings settings) {
    return new SyntheticChats(
        settings.integer("synthetic.opening_tokens", 1, MAX_PROMPT),
        settings.number("synthetic.follow_up", 0, 1));
  }

  RequestLog log(int requests, Rng rng) {
    long[] arrivals = new long[requests];
    int[] prompts = new int[requests];
    int[] outputs = new int[requests];
    boolean[] followed = new boolean[requests];
    // The tree has a prefix for each request's whole prompt, and then one for each system prompt.
    int[] parents = new int[requests + SYSTEM_PROMPTS];
    int[] lengths = new int[parents.length];
    for (int node = requests; node < parents.length; node++) {
      parents[node] = RequestLog.NONE;
      lengths[node] = 200 + rng.nextInt(1800);
    }
    for (int row = 0; row < requests; row++) {
      long gap = (long) (MEAN_GAP_MICROS * rng.nextExponential());
      arrivals[row] = row == 0 ? 0 : arrivals[row - 1] + gap;
      int turn = row - (int) (LEAST_LAG * (1 + rng.nextExponential()));
      int message = logNormal(rng, 200, 1.2, MAX_PROMPT);
      if (rng.nextDouble() < followUpChance
          && turn >= 0
          && !followed[turn]
          && prompts[turn] + outputs[turn] + message <= MAX_PROMPT) {
        followed[turn] = true;
        parents[row] = turn;
        prompts[row] = prompts[turn] + outputs[turn] + message;
      } else {
        // Some system prompts are far more popular than others.
        parents[row] = requests + rng.nextInt(1 + rng.nextInt(SYSTEM_PROMPTS));
        int system = lengths[parents[row]];
        prompts[row] = system + logNormal(rng, openingTokens, 1.2, MAX_PROMPT - system);
      }
      lengths[row] = prompts[row];
      outputs[row] = logNormal(rng, 250, 0.8, MAX_OUTPUT);
    }
    return new RequestLog(
        arrivals, prompts, outputs, IntStream.range(0, requests).toArray(), parents, lengths);
  }

  private static int logNormal(Rng rng, double median, double sigma, int most) {
    return (int) Math.min(most, Math.ceil(median * StrictMath.exp(sigma * rng.nextGaussian())));
  }
}
