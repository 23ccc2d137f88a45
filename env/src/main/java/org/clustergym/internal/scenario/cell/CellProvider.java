package org.clustergym.internal.scenario.cell;

import java.util.List;
import org.clustergym.env.Baselines;
import org.clustergym.env.Heuristic;
import org.clustergym.internal.placement.heuristic.PackingHeuristics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** A whole Borg cell, with preemption, constraints and machines that come and go. */
public final class CellProvider implements ScenarioProvider, Baselines {
  @Override
  public List<String> ids() {
    return List.of("BorgCell-v0", "BorgCell-v1");
  }

  @Override
  public EpisodeSource load(Settings config) {
    return new BorgCell(config);
  }

  @Override
  public List<Heuristic> heuristics() {
    return PackingHeuristics.WITH_ROLLOUT;
  }
}
