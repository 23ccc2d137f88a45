package org.clustergym.internal.evaluation;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import org.clustergym.InputException;
import org.clustergym.env.Catalog;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/**
 * A fixed list of episodes, which every policy meets alike.
 *
 * @param split the split that they are drawn from, or {@link #LISTED}
 * @param file the list, if they are from one
 * @param overlapOfFirst the share of their data that two of the first so many have in common
 * @param cursors makes, for one thread, a function from a position to an environment reset to it
 */
public record Episodes(
    Scenario scenario,
    String split,
    @Nullable Path file,
    long seed,
    int count,
    IntToDoubleFunction overlapOfFirst,
    Function<Scenario, IntFunction<Env>> cursors) {
  public static final String LISTED = "listed";
  public static final int MAX_EPISODES = 1_000_000;

  public Episodes {
    if (count < 1 || count > MAX_EPISODES) {
      throw new InputException("episodes must be from 1 to " + MAX_EPISODES + ", not " + count);
    }
  }

  /**
   * The split where the user names none. It never depends on the policy: it is the test split,
   * except that a user's own log is played whole if no number of episodes is given.
   *
   * @param trained a policy that is to play and may have learnt from the log, which is then refused
   */
  public static String defaultSplit(Scenario scenario, boolean counted, Optional<String> trained) {
    if (counted || !scenario.source().playsWhole()) {
      return "test";
    }
    if (trained.isPresent()) {
      throw new InputException(
          trained.get()
              + " may have been trained on this log, so name the split. Use test for it and for its baselines, or all if it never saw the log");
    }
    return TimeSplit.ALL;
  }

  /**
   * The episodes that a user asks for; 100 if {@code count} is null. They are never more than the
   * split has different ones, since a copy of an episode adds nothing.
   */
  public static Episodes asked(
      Scenario scenario, String split, long seed, @Nullable Integer count) {
    if (!scenario.splits().contains(split)) {
      throw Names.unknown("split", split, scenario.splits());
    }
    Episodes all = drawn(scenario, split, seed, count == null ? 100 : count);
    return count != null && drawsFaults(scenario.config())
        ? all
        : all.first(scenario.source().episodesUpTo(split, all.count));
  }

  /** Random faults make each episode of the same jobs a different one. */
  private static boolean drawsFaults(Settings config) {
    return config.asText().keySet().stream()
        .anyMatch(key -> key.startsWith("faults.per_") && config.number(key, 0, 1e9) > 0);
  }

  /**
   * The first episodes of a seed's list: those that {@code reset(seed)}, {@code reset()}... give.
   */
  public static Episodes drawn(Scenario scenario, String split, long seed, int count) {
    return new Episodes(
        scenario,
        split,
        null,
        seed,
        count,
        first -> scenario.source().overlap(split),
        played -> {
          Env env = played.newEnv(split);
          return index -> reset(env, seed, index);
        });
  }

  /** The episodes of a CSV file. The seed only affects random policies. */
  public static Episodes listed(Scenario scenario, Path file, long seed) {
    EpisodeSource.Listed rows = scenario.source().listed(file);
    return new Episodes(
        scenario,
        LISTED,
        file,
        seed,
        rows.episodes().size(),
        rows.overlapOfFirst(),
        played -> index -> reset(new Env(played, rows.episodes().get(index), LISTED), seed, index));
  }

  /**
   * For one thread: a function from a position to an environment that is reset to it, and refuses
   * illegal actions.
   */
  public IntFunction<Env> newCursor() {
    return cursors.apply(scenario.with(Map.of("actions.strict", true)));
  }

  /** Refuses a line that holds only for episodes that are played to their end. */
  public void requireWhole(String line) {
    if (scenario.config().wholeNumber("episode.max_steps", 0, Long.MAX_VALUE) > 0) {
      throw new InputException(
          "there is no %s under episode.max_steps, since an episode that is cut short has only its cost so far. Set it to 0"
              .formatted(line));
    }
  }

  public Statistics statistics() {
    return Statistics.of(count, overlapOfFirst.applyAsDouble(count));
  }

  /** The command that plays a policy on these episodes. */
  public String command(String policy) {
    List<String> words =
        new ArrayList<>(List.of("clustergym", "evaluate", scenario.id(), "--policy", policy));
    words.addAll(
        file == null ? List.of("--split", split) : List.of("--episodes-from", file.toString()));
    Collections.addAll(
        words, "--episodes", Integer.toString(count), "--seed", Long.toUnsignedString(seed));
    changedSettings()
        .forEach((key, value) -> Collections.addAll(words, "--set", key + "=" + value));
    return shellLine(words);
  }

  /** A command that a shell splits into these words. */
  public static String shellLine(List<String> words) {
    return words.stream().map(Episodes::quoted).collect(Collectors.joining(" "));
  }

  /** The scenario's settings that differ from its defaults. */
  public Map<String, String> changedSettings() {
    Map<String, String> changed = scenario.config().asText();
    if (Scenario.ids().contains(scenario.id())) {
      changed.entrySet().removeAll(Catalog.defaults(scenario.id()).asText().entrySet());
    }
    return changed;
  }

  private static String quoted(String word) {
    return word.matches("[\\w./:=+,@-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  public Episodes first(int limit) {
    return with(Math.min(count, limit), cursors);
  }

  public Episodes range(int from, int to) {
    return with(
        to - from,
        played -> {
          IntFunction<Env> whole = cursors.apply(played);
          return index -> whole.apply(from + index);
        });
  }

  /** The same episodes, with a limit on the rows if this policy takes only a fixed shape. */
  public Episodes shapedFor(String policy) {
    return PolicyNames.needsFixedShape(policy, scenario) ? in(scenario.withFixedShape()) : this;
  }

  /** The same episodes, in a scenario that differs only in what it shows. */
  public Episodes in(Scenario other) {
    return new Episodes(other, split, file, seed, count, overlapOfFirst, cursors);
  }

  /** The same episodes, with the actions that a policy is made for. */
  public Episodes forPolicy(String policy) {
    return with(count, played -> cursors.apply(PolicyNames.scenarioOnlyFor(policy, played)));
  }

  private Episodes with(int newCount, Function<Scenario, IntFunction<Env>> newCursors) {
    return new Episodes(scenario, split, file, seed, newCount, overlapOfFirst, newCursors);
  }

  private static Env reset(Env env, long seed, int index) {

    env.reset(seed, index);
    return env;
  }
}
