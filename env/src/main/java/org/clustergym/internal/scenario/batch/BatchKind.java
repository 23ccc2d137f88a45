package org.clustergym.internal.scenario.batch;

import java.util.List;
import java.util.Optional;
import org.clustergym.internal.config.Config;
import org.clustergym.internal.sim.Kind;
import org.clustergym.internal.sim.Source;
import org.clustergym.internal.trace.batch.BatchFormat;

/** A batch system, in which the policy picks which waiting job goes next. */
public final class BatchKind implements Kind {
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
  public Source load(Config config) {
    return new BatchSource(config);
  }
}
