package org.clustergym.env;

import java.util.Map;
import java.util.TreeMap;
import org.clustergym.Internal;

/**
 * An {@link org.clustergym.scenario.EpisodeSource} that works out an agent's inputs. Under any
 * other, they are the choices' columns and those of the single rows.
 */
@FunctionalInterface
public interface AgentInputs {
  /** The value of {@code network.inputs} in runs from release 0.1.0, which may still be resumed. */
  @Internal String ORIGINAL = "original";

  /** The inputs of a new agent. */
  InputSet inputs();

  /** Those and any others that a network may take here, by the values of {@code network.inputs}. */
  @Internal
  default Map<String, InputSet> inputSets() {
    return new TreeMap<>(Map.of("latest", inputs(), ORIGINAL, inputs()));
  }
}
