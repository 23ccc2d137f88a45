package org.clustergym.scenario;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import org.clustergym.InputException;
import org.clustergym.Internal;

/**
 * A scenario with its settings and its data: where its episodes come from. Threads share it. Only
 * {@link #open} is needed. One that has inputs of its own for agents also implements {@code
 * org.clustergym.env.AgentInputs}.
 */
@FunctionalInterface
public interface EpisodeSource {
  /**
   * New dynamics over the episodes of a split. They declare their columns and their cluster now.
   */
  Dynamics open(String split, Columns columns, Ledger ledger);

  /** What episodes are scored by. For a measure of your own, call {@link Ledger#addToScore}. */
  default Measured score() {
    return Ledger.MEAN_COMPLETION;
  }

  /** Identifies the data behind the episodes, as {@link Trace#fingerprint} does. */
  default String fingerprint() {
    return "synthetic";
  }

  /** Whether a stored run, result or snapshot is of this data. */
  default boolean matches(String storedFingerprint) {
    return fingerprint().equals(storedFingerprint);
  }

  /** What a snapshot was played under if it lacks one of these settings, which came after it. */
  @Internal
  default Map<String, String> settingsOfEarlierSnapshots() {
    return Map.of();
  }

  /** A sentence for each way in which the settings change its trace. */
  default List<String> alterations() {
    return List.of();
  }

  /**
   * The settings under which a heuristic of its own is shown only its choice, which is quicker. It
   * must choose among the rows that any other policy would see.
   */
  default Map<String, Object> settingsForRule(String heuristic) {
    return Map.of();
  }

  /**
   * The settings that limit its rows of waiting work, where 0 is no limit. Each has the value that
   * takes the place of 0 where the shape must be fixed.
   */
  default Map<String, Integer> fixedShape() {
    return Map.of();
  }

  /** Whether its clock counts time. */
  default boolean timed() {
    return true;
  }

  /** Whether it is a user's own log, which is played whole unless a split or a count is named. */
  default boolean playsWhole() {
    return false;
  }

  /**
   * The share of its data that an episode of the split has in common with another, on average: 0
   * where each is generated anew, and 1 where all are the same.
   */
  default double overlap(String split) {
    return 0;
  }

  /** How many different episodes the split has, if fewer than this. */
  default int episodesUpTo(String split, int limit) {
    return limit;
  }

  /**
   * A cluster whose size is one number, which lets {@code whatif} answer for its logs.
   *
   * @param unit what it counts, such as "replicas"
   * @param sizeKey the setting that counts them, from 1 to {@code most}
   * @param loadKey the setting that makes work arrive so many times as fast
   * @param measures those that an answer shows beside the score
   */
  record Fleet(String unit, String sizeKey, int most, String loadKey, List<String> measures) {}

  /** Its cluster, if that is a {@link Fleet}. The split "all" must then be the whole log. */
  default Optional<Fleet> fleet() {
    return Optional.empty();
  }

  /** Makes dynamics, as {@link #open} does. */
  @FunctionalInterface
  interface Opener {
    /** The dynamics declare their columns and their cluster now. */
    Dynamics open(Columns columns, Ledger ledger);
  }

  /**
   * Episodes that the user has listed.
   *
   * @param episodes for each, dynamics that always draw it
   * @param overlapOfFirst as {@link #overlap}, among the first so many
   */
  record Listed(List<Opener> episodes, IntToDoubleFunction overlapOfFirst) {}

  /** Reads the file of {@code evaluate --episodes-from}. */
  default Listed listed(Path file) {
    throw new InputException(
        "this scenario takes no list of episodes, such as " + file + ". Name a split");
  }
}
