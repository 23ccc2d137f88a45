package org.clustergym.scenario;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.clustergym.internal.store.TraceStore;

/**
 * A kind of cluster. Each has a folder, and a line in this interface's file in META-INF/services.
 */
public interface ScenarioProvider {
  /** Its scenarios. Each has its settings in {@code configs/scenarios/ID.json}. */
  List<String> ids();

  EpisodeSource load(Settings config);

  /** The settings whose values name a file. */
  default List<String> fileSettings() {
    return List.of();
  }

  /** Its scenario, if that replays stores of this format better than a scenario for any log. */
  default Optional<String> replaying(String traceFormat) {
    return Optional.empty();
  }

  /** What {@link #fit} made: a model of this many kinds of machine and of task, for a scenario. */
  record Fitted(int machineShapes, int taskClasses, String scenario) {}

  /** Fits its synthetic generator to a store and writes the model, if the store is of its kind. */
  default Optional<Fitted> fit(TraceStore store, Map<String, String> settings, Path out) {
    return Optional.empty();
  }
}
