package org.clustergym.internal.scenario.slice;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.clustergym.env.Baselines;
import org.clustergym.env.Catalog;
import org.clustergym.env.Heuristic;
import org.clustergym.internal.placement.heuristic.PackingHeuristics;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** A few machines of a Borg cell, real or synthetic, with the tasks that ran on them. */
public final class SliceProvider implements ScenarioProvider, Baselines {
  @Override
  public List<String> ids() {
    return List.of("BorgRepack-v0", "BorgOnline-v0", "BorgSynth-v0", "BorgSynth-v1");
  }

  @Override
  public EpisodeSource load(Settings config) {
    return config
            .choice("workload.source", List.of("borg-slice", "borg-synthetic"))
            .equals("borg-slice")
        ? new BorgSlices(config)
        : new BorgGenerator(config);
  }

  @Override
  public List<String> fileSettings() {
    return List.of("workload.model");
  }

  @Override
  public Optional<Fitted> fit(TraceStore store, Map<String, String> settings, Path out) {
    if (!store.has(Table.TASK_EVENTS)) {
      return Optional.empty();
    }
    BorgModel model =
        BorgFitter.fit(
            Catalog.defaults("BorgRepack-v0")
                .with(Map.of("workload.trace", store.name()))
                .with(settings));
    BorgModel.FORMAT.write(out, model);
    return Optional.of(
        new Fitted(
            model.machines().size(),
            model.residents().size() + model.arrivals().size(),
            "BorgSynth-v0"));
  }

  @Override
  public List<Heuristic> heuristics() {
    return PackingHeuristics.WITH_ROLLOUT;
  }
}
