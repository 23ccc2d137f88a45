package org.clustergym.internal.scenario;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.clustergym.InputException;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.JobRecord;

/**
 * A source that can replay the log of a real cluster, and say what it knows of that cluster. Each
 * {@link JobRecord} of such a replay has its {@link JobRecord#logged}.
 */
public interface ReplaySource extends EpisodeSource {
  /**
   * The setting by which each arrival is up to so many seconds late, as the episode's seed says.
   */
  String JITTER = "workload.jitter_s";

  LogCluster cluster();

  /** The name of the policy that is nearest to what the cluster's own scheduler does. */
  String ownPolicy();

  /** The scenario's settings that are nearest to that scheduler, where its defaults are not. */
  default Map<String, Object> ownScenarioSettings() {
    return Map.of();
  }

  /** The scenario's settings under which a replay best tells when the pending jobs will start. */
  default Map<String, Object> settingsForForecast() {
    return Map.of();
  }

  /** How many processors there are, if jobs take any of them, whatever their machines. */
  default OptionalInt pooledProcessors() {
    return OptionalInt.empty();
  }

  /** The modelled settings of the cluster's scheduler that are in effect, under its own names. */
  default Map<String, String> ownSettings() {
    return Map.of();
  }

  /** The scenario's settings that apply KEY=VALUE[,KEY=VALUE] to {@link #ownSettings}. */
  default Map<String, Object> settingsForChange(String change) {
    throw new InputException(
        "'%s' changes a setting of the cluster's scheduler, and this log came with none. Leave it out"
            .formatted(change));
  }

  /** The keys of {@link #ownSettings} that weigh the factors of a job's priority in this log. */
  default List<String> priorityWeights() {
    return List.of();
  }

  /**
   * A sentence for each thing that may have made jobs wait, and that the replay lacks or the log
   * cannot show.
   */
  default List<String> unmodelled() {
    return List.of();
  }

  /** When the log was exported, on its own clock. */
  default OptionalLong exportMicros() {
    return OptionalLong.empty();
  }

  /** The share of the log's span for which a machine of {@link #cluster} is in the cluster. */
  default double presentShare(int machine) {
    return 1;
  }
}
