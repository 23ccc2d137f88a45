package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Clairvoyant;
import org.clustergym.env.ClusterState;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.config.Config;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.placement.Described;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.Power;
import org.clustergym.internal.placement.Resource;
import org.clustergym.internal.placement.Sampler;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.policy.SavedPolicies;
import org.clustergym.internal.sim.Catalog;
import org.clustergym.internal.sim.Dynamics;
import org.clustergym.internal.trace.kubernetes.Pods;

/**
 * A policy on a live cluster. Its observation is that of {@code Custom-v0}, built by the same code.
 */
final class Chooser {
  private static final String SCENARIO = "Custom-v0";

  /** The inputs that come from the queue, or from how an episode has gone. */
  private static final Pattern LACKING =
      Pattern.compile(
          "time|recent|priority|queue.*|.*_(recent_.*|queue)|backlog_.*|slack_.*|.*_by_slack|scarce_stranded|few_tasks|(features|application|job)\\..*");

  private final Config config;
  private final String policy;
  private Setup setup;

  /** What has to be made anew when the nodes' resources change. */
  private record Setup(
      List<Resource> resources, Scenario scenario, Function<Spec, Policy> factory) {}

  /** A scenario with no episodes, for the resources that the nodes have. */
  private record Live(List<Resource> resources, Power power) implements PlacementSource {
    @Override
    public Sampler sampler(String split) {
      throw new UnsupportedOperationException("a live cluster has no episodes");
    }

    @Override
    public String fingerprint() {
      return "live";
    }

    @Override
    public Dynamics describe(ClusterState state) {
      return Described.of(this, state, into -> into.clear(Long.MAX_VALUE / 4));
    }
  }

  /** Refuses at once a policy that could not decide. */
  Chooser(String policy, Map<String, String> settings) {
    this.policy = policy;
    config = Catalog.defaults(SCENARIO, settings.keySet()).with(settings);
    requireLiveInputs();
    setup =
        setUp(
            Stream.of(Pods.CPU, Pods.MEMORY, "nvidia.com/gpu", Pods.SLOTS)
                .map(name -> new Resource(name, 1))
                .toList());
    Map<String, Double> one = Map.of(Pods.CPU, 1.0);
    Observation trial =
        setup.scenario.observe(
            new ClusterState(
                0,
                List.of(new ClusterState.Machine(one, List.of())),
                List.of(new ClusterState.Task(one, 0, 0))));
    if (setup.factory.apply(trial.spec()) instanceof Clairvoyant) {
      throw new InputException(
          policy + " needs the future, which a live cluster lacks. Choose another policy");
    }
  }

  private Setup setUp(List<Resource> resources) {
    Scenario scenario = new Scenario(SCENARIO, config, new Live(resources, Power.of(config)));
    return new Setup(resources, scenario, PolicyNames.factory(policy, scenario));
  }

  private void requireLiveInputs() {
    String fix =
        ", which a live cluster lacks. Train one with --set network.inputs=live, or serve pretrained or a heuristic";
    if (PolicyNames.isModel(policy)) {
      throw new InputException(
          policy
              + " takes whole observations, with the queue and the time since an episode began"
              + fix);
    }
    if (PolicyNames.isFile(policy) && Files.exists(Path.of(policy))) {
      List<String> inputs =
          SavedPolicies.fromPython(policy)
              .map(saved -> saved.network().inputs())
              .orElseGet(
                  () ->
                      Optional.of(Checkpoint.read(Path.of(policy)).inputs())
                          .filter(names -> !names.isEmpty())
                          .orElse(List.of("time")));
      List<String> lacking = inputs.stream().filter(LACKING.asMatchPredicate()).toList();
      if (!lacking.isEmpty()) {
        throw new InputException(policy + " needs the inputs " + String.join(", ", lacking) + fix);
      }
    }
  }

  /**
   * The best of the offered nodes, the first by name on a tie. Empty if the pod fits none as we see
   * them.
   */
  Optional<String> choose(JsonNode pod, Set<String> offered, LiveCluster.View view) {
    Map<String, Double> request = LiveCluster.plain(Pods.request(pod));
    if (!view.resources().equals(setup.resources)) {
      setup = setUp(view.resources());
    }
    Observation seen =
        setup.scenario.observe(
            new ClusterState(0, view.machines(), List.of(new ClusterState.Task(request, 0, 0))));
    Policy player = setup.factory.apply(seen.spec());
    player.reset(Pods.key(pod).hashCode());
    double[] scores = player.scores(seen);
    int best = -1;
    for (int node = seen.nextLegal(0); node != Observation.NONE; node = seen.nextLegal(node + 1)) {
      best =
          (best < 0 || scores[node] > scores[best]) && offered.contains(view.names().get(node))
              ? node
              : best;
    }
    return best < 0 ? Optional.empty() : Optional.of(view.names().get(best));
  }
}
