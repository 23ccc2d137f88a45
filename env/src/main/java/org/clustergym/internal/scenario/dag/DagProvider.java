package org.clustergym.internal.scenario.dag;

import java.util.List;
import org.clustergym.env.Baselines;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Lookahead;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** Jobs that are graphs of stages, on Spark's executors. */
public final class DagProvider implements ScenarioProvider, Baselines {
  @Override
  public List<String> ids() {
    return List.of("SparkDag-v0");
  }

  @Override
  public EpisodeSource load(Settings config) {
    return new DagSource(config);
  }

  @Override
  public List<Heuristic> heuristics() {
    return Lookahead.after(DagRules.HEURISTICS, "sjf-cp");
  }
}
