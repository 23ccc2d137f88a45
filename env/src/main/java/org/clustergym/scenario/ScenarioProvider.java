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

  /** Its scenario, if that replays stores of this format better than a scenario for any log. */
  @Internal
  default Optional<String> replaying(String traceFormat) {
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
