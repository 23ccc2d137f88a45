package org.clustergym.internal.scenario.staging;

import java.util.List;
import org.clustergym.env.Baselines;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Heuristic.Knob;
import org.clustergym.internal.placement.heuristic.PackingHeuristics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** Jobs whose files must reach their node before they run. */
public final class StagingProvider implements ScenarioProvider, Baselines {
  @Override
  public List<String> ids() {
    return List.of("Staging-v0");
  }

  @Override
  public EpisodeSource load(Settings config) {
    return new StagingSource(config);
  }

  @Override
  public List<Heuristic> heuristics() {
    return PackingHeuristics.with(
        new Heuristic(
            "data-local",
            "for Staging-v0: the fewest missing bytes",
            (spec, knobs) -> StagingScores.dataLocal(spec)),
        new Heuristic(
            "load-balance",
            "for Staging-v0: the largest share of free CPU",
            (spec, knobs) -> StagingScores.loadBalance(spec)),
        new Heuristic(
            "earliest-completion",
            "for Staging-v0: the earliest estimated completion",
            (spec, knobs) -> StagingScores.thrifty(spec, 0)),
        new Heuristic(
            "thrifty",
            "for Staging-v0: earliest completion + lambda x link time, lambda chosen on validation",
            (spec, knobs) -> StagingScores.thrifty(spec, knobs[0]),
            Knob.scale("thrifty_lambda")));
  }
}
