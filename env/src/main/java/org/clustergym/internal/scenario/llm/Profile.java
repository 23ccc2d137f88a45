package org.clustergym.internal.scenario.llm;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.clustergym.InputException;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.Json;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;

/**
 * One model on one kind of GPU: the engine's limits, and the length of a step in picoseconds.
 *
 * @param floorPs the least that the dense layers take, which is the time to read the weights
 * @param basePs with {@code tokenPs} for each token, what they take above that
 * @param pairPs for each pair of tokens that prefill attends to
 * @param contextTokenPs for each token of the decoding requests' contexts
 * @param mixedContextTokenPs the same in a step that also prefills
 * @param measuredContextTokens the longest context that the times were measured at
 */
record Profile(
    int kvBlocks,
    int tokenBudget,
    int maxRunning,
    long floorPs,
    long basePs,
    long tokenPs,
    long pairPs,
    long contextTokenPs,
    long mixedContextTokenPs,
    int measuredContextTokens)
    implements StateCopy.Fixed {
  static final Format<Profile> FORMAT = Format.of("clustergym-replica-profile", Profile.class);
  static final List<String> BUILT_IN =
      List.of("rtx-pro-6000", "rtx-pro-6000-refit", "rtx-4090", "h100");
  static final long PICOS_PER_MICRO = 1_000_000;

  // With these limits and that on a request's tokens, a step's length fits a long.
  private static final int MAX_BLOCKS = 10_000_000;
  private static final int MAX_BUDGET = 131_072;
  private static final int MAX_RUNNING = 8192;

  Profile {
    require("kv_blocks", kvBlocks, 1, MAX_BLOCKS);
    require("token_budget", tokenBudget, 1, MAX_BUDGET);
    require("max_running", maxRunning, 1, MAX_RUNNING);
    require("floor_ps", floorPs, PICOS_PER_MICRO, 10_000_000_000_000L);
    require("base_ps", basePs, 0, 10_000_000_000_000L);
    require("token_ps", tokenPs, 0, 1_000_000_000_000L);
    require("pair_ps", pairPs, 0, 1_000_000);
    require("context_token_ps", contextTokenPs, 0, 50_000_000);
    require("mixed_context_token_ps", mixedContextTokenPs, 0, 50_000_000);
  }

  private static void require(String key, long value, long least, long most) {
    if (value < least || value > most) {
      throw new InputException(
          "a profile's %s must be from %,d to %,d, not %,d".formatted(key, least, most, value));
    }
  }

  /** One of {@link #BUILT_IN}, or a file. */
  static Profile named(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    if (BUILT_IN.contains(lower)) {
      return FORMAT.fromJson(Json.packaged("profiles/" + lower + ".json"), lower);
    }
    if (!Files.exists(Path.of(name))) {
      throw new InputException(
          "there is no profile '%s'. Name a file from `fit`, or one of %s"
              .formatted(name, String.join(", ", BUILT_IN)));
    }
    return FORMAT.read(Path.of(name));
  }

  /** With the limits that the settings give. Those that are 0 stay. */
  Profile limitedBy(Settings settings) {
    return new Profile(
        limit(settings, "replica.kv_blocks", MAX_BLOCKS, kvBlocks),
        limit(settings, "replica.token_budget", MAX_BUDGET, tokenBudget),
        limit(settings, "replica.max_running", MAX_RUNNING, maxRunning),
        floorPs,
        basePs,
        tokenPs,
        pairPs,
        contextTokenPs,
        mixedContextTokenPs,
        measuredContextTokens);
  }

  private static int limit(Settings settings, String key, int most, int own) {
    int given = settings.integer(key, 0, most);
    return given == 0 ? own : given;
  }

  /** The pairs that these tokens attend to, after so many that have their KV. */
  static long pairs(long done, long tokens) {
    return tokens * done + tokens * (tokens + 1) / 2;
  }

  long stepPicos(long tokens, long pairs, long context) {
    return Math.max(floorPs, basePs + tokenPs * tokens)
        + pairPs * pairs
        + (pairs > 0 ? mixedContextTokenPs : contextTokenPs) * context;
  }

  /** What the rest of a prompt adds to the steps that it shares. */
  long prefillMicros(int done, int promptTokens) {
    int tokens = promptTokens - done;
    return (long) (1e-6 * (tokenPs * tokens + (double) pairPs * (double) pairs(done, tokens)));
  }
}
