package org.clustergym.scenario;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import org.clustergym.InputException;
import org.clustergym.env.ClusterState;
import org.clustergym.env.Measure;

/** A scenario with its settings and its data: where its episodes come from. Threads share it. */
public interface EpisodeSource {
  /** New dynamics, for one thread, over the episodes of one of the scenario's splits. */
  Dynamics open(String split);

  Measure score();

  /** The inputs that our own network takes in this scenario. */
  InputSet inputs();

  /** Those and any others that a network may take here, by the values of {@code network.inputs}. */
  default Map<String, InputSet> inputSets() {
    return new TreeMap<>(Map.of("latest", inputs(), "original", inputs().original()));
  }

  /** Identifies the data behind the episodes. */
  String fingerprint();

  /** Whether a stored run, result or snapshot is of this data. */
  default boolean matches(String storedFingerprint) {
    return fingerprint().equals(storedFingerprint);
  }

  /** A sentence for each way in which the settings change its trace. */
  default List<String> alterations() {
    return List.of();
  }

  /**
   * The settings under which a heuristic of its own is shown only its choice, which is quicker. It
   * chooses among the rows that any other policy would see.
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
   * Episodes that the user has listed.
   *
   * @param episodes for each, dynamics that always draw it
   * @param overlapOfFirst as {@link #overlap}, among the first so many
   */
  record Listed(List<Supplier<Dynamics>> episodes, IntToDoubleFunction overlapOfFirst) {}

  default Listed listed(Path file) {
    throw new InputException(
        "this scenario takes no list of episodes, such as " + file + ". Name a split");
  }

  /** Dynamics whose one episode starts at the decision that the caller describes. */
  default Dynamics describe(ClusterState state) {
    throw new InputException(
        "this scenario observes more than a ClusterState describes. Use one whose machines and tasks are only amounts");
  }
}
