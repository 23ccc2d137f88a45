package org.clustergym.internal.scenario.staging;

import java.util.List;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** Jobs whose files must reach their node before they run. */
public final class StagingProvider implements ScenarioProvider {
  @Override
  public List<String> ids() {
    return List.of("Staging-v0");
  }

  @Override
  public EpisodeSource load(Settings config) {
    return new StagingSource(config);
  }
}
