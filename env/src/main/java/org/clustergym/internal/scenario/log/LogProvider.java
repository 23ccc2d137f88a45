package org.clustergym.internal.scenario.log;

import java.util.List;
import org.clustergym.env.Baselines;
import org.clustergym.env.Heuristic;
import org.clustergym.internal.placement.heuristic.PackingHeuristics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** A user's own log of machines and tasks. */
public final class LogProvider implements ScenarioProvider, Baselines {
  @Override
  public List<String> ids() {
    return List.of("Custom-v0");
  }

  @Override
  public EpisodeSource load(Settings config) {
    return new CustomSource(config);
  }

  @Override
  public List<Heuristic> heuristics() {
    return PackingHeuristics.ALL;
  }
}
