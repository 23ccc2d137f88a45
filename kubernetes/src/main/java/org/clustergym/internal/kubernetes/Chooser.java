package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Catalog;
import org.clustergym.env.Clairvoyant;
import org.clustergym.env.ClusterState;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Formula;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.kube.PodSize;
import org.clustergym.internal.kube.Pods;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.placement.ClusterStateSampler;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.features.LiveFeatures;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Settings;

/**
 * A policy on a live cluster. Its observation is that of {@code Custom-v0}, built by the same code.
 */
final class Chooser {
  private static final String SCENARIO = "Custom-v0";

  private static final String FIX =
      ", which serve lacks. Train one with --set network.inputs=live, or serve pretrained or a heuristic";

  private final Settings config;
  private final String policy;
  private Setup setup;

  /** What the scores of the decision in hand read besides amounts. */
  private List<SimulatorPlugin> terms = List.of();

  /** What has to be made anew when the nodes' resources change. */
  private record Setup(
      List<Resource> resources, Scenario scenario, Function<Spec, Policy> factory) {}

  /** A scenario with no episodes, for the resources that the nodes have. */
  private record Live(List<Resource> resources, Power power, Supplier<List<SimulatorPlugin>> parts)
      implements PlacementSource, ClusterState.Reader {
    @Override
    public WorkloadSampler sampler(String split) {
      throw new UnsupportedOperationException("a live cluster has no episodes");
    }

    @Override
    public String fingerprint() {
      return "live";
    }

    @Override
    public Dynamics describe(ClusterState state, Columns columns) {
      return ClusterStateSampler.of(
          this, state, columns, into -> into.clear(Long.MAX_VALUE / 4), parts.get());
    }
  }

  /** Refuses at once a policy that could not decide. */
  Chooser(String policy, Map<String, String> settings) {
    this.policy = policy;
    config = Catalog.defaults(SCENARIO, settings.keySet()).with(settings);
    if (PolicyNames.isModel(policy)) {
      throw new InputException(
          policy
              + " takes whole observations, with the queue and the time since an episode began"
              + FIX);
    }
    setup =
        setUp(
            Stream.of(PodSize.CPU, PodSize.MEMORY, "nvidia.com/gpu", PodSize.SLOTS)
                .map(name -> new Resource(name, 1))
                .toList());
    Map<String, Double> one = Map.of(PodSize.CPU, 1.0);
    Observation trial =
        setup.scenario.observe(
            new ClusterState(
                0,
                List.of(new ClusterState.Machine(one, List.of())),
                List.of(new ClusterState.Task(one, 0, 0))));
    requireLiveInputs(trial.spec());
    if (setup.factory.apply(trial.spec()) instanceof Clairvoyant) {
      throw new InputException(
          policy + " needs the future, which a live cluster lacks. Choose another policy");
    }
  }

  private Setup setUp(List<Resource> resources) {
    Scenario scenario =
        new Scenario(SCENARIO, config, new Live(resources, Power.of(config), () -> terms));
    return new Setup(resources, scenario, PolicyNames.factory(policy, scenario));
  }

  private void requireLiveInputs(Spec spec) {
    List<String> live = new ArrayList<>(LiveFeatures.SET.columns(spec));
    List<String> lacking = new ArrayList<>();
    if (Formula.isNamedBy(policy)) {
      lacking.addAll(Formula.parse(policy).newScorer(setup.scenario, spec).table().names());
      live.replaceAll(name -> FeatureTable.PART + "." + name);
      live.add("machines.running");
      for (String kind :
          List.of("task.request_", "machines.capacity_", "machines.allocated_", "cluster.load_")) {
        spec.resources().forEach(resource -> live.add(kind + resource));
      }
    } else if (PolicyNames.isTrained(policy)) {
      List<String> inputs = Checkpoint.read(Path.of(policy)).inputs();
      lacking.addAll(inputs.isEmpty() ? List.of("time") : inputs);
    }
    lacking.removeAll(live);
    if (!lacking.isEmpty()) {
      throw new InputException(policy + " needs the inputs " + String.join(", ", lacking) + FIX);
    }
  }

  /**
   * The best of the view's candidates, the first by name on a tie. Empty if the pod fits none as we
   * see them.
   */
  Optional<String> choose(JsonNode pod, LiveCluster.View view) {
    if (!view.resources().equals(setup.resources)) {
      setup = setUp(view.resources());
    }
    PodSize size = PodSize.held(pod);
    terms = List.of(new Terms(view, size));
    Observation seen =
        setup.scenario.observe(
            new ClusterState(
                0,
                view.rows().stream().map(LiveCluster.Row::machine).toList(),
                List.of(new ClusterState.Task(LiveCluster.plain(size.request()), 0, 0))));
    Policy player = setup.factory.apply(seen.spec());
    player.reset(Pods.key(pod).hashCode());
    double[] scores = player.scores(seen);
    int best = -1;
    for (int row = seen.nextLegal(0); row != Observation.NONE; row = seen.nextLegal(row + 1)) {
      best = view.candidates().get(row) && (best < 0 || scores[row] > scores[best]) ? row : best;
    }
    return best < 0 ? Optional.empty() : Optional.of(view.rows().get(best).name());
  }

  /** The candidates all serve the pod's preferences best, so none falls short. */
  private record Terms(LiveCluster.View view, PodSize pod) implements SimulatorPlugin.Scoring {
    @Override
    public long reserved(int machine, int resource) {
      return whole(view.rows().get(machine).reserved(), resource);
    }

    @Override
    public long assumed(int machine, int resource) {
      return whole(view.rows().get(machine).assumed(), resource) + whole(pod.assumed(), resource);
    }

    private long whole(Map<String, BigDecimal> amounts, int index) {
      Resource resource = view.resources().get(index);
      BigDecimal amount = amounts.get(resource.name());
      return amount == null ? 0 : amount.movePointRight(resource.decimals()).longValue();
    }
  }
}
