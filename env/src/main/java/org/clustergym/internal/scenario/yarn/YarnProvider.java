package org.clustergym.internal.scenario.yarn;

import java.util.List;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** Applications in Hadoop YARN's queues, on nodes that send heartbeats and fail. */
public final class YarnProvider implements ScenarioProvider {
  @Override
  public List<String> ids() {
    return List.of("YarnQueues-v0");
  }

  @Override
  public EpisodeSource load(Settings config) {
    return new YarnSource(config);
  }

  @Override
  public List<String> fileSettings() {
    return List.of(
        "workload.model", "cluster.topology", "yarn.scheduler", "yarn.resource_types", "yarn.site");
  }
}
