package org.clustergym.internal.network;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.clustergym.InputException;
import org.clustergym.env.FeatureProvider;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.InputSet;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.Json;
import org.jspecify.annotations.Nullable;

/**
 * A saved network as JSON, from a run or from Python. Reading one needs no DJL engine and runs no
 * code.
 *
 * @param features the key of its {@link InputSet}
 * @param inputs their names, in the order of the weights; none in a file of version 1
 * @param needsParts the parts of the observation that it was shown and could be without
 * @param validation its figures by name; none if nothing has validated these weights
 * @param python null for a network that a run made
 */
public record Checkpoint(
    String scenario,
    List<String> resources,
    String features,
    List<String> extraColumns,
    List<String> inputs,
    List<String> needsParts,
    String network,
    int hidden,
    int layers,
    int iteration,
    @JsonAnySetter @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
        Map<String, Double> validation,
    List<Float> weights,
    @JsonSetter(nulls = Nulls.SET) @Nullable PythonOrigin python) {
  public static final String FILE = "policy.json";
  public static final String ONNX_FILE = "policy.onnx";
  public static final String SCORE = "validation_score";
  public static final String RETURN = "validation_return";

  /** Under a goal or limits, what decides between checkpoints. Lower is better. */
  public static final String GOAL = "validation_goal_cost";

  public static final Format<Checkpoint> FORMAT =
      Format.of("clustergym-policy", Checkpoint.class)
          .next(EarlierPolicies::fromVersion1)
          .withChecksum()
          .next(policy -> policy.putNull("python"));

  public Checkpoint {
    NetworkShape shape = new NetworkShape(network, hidden, layers);
    if (python != null && (inputs.isEmpty() || Set.copyOf(inputs).size() < inputs.size())) {
      throw new IllegalArgumentException("its inputs must be one or more different names");
    }
    if ((hidden < 1 && !network.equals(NetworkShape.ONNX))
        || layers < (shape.pooled() ? 2 : 1)
        || (shape.builtIn() && !inputs.isEmpty() && weights.size() != shape.weights(inputs.size()))
        || !weights.stream().allMatch(Float::isFinite)) {
      throw new IllegalArgumentException("its weights do not fit its network");
    }
    if (!validation.keySet().stream().allMatch(name -> name.startsWith("validation_"))) {
      throw new IllegalArgumentException("it has unknown fields among " + validation.keySet());
    }
    Map<String, Double> known = new TreeMap<>(validation);
    known.values().removeIf(Objects::isNull);
    validation = Collections.unmodifiableMap(known);
  }

  /** In the file, a figure that is not known is null. */
  @JsonAnyGetter
  Map<String, @Nullable Double> validationFields() {
    Map<String, @Nullable Double> fields = new LinkedHashMap<>();
    fields.put(SCORE, null);
    fields.put(RETURN, null);
    fields.putAll(validation);
    return fields;
  }

  /** Reads a run's folder, or the policy file itself. */
  public static Checkpoint read(Path path) {
    Path file = fileOf(path);
    ObjectNode json = Json.read(file);
    Format<Checkpoint> format =
        EarlierPolicies.FROM_PYTHON.describes(json) ? EarlierPolicies.FROM_PYTHON : FORMAT;
    return EarlierPolicies.named(
        format.fromJson(json, file.toString()), () -> RunDescription.of(path));
  }

  /** Whether a document says that it is a policy. */
  public static boolean describes(ObjectNode json) {
    return FORMAT.describes(json) || EarlierPolicies.FROM_PYTHON.describes(json);
  }

  /** For a network that Python trained in this scenario. */
  public static Checkpoint of(
      Scenario scenario, Spec spec, NamedWeights network, PythonOrigin origin) {
    InputSet set = scenario.inputs();
    return new Checkpoint(
        scenario.id(),
        spec.resources(),
        set.key(),
        List.of(),
        network.inputs(),
        set.partsShownIn(spec),
        network.body().name(),
        network.body().hidden(),
        network.body().layers(),
        0,
        Map.of(),
        network.weights(),
        origin);
  }

  Checkpoint withValidation(Map<String, Double> figures) {
    return new Checkpoint(
        scenario,
        resources,
        features,
        extraColumns,
        inputs,
        needsParts,
        network,
        hidden,
        layers,
        iteration,
        figures,
        weights,
        python);
  }

  public boolean usesOnnx() {
    return python != null && network.equals(NetworkShape.ONNX);
  }

  public String sha256() {
    return python != null && usesOnnx() ? python.onnxSha256() : NamedWeights.sha256(weights);
  }

  public static Path fileOf(Path path) {
    return Files.isDirectory(path) ? path.resolve(FILE) : path;
  }

  public static Checkpoint pretrained(String scenario) {
    String file = "pretrained/" + scenario + ".json";
    if (Checkpoint.class.getResource("/org/clustergym/configs/" + file) == null) {
      throw new InputException(
          scenario + " has no pretrained agent. Train one: see docs/guides/training.md");
    }
    return FORMAT.fromJson(Json.packaged(file), file);
  }

  /** For a built-in network. */
  public Policy newPolicy(Scenario played, Spec spec) {
    FeatureTable table = newFeatures(played, spec);
    NamedWeights own = new NamedWeights(table.names(), body(), weights);
    NetworkShape shape = new NetworkShape(network, own.hiddenInJava(), layers);
    return new NetworkPolicy(spec, table, shape)
        .load(own.widened(shape, new float[shape.weights(own.inputs().size())]));
  }

  /** Its inputs, if a scenario has all that it needs. */
  public FeatureTable newFeatures(Scenario played, Spec spec) {
    if (python == null) {
      return architecture(played, spec).newFeatures(spec);
    }
    if (!played.inputs().key().equals(features)) {
      throw new InputException(
          "this policy was trained on %s, and this scenario has another observation. Train a new one"
              .formatted(scenario));
    }
    needsParts.forEach(part -> spec.requireShown(part, "this policy"));
    List<FeatureProvider> suited =
        FeatureTable.providers(python.providers(), played.inputs()).stream()
            .filter(each -> each.supports(spec))
            .toList();
    return FeatureTable.ofActions(spec, suited)
        .select(inputs, python.defers(), python.namesDevices());
  }

  public NetworkShape body() {
    return new NetworkShape(network, hidden, layers);
  }

  /** Its weights, less those of the inputs that stay 0 in a scenario that lacks their columns. */
  public NamedWeights weights(Scenario played, Spec spec) {
    if (usesOnnx()) {
      throw new InputException(
          "this policy is an ONNX model, which can only be played. For weights that go both ways, train and save a RowScorer");
    } else if (python != null) {
      return new NamedWeights(inputs, body(), weights);
    }
    Architecture own = architecture(played, spec);
    if (!body().builtIn()) {
      throw new InputException(
          "this policy is the DJL block '"
              + network
              + "', whose weights only that block can take. It can be played, or its run resumed");
    }
    List<String> absent = new ArrayList<>(extraColumns);
    absent.removeAll(own.set().extraColumns().apply(spec));
    return new NamedWeights(own.columnNames(), body(), weights)
        .select(own.columnNames().stream().filter(name -> !absent.contains(name)).toList());
  }

  /** A run's network, if a scenario has all that it needs. */
  public Architecture architecture(Scenario played, Spec spec) {
    InputSet set =
        played.inputSets().values().stream()
            .filter(each -> each.key().equals(features))
            .findFirst()
            .orElse(played.inputs());
    if (!set.key().equals(features)
        || !(spec.resources().equals(resources) || features.equals(InputSet.LIVE))) {
      throw new InputException(
          "this policy was trained on %s with the resources %s, and this scenario has %s. Train a new one"
              .formatted(
                  scenario,
                  resources,
                  spec.resources().equals(resources) ? "another observation" : spec.resources()));
    }
    needsParts.forEach(part -> spec.requireShown(part, "this policy"));
    if (extraColumns.contains("power_kw") && !set.extraColumns().apply(spec).contains("power_kw")) {
      throw new InputException(
          "this policy needs the machines' column power_kw. Set observation.power=true");
    }
    Architecture architecture =
        Architecture.of(set, spec, extraColumns, inputs, body())
            .taking(name -> inputs.isEmpty() || inputs.contains(name));
    if ((body().builtIn() && architecture.weights() != weights.size())
        || !(inputs.isEmpty() || inputs.equals(architecture.inputNames()))) {
      throw new InputException(
          "this policy is damaged: its weights do not fit its network. Restore it or make it again");
    }
    return architecture;
  }
}
