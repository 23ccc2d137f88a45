package org.clustergym.internal.scenario.llm;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.clustergym.env.Baselines;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Lookahead;
import org.clustergym.internal.trace.llm.RequestFormat;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.Settings;

/** Requests to a language model, routed among the replicas that serve it. */
public final class LlmProvider implements Baselines {
  private static final String ID = "LlmRoute-v0";

  @Override
  public List<String> ids() {
    return List.of(ID);
  }

  @Override
  public EpisodeSource load(Settings settings) {
    return new LlmSource(settings);
  }

  @Override
  public List<Heuristic> heuristics() {
    return Lookahead.after(Routers.HEURISTICS, "lmetric");
  }

  @Override
  public Optional<String> replaying(String traceFormat) {
    return Stream.of(RequestFormat.MOONCAKE, RequestFormat.AZURE, RequestFormat.OWN)
            .anyMatch(format -> format.name().equals(traceFormat))
        ? Optional.of(ID)
        : Optional.empty();
  }

  @Override
  public Optional<Calibration> calibration() {
    return Optional.of(ProfileFit::run);
  }
}
