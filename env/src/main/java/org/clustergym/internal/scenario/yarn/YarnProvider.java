package org.clustergym.internal.scenario.yarn;

import java.util.List;
import org.clustergym.env.Baselines;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Heuristic.Knob;
import org.clustergym.internal.placement.heuristic.PackingHeuristics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** Applications in Hadoop YARN's queues, on nodes that send heartbeats and fail. */
public final class YarnProvider implements ScenarioProvider, Baselines {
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

  @Override
  public List<Heuristic> heuristics() {
    return PackingHeuristics.with(
        new Heuristic(
            "data-local",
            "for YarnQueues-v0: the node nearest the input, at once",
            (spec, knobs) -> new DelayScheduling(spec, 0, 0)),
        new Heuristic(
            "delay-scheduling",
            "for YarnQueues-v0: waits a while for a node near the input, tuned on validation",
            (spec, knobs) -> new DelayScheduling(spec, knobs[0], knobs[1]),
            Knob.scale("node_delay_s"),
            Knob.scale("rack_delay_s")));
  }
}
