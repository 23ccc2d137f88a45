package org.clustergym.internal.network;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.clustergym.InputException;
import org.clustergym.env.FeatureProvider;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.InputSet;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.Json;

/**
 * The {@code policy.json} of a module that scores feature rows, saved from Python. Unlike a {@link
 * Checkpoint}, it scores every legal action, as it did there.
 *
 * @param features the key of the scenario's {@link InputSet}
 * @param providers where its inputs come from, as in the setting {@code observation.features}
 * @param needsParts the parts of the observation that it was shown and could be without
 * @param config the settings of the environment that it trained in
 */
public record PythonPolicy(
    String version,
    String scenario,
    String traceFingerprint,
    String features,
    String providers,
    List<String> needsParts,
    boolean defers,
    boolean namesDevices,
    ObjectNode config,
    Network network) {
  public static final Format<PythonPolicy> FORMAT =
      Format.of("clustergym-python-policy", PythonPolicy.class).withChecksum();

  /** The model beside the file, if the network is not our own kind. */
  public static final String ONNX_FILE = "policy.onnx";

  /**
   * Either our own network's weights, or the checksum of an ONNX model.
   *
   * @param readsOtherRows whether a row's score depends on the other rows, so that the model must
   *     see those of illegal actions too
   */
  public record Network(
      List<String> inputs,
      int hidden,
      List<Float> weights,
      String onnxSha256,
      boolean readsOtherRows) {
    public Network {
      if (inputs.isEmpty() || Set.copyOf(inputs).size() < inputs.size()) {
        throw new IllegalArgumentException("its inputs must be one or more different names");
      }
      if (weights.size() != (inputs.size() + 2L) * hidden
          || (hidden > 0) != onnxSha256.isEmpty()
          || !weights.stream().allMatch(Float::isFinite)) {
        throw new IllegalArgumentException("its weights do not fit its network");
      }
    }
  }

  /** For a network that trained in this scenario. */
  public static PythonPolicy of(Scenario scenario, Spec spec, Network network) {
    InputSet set = scenario.inputs();
    String shown = scenario.config().text("observation.features");
    return new PythonPolicy(
        Disk.productVersion(),
        scenario.id(),
        scenario.source().fingerprint(),
        set.key(),
        shown.isBlank() ? set.name() : shown,
        set.parts().stream().filter(part -> !spec.hidden().contains(part)).toList(),
        spec.defers(),
        spec.namesDevices(),
        scenario.config().toJson(),
        network);
  }

  /** Reads a folder, or the policy file itself. Empty if it holds a policy of another kind. */
  public static Optional<PythonPolicy> read(Path path) {
    Path file = Checkpoint.fileOf(path);
    return Optional.of(Json.read(file))
        .filter(FORMAT::describes)
        .map(json -> FORMAT.fromJson(json, file.toString()));
  }

  public boolean usesOnnx() {
    return !network.onnxSha256.isEmpty();
  }

  public String sha256() {
    return usesOnnx() ? network.onnxSha256 : NamedWeights.sha256(network.weights);
  }

  public NamedWeights weights() {
    if (usesOnnx()) {
      throw new InputException(
          "this policy is an ONNX model, which can only be played. For weights that go both ways, train and save a RowScorer");
    }
    return new NamedWeights(network.inputs, NetworkShape.plain(network.hidden), network.weights);
  }

  /** Its rows, for those of a scenario's actions that it had in training. */
  public FeatureTable newFeatures(Scenario played, Spec spec) {
    InputSet set = played.inputs();
    if (!set.key().equals(features)) {
      throw new InputException(
          "this policy was trained on %s, and this scenario has another observation. Train a new one"
              .formatted(scenario));
    }
    needsParts.forEach(part -> spec.requireShown(part, "this policy"));
    List<FeatureProvider> suited =
        FeatureTable.providers(providers, set).stream()
            .filter(each -> each.supports(spec))
            .toList();
    return FeatureTable.ofActions(spec, suited).select(network.inputs, defers, namesDevices);
  }

  /** Plays our own kind of network, in plain Java. */
  public Policy newPolicy(Scenario played, Spec spec) {
    NamedWeights named = weights();
    Architecture architecture =
        new Architecture(
            played.inputs(), List.of(), network.inputs, NetworkShape.plain(named.hiddenInJava()));
    return new NetworkPolicy(spec, newFeatures(played, spec), architecture.body())
        .load(named.in(architecture, new float[architecture.weights()]));
  }
}
