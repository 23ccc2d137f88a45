package org.clustergym.internal.scenario.batch;

import java.util.List;
import java.util.Optional;
import org.clustergym.env.Baselines;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Lookahead;
import org.clustergym.internal.trace.batch.BatchFormat;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** A batch system, in which the policy picks which waiting job goes next. */
public final class BatchProvider implements ScenarioProvider, Baselines {
  @Override
  public List<String> ids() {
    return List.of("Batch-v0", "RlScheduler-v0");
  }

  @Override
  public Optional<String> replaying(String traceFormat) {
    return List.of(BatchFormat.SWF.name(), BatchFormat.SACCT.name()).contains(traceFormat)
        ? Optional.of("Batch-v0")
        : Optional.empty();
  }

  @Override
  public EpisodeSource load(Settings config) {
    return new BatchSource(config);
  }

  @Override
  public List<Heuristic> heuristics() {
    return Lookahead.after(Heuristic.merged(Rules.HEURISTICS, TrueRunTimes.HEURISTICS), "saf");
  }
}
