package org.clustergym.internal.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Function;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.lanes.LanesInUse;
import org.clustergym.internal.policy.PolicyNames;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bench",
    description =
        "Measure full steps per second: observation, mask, the policy's decision and resets.")
final class BenchCommand implements Subcommand {
  @Parameters(
      paramLabel = "SCENARIO",
      defaultValue = "BorgSynth-v0",
      description = "Default: ${DEFAULT-VALUE}.")
  private String scenarioId;

  @Option(
      names = "--policy",
      paramLabel = "P",
      defaultValue = "random",
      description = "As for evaluate (default: ${DEFAULT-VALUE}).")
  private String policy;

  @Option(
      names = "--threads",
      paramLabel = "T",
      defaultValue = "1",
      description = "Each steps its own environment (default: 1).")
  private int threads;

  @Option(
      names = "--envs",
      paramLabel = "N",
      description = "Step N environments in lockstep instead, as one vector environment.")
  private @Nullable Integer envs;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      defaultValue = "5",
      description = "Measured time, after as long a warm-up, up to 5 s (default: 5).")
  private double seconds;

  @Mixin private Options.Settings settings;
  @Mixin private Output output;

  @Override
  public void run() {
    if (!(seconds > 0 && seconds <= 86_400)) {
      throw new InputException("--seconds must be above 0 and at most 86400, not " + seconds);
    }
    LanesInUse.expectLongWork();
    Scenario scenario =
        PolicyNames.scenarioOnlyFor(policy, Scenario.load(scenarioId, settings.values));
    Function<Spec, Policy> policies = PolicyNames.factory(policy, scenario);
    StepBenchmark.Rate rate =
        envs == null
            ? StepBenchmark.independent(scenario, policies, threads, seconds)
            : StepBenchmark.lockstep(scenario, policies, envs, threads, seconds);
    ObjectNode json = Json.MAPPER.valueToTree(rate);
    output.print(
        json.put("scenario", scenarioId)
            .put("policy", policy)
            .put("threads", threads)
            .put("steps_per_second", rate.stepsPerSecond()),
        "%s under %s on %d thread(s): %,.0f steps/s (%,d steps, %,d resets, %.1f s)"
            .formatted(
                scenarioId,
                policy,
                threads,
                rate.stepsPerSecond(),
                rate.steps(),
                rate.resets(),
                rate.seconds()));
  }
}
