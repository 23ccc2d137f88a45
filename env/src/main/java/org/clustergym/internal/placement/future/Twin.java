package org.clustergym.internal.placement.future;

import java.util.Map;
import java.util.function.Function;
import org.clustergym.env.Futures;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.Placement;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Settings;

/**
 * A second simulator, whose episodes begin as the real one stands now and go on as a {@link
 * Forecast} draws them. Its machines stay as they are.
 */
public final class Twin implements Futures {
  private final Simulator real;
  private final WorkloadSampler realSampler;
  private final Forecast forecast;
  private final Handover handover;
  private final Placement dynamics;
  private final Observation seen;

  public Twin(
      PlacementSource source,
      Settings config,
      WorkloadSampler realSampler,
      Simulator real,
      Function<Simulator, TwinRules> rules) {
    this.real = real;
    this.realSampler = realSampler;
    forecast = new Forecast(source.sampler("train"), real.workload().resourceNames());
    handover = new Handover(real, forecast, rules);
    Scenario plain =
        new Scenario(
            "", config.with(Map.of("observation.features", "", "observation.queue", 1)), source);
    Columns columns = plain.newColumns();
    dynamics = new Placement(source, handover, columns);
    seen = new Observation(plain, dynamics, columns);
  }

  @Override
  public Spec spec() {
    return seen.spec();
  }

  @Override
  public void beginNow(long spanMicros) {
    forecast.goOnFrom(
        Past.soFar(real, realSampler::traits),
        Math.min(spanMicros, real.workload().horizonMicros() - real.nowMicros()));
    dynamics.forgetDraw();
  }

  @Override
  public double returnOf(long seed, int row, Policy then) {
    handover.choose(real.machineOfRow()[row]);
    dynamics.reset(seed);
    for (boolean jumped = true; !dynamics.done(); jumped = false) {
      seen.update(jumped);
      dynamics.act(then.act(seen));
    }
    // The score is a mean, in which a busy future would count for less than a quiet one.
    return dynamics.collectReward() * dynamics.simulator().workload().queuedTasks();
  }
}
