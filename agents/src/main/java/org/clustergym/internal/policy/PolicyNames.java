package org.clustergym.internal.policy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Catalog;
import org.clustergym.env.Formula;
import org.clustergym.env.Heuristic;
import org.clustergym.env.InputSet;
import org.clustergym.env.Policy;
import org.clustergym.env.PolicyProvider;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.djl.Network;
import org.clustergym.internal.djl.TorchScript;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.Floats;
import org.clustergym.internal.network.PythonOrigin;
import org.clustergym.internal.onnx.Onnx;
import org.clustergym.internal.util.Names;
import org.clustergym.internal.util.Providers;
import org.clustergym.scenario.Settings;

/**
 * What the name of a policy stands for: a provider, our pretrained agent, or a file of the user's.
 */
public final class PolicyNames {
  /** The reference line that evaluates a scenario as one machine. It is no policy. */
  public static final String POOLED = "pooled";

  /** The reference line of what the trace's own scheduler did. It is no policy either. */
  public static final String RECORDED = "recorded";

  /** The reference line of the least energy with which no task would wait. */
  public static final String ENERGY_BOUND = "energy-bound";

  /** The reference line that no policy can beat. */
  public static final String BOUND = "bound";

  /** The reference line of the best schedule, which the Python package solves for. */
  public static final String OPTIMUM = "optimum";

  private static final List<String> REFERENCES =
      List.of(POOLED, RECORDED, ENERGY_BOUND, BOUND, OPTIMUM);

  /** The agent that ships for each scenario. */
  public static final String PRETRAINED = "pretrained";

  /** The formula that ships for each scenario, distilled from its pretrained agent. */
  public static final String DISTILLED = "distilled";

  private static final List<String> SHIPPED = List.of(PRETRAINED, DISTILLED);

  private PolicyNames() {}

  /** The scenarios' heuristics first. Where several have one name, it is that of the first. */
  public static Map<String, PolicyProvider> providers() {
    Map<String, Heuristic> heuristics = new LinkedHashMap<>();
    Catalog.ids()
        .forEach(
            id ->
                Catalog.heuristics(id).forEach(each -> heuristics.putIfAbsent(each.name(), each)));
    Map<String, PolicyProvider> providers =
        Providers.byName(
            PolicyProvider.class, List.copyOf(heuristics.values()), PolicyProvider::name);
    for (String name : Stream.concat(SHIPPED.stream(), REFERENCES.stream()).toList()) {
      if (providers.containsKey(name)) {
        throw new InputException(
            "%s and a built-in policy are both named '%s'. Rename your own"
                .formatted(providers.get(name).getClass().getName(), name));
      }
    }
    return providers;
  }

  /** The scenario's own heuristic of this name, if it has one. */
  public static Optional<Heuristic> heuristic(String name, Scenario scenario) {
    return Catalog.heuristics(scenario.id()).stream()
        .filter(each -> each.name().equals(name))
        .findFirst();
  }

  public static List<String> names() {
    return Stream.concat(providers().keySet().stream(), SHIPPED.stream()).toList();
  }

  /** Whether it is our own trained agent, or its formula. */
  public static boolean isShipped(String name) {
    return SHIPPED.contains(name);
  }

  /** The formula that a name stands for, if any. */
  public static Optional<Formula> formula(String name, Scenario scenario) {
    String file = "distilled/" + scenario.id() + ".json";
    if (name.equals(DISTILLED)
        && PolicyNames.class.getResource("/org/clustergym/configs/" + file) != null) {
      return Optional.of(Formula.parse(Json.packaged(file).path("formula").asText()));
    }
    return Optional.of(name).filter(Formula::isNamedBy).map(Formula::parse);
  }

  public static boolean isReference(String name) {
    return REFERENCES.contains(name);
  }

  /** Whether a policy is a file or folder, and so was trained by the user. */
  public static boolean isFile(String name) {
    return !isReference(name) && !Formula.isNamedBy(name) && !names().contains(name);
  }

  /** Whether a policy has learnt from data: it is one that we ship trained, or a user's file. */
  public static boolean hasLearnt(String name) {
    return isShipped(name) || isFile(name);
  }

  /** Whether it is a file or folder that exists, and so no misspelt name. */
  public static boolean isTrained(String name) {
    return isFile(name) && Files.exists(Path.of(name));
  }

  /** Whether a policy is a lone ONNX or TorchScript file, which takes whole observations. */
  public static boolean isModel(String name) {
    return !Formula.isNamedBy(name)
        && name.toLowerCase(Locale.ROOT).matches(".*\\.(onnx|pt|pth|torchscript)")
        && !Files.isDirectory(Path.of(name));
  }

  /** Whether it is a model over whole observations that cannot take any number of rows. */
  public static boolean needsFixedShape(String name, Scenario scenario) {
    return !scenario.source().fixedShape().isEmpty()
        && isModel(name)
        && !(isOnnx(name)
            && Onnx.load(Path.of(name))
                .takesAnyRows(scenario.newEnv(scenario.splits().get(0)).observation()));
  }

  public static boolean isOnnx(String name) {
    return isModel(name) && name.toLowerCase(Locale.ROOT).endsWith(".onnx");
  }

  /** Looks the policy up once, for many instances. */
  public static Function<Spec, Policy> factory(String name, Scenario scenario) {
    Optional<Formula> formula = formula(name, scenario);
    if (formula.isPresent()) {
      return spec -> formula.get().newPolicy(scenario, spec);
    } else if (name.equals(DISTILLED)) {
      return spec -> {
        throw new InputException(
            scenario.id() + " has no distilled formula. Make one with clustergym distil");
      };
    }
    PolicyProvider provider = providers().get(name);
    if (provider != null) {
      Optional<Heuristic> own = heuristic(name, scenario);
      return provider instanceof Heuristic && own.isEmpty()
          ? spec -> {
            throw unsuited(provider);
          }
          : factory(own.isPresent() ? own.get() : provider, scenario.config());
    }
    if (isReference(name)) {
      throw new InputException(
          name + " is a reference line, with no actions to take. Only evaluate accepts it");
    }
    if (isOnnx(name)) {
      return Onnx.load(Path.of(name))::newPolicy;
    }
    if (isModel(name)) {
      requireDjl(name);
      return TorchScript.load(Path.of(name))::newPolicy;
    }
    if (!name.equals(PRETRAINED) && !name.contains("/") && !Files.exists(Path.of(name))) {
      throw Names.unknown(
          "policy or run folder",
          name,
          Stream.concat(names().stream(), REFERENCES.stream()).toList());
    }
    Checkpoint checkpoint = checkpoint(name, scenario);
    if (checkpoint.usesOnnx()) {
      return SavedPolicies.ofOnnx(checkpoint, Path.of(name), scenario);
    }
    if (!checkpoint.body().builtIn()) {
      requireDjl(name);
      return spec ->
          Network.of(checkpoint.architecture(scenario, spec))
              .newScorer(spec)
              .load(Floats.toArray(checkpoint.weights()));
    }
    return spec -> {
      if (name.equals(PRETRAINED) && !checkpoint.features().equals(InputSet.LIVE)) {
        scenario.inputs().parts().forEach(part -> spec.requireShown(part, name));
      }
      return checkpoint.newPolicy(scenario, spec);
    };
  }

  private static void requireDjl(String name) {
    if (PolicyNames.class.getResource("/ai/djl/Model.class") == null) {
      throw new InputException(
          name
              + " needs DJL, which this JVM lacks. Give it to the clustergym command, or from Python pass the model as a function");
    }
  }

  static Checkpoint checkpoint(String name, Scenario scenario) {
    return name.equals(PRETRAINED)
        ? Checkpoint.pretrained(scenario.id())
        : Checkpoint.read(Path.of(name));
  }

  /** A provider's settings, with the values that a scenario gives them. */
  public static Map<String, Double> settings(PolicyProvider provider, Settings config) {
    Map<String, Double> settings = new HashMap<>(provider.settings());
    settings.replaceAll(
        (key, standard) -> {
          String setting = Catalog.POLICIES + key.toLowerCase(Locale.ROOT);
          return config.asText().containsKey(setting)
              ? config.number(setting, -Double.MAX_VALUE, Double.MAX_VALUE)
              : standard;
        });
    return settings;
  }

  private static Function<Spec, Policy> factory(PolicyProvider provider, Settings config) {
    PolicyProvider configured = provider.with(settings(provider, config));
    return spec -> {
      if (!configured.supports(spec)) {
        throw unsuited(provider);
      }
      return configured.create(spec);
    };
  }

  private static InputException unsuited(PolicyProvider provider) {
    return new InputException(
        "%s does not suit this scenario (%s). Choose another"
            .formatted(provider.name(), provider.description()));
  }

  /** The scenario with the actions that this policy is made for. */
  public static Scenario scenarioFor(String name, Scenario scenario) {
    if (formula(name, scenario).isPresent()) {
      return scenario;
    }
    Map<String, Object> forRule = scenario.source().settingsForRule(name);
    if (!forRule.isEmpty()) {
      return scenario.with(forRule);
    }
    PolicyProvider provider = providers().get(name);
    boolean namesDevices =
        provider == null
            ? SavedPolicies.fromPython(name).map(PythonOrigin::namesDevices).orElse(!isModel(name))
            : provider instanceof Heuristic;
    return namesDevices ? forBuiltIns(scenario) : scenario;
  }

  /** The same, for environments whose observations nothing but that policy reads. */
  public static Scenario scenarioOnlyFor(String name, Scenario scenario) {
    return formula(name, scenario)
        .map(scenario::readOnlyBy)
        .orElseGet(() -> scenarioFor(name, scenario));
  }

  /** Our own heuristics and networks name devices, unless the settings say that they must not. */
  public static Scenario forBuiltIns(Scenario scenario) {
    return "auto".equalsIgnoreCase(scenario.config().asText().get(Catalog.DEVICES))
        ? scenario.with(Map.of(Catalog.DEVICES, true))
        : scenario;
  }
}
