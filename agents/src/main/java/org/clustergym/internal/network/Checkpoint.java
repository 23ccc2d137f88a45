package org.clustergym.internal.network;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonProperty;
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
import org.clustergym.env.InputSet;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.Json;
import org.jspecify.annotations.Nullable;

/**
 * A trained policy as JSON. Reading one needs no DJL engine and runs no code.
 *
 * @param features the key of its {@link InputSet}
 * @param inputs their names, in the order of the weights; none in a file of version 1
 * @param needsParts the parts of the observation that it was shown and could be without
 * @param validation those of {@link #SCORE}, {@link #RETURN} and {@link #UNNAMED} that are known;
 *     none if the run stopped before it could validate these weights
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
    List<Float> weights) {
  public static final String FILE = "policy.json";
  public static final String SCORE = "validation_score";
  public static final String RETURN = "validation_return";

  /** Under a goal or limits, what decides between checkpoints. Lower is better. */
  public static final String GOAL = "validation_goal_cost";

  /**
   * The one number of version 1: the score or, under a changed reward, the return with the score's
   * sign. Only the run's settings tell which.
   */
  public static final String UNNAMED = "validation_score_or_return";

  public static final Format<Checkpoint> FORMAT =
      Format.of("clustergym-policy", Checkpoint.class)
          .next(
              policy -> {
                policy.set(UNNAMED, policy.remove(SCORE));
                policy.put("network", NetworkShape.ROWS).put("layers", 1).putArray("inputs");
                policy.putArray("needs_parts");
              })
          .withChecksum();

  public Checkpoint {
    if (hidden < 1
        || layers < 1
        || (network.equals(NetworkShape.ROWS) && weights.size() % hidden != 0)
        || !weights.stream().allMatch(Float::isFinite)) {
      throw new IllegalArgumentException("its weights do not fit its network");
    }
    if (!Set.of(SCORE, RETURN, GOAL, UNNAMED).containsAll(validation.keySet())) {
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
    return FORMAT.read(fileOf(path));
  }

  public static Path fileOf(Path path) {
    return Files.isDirectory(path) ? path.resolve(FILE) : path;
  }

  public static Checkpoint pretrained(String scenario) {
    String file = "pretrained/" + scenario + ".json";
    if (Checkpoint.class.getResource("/org/clustergym/configs/" + file) == null) {
      throw new InputException(
          scenario + " has no pretrained agent. Train one: see docs/training.md");
    }
    return FORMAT.fromJson(Json.packaged(file), file);
  }

  public Policy newPolicy(Scenario played, Spec spec) {
    return new NetworkPolicy(spec, architecture(played, spec)).load(Floats.toArray(weights));
  }

  public NetworkShape body() {
    return new NetworkShape(network, hidden, layers);
  }

  /** Its weights, less those of the inputs that stay 0 in a scenario that lacks their columns. */
  public NamedWeights weights(Scenario played, Spec spec) {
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

  /** Its network, if a scenario has all that it needs. */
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
    Architecture architecture = Architecture.of(set, spec, extraColumns, inputs, body());
    if ((body().builtIn() && architecture.weights() != weights.size())
        || !(inputs.isEmpty() || inputs.equals(architecture.inputNames()))) {
      throw new InputException(
          "this policy is damaged: its weights do not fit its network. Restore it or make it again");
    }
    return architecture;
  }
}
