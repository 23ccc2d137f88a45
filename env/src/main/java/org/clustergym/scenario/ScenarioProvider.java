package org.clustergym.scenario;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.clustergym.Internal;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.store.TraceStore;

/**
 * Offers scenarios to commands and to Python, through {@link java.util.ServiceLoader}. Ours and
 * yours are found in the same way. One that has heuristics also implements {@code
 * org.clustergym.env.Baselines}.
 */
public interface ScenarioProvider {
  /** The ids of its scenarios, each like "Name-v0". Two scenarios of one id are an error. */
  List<String> ids();

  /**
   * A scenario's "description" and its default settings, as JSON that may hold comments. The
   * settings of every scenario are added. Without "splits" it has train, validation and test, which
   * are separate random streams.
   */
  default String defaults(String id) {
    return Disk.resource("configs/scenarios/" + id + ".json");
  }

  /** Reads whatever data the settings name. */
  EpisodeSource load(Settings settings);

  /** The settings whose values name a file. */
  default List<String> fileSettings() {
    return List.of();
  }

  /** Its scenario, if that is the one in which {@code whatif} replays stores of this format. */
  default Optional<String> replaying(String traceFormat) {
    return Optional.empty();
  }

  /**
   * What a {@link Calibration} found: figures by name for {@code --json}, and the same in words.
   */
  record Calibrated(Map<String, Number> figures, String summary) {}

  /** Makes a file that a scenario's settings can name, from a user's measurements. */
  @FunctionalInterface
  interface Calibration {
    /** {@code settings} are those of the provider's first scenario, with the user's changes. */
    Calibrated run(Path measurements, Settings settings, Path out);
  }

  /** What {@code fit} does with a file. */
  default Optional<Calibration> calibration() {
    return Optional.empty();
  }

  /** What {@link #fit} made: a model of this many kinds of machine and of task, for a scenario. */
  @Internal
  record Fitted(int machineShapes, int taskClasses, String scenario) {}

  /** Fits its synthetic generator to a store and writes the model, if the store is of its kind. */
  @Internal
  default Optional<Fitted> fit(TraceStore store, Map<String, String> settings, Path out) {
    return Optional.empty();
  }
}
