package org.clustergym.internal.cli;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.NamedWeights;
import org.clustergym.internal.network.PythonOrigin;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.onnx.OnnxFiles;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.policy.SavedPolicies;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What Python's {@code clustergym.networks} runs, so that only Java knows the files' formats. */
final class NetworkCommands {
  private static final String FEATURES = "observation.features";

  private NetworkCommands() {}

  @Command(
      name = "load-network",
      hidden = true,
      description = "Print a policy's weights over the feature columns of a scenario.")
  static final class Load implements Subcommand {
    @Parameters(index = "0")
    private String scenarioId;

    @Parameters(index = "1")
    private String policy;

    @Mixin private Options.Settings settings;
    @Mixin private Output output;

    @Override
    public void run() {
      Scenario scenario = Scenario.load(scenarioId, settings.values);
      if (scenario.config().text(FEATURES).isBlank()) {
        scenario = scenario.with(Map.of(FEATURES, providers()));
      }
      Spec spec = scenario.newEnv(scenario.splits().get(0)).spec();
      NamedWeights weights =
          SavedPolicies.weights(policy, scenario).over(spec.part(FeatureTable.PART).columnNames());
      output.print(weights, Json.text(weights));
    }

    /** Those that the policy trained with. A run always has the agent's own inputs. */
    private String providers() {
      return SavedPolicies.fromPython(policy)
          .map(PythonOrigin::providers)
          .orElseGet(
              () ->
                  Optional.of(policy)
                      .filter(PolicyNames::isFile)
                      .flatMap(name -> RunDescription.of(Path.of(name)))
                      .map(run -> run.config().path(FEATURES).asText() + ", agent")
                      .orElse("agent"));
    }
  }

  @Command(
      name = "save-network",
      hidden = true,
      description = "Make a policy's folder of a network that trained in a scenario.")
  static final class Save implements Subcommand {
    @Parameters(index = "0")
    private String scenarioId;

    @Parameters(index = "1")
    private Path network;

    @Option(names = "--split", required = true)
    private String split;

    @Option(names = "--onnx")
    private @Nullable Path model;

    @Option(names = "--reads-other-rows")
    private boolean readsOtherRows;

    @Option(names = "--out", required = true)
    private Path out;

    @Mixin private Options.Settings settings;

    @Override
    public void run() {
      Scenario scenario = Scenario.load(scenarioId, settings.values);
      Spec spec = scenario.newEnv(split).spec();
      PythonOrigin origin =
          PythonOrigin.of(
              scenario, spec, model == null ? "" : OnnxFiles.sha256(model), readsOtherRows);
      Checkpoint policy =
          Checkpoint.of(
              scenario,
              spec,
              Json.MAPPER.convertValue(Json.read(network), NamedWeights.class),
              origin);
      // Refuses inputs that the scenario lacks now, and not when the policy is played.
      var unused = policy.newFeatures(scenario, spec);
      SavedPolicies.save(policy, model, out);
    }
  }
}
