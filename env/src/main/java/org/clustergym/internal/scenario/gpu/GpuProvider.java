package org.clustergym.internal.scenario.gpu;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.clustergym.env.Baselines;
import org.clustergym.env.Catalog;
import org.clustergym.env.Greedy;
import org.clustergym.env.Heuristic;
import org.clustergym.internal.placement.heuristic.PackingHeuristics;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** Nodes with GPUs, which pods take whole or in shares. */
public final class GpuProvider implements ScenarioProvider, Baselines {
  @Override
  public List<String> ids() {
    return List.of("GpuPack-v0", "GpuSynth-v0");
  }

  @Override
  public EpisodeSource load(Settings config) {
    return new GpuSource(
        config,
        config.choice("workload.source", List.of("gpu-trace", "gpu-synthetic")).equals("gpu-trace")
            ? GpuLists.stored(config)
            : GpuModel.generate(config));
  }

  @Override
  public List<String> fileSettings() {
    return List.of("workload.model");
  }

  @Override
  public Optional<Fitted> fit(TraceStore store, Map<String, String> settings, Path out) {
    if (!store.has(Table.GPU_PODS)) {
      return Optional.empty();
    }
    GpuModel model =
        GpuModel.fit(
            GpuLists.stored(
                Catalog.defaults("GpuPack-v0")
                    .with(Map.of("workload.trace", store.name()))
                    .with(settings)));
    GpuModel.FORMAT.write(out, model);
    return Optional.of(new Fitted(model.nodes().size(), model.pods().size(), "GpuSynth-v0"));
  }

  @Override
  public List<Heuristic> heuristics() {
    return PackingHeuristics.with(
        new Heuristic(
            "random",
            "any legal choice, and any GPU that fits",
            (spec, knobs) -> new RandomDevice()),
        PackingHeuristics.greedy("best-fit", "the least CPU and GPU left", GpuScores::bestFit),
        PackingHeuristics.greedy(
            "dot-product", "the least request times free", GpuScores::dotProduct),
        new Heuristic(
            "gpu-clustering",
            "for GPUs, as in GpuSynth-v0: nodes that run pods of the same size",
            (spec, knobs) -> new Greedy(GpuScores.clustering(spec))),
        PackingHeuristics.greedy(
            "gpu-packing",
            "for GPUs, as in GpuSynth-v0: used devices, then used nodes",
            GpuScores::packing),
        new Heuristic(
            "fgd",
            "for GPUs, as in GpuSynth-v0: the least growth in fragmentation",
            (spec, knobs) -> new Fgd(spec)));
  }
}
