package org.clustergym.internal.policy;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.clustergym.InputException;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.NamedWeights;
import org.clustergym.internal.network.PythonOrigin;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.onnx.Onnx;
import org.jspecify.annotations.Nullable;

/** Networks on their way between Python and Java. */
public final class SavedPolicies {
  private SavedPolicies() {}

  /** The weights of {@code pretrained}, a run, or a {@code RowScorer} that Python saved. */
  public static NamedWeights weights(String name, Scenario scenario) {
    if (!name.equals(PolicyNames.PRETRAINED)
        && (!PolicyNames.isFile(name) || PolicyNames.isModel(name))) {
      throw new InputException(
          name + " has no weights that can be read. Give pretrained, or the folder of a run");
    }
    Spec spec = scenario.newEnv(scenario.splits().get(0)).spec();
    var unused = PolicyNames.factory(name, scenario).apply(spec);
    return PolicyNames.checkpoint(name, scenario).weights(scenario, spec);
  }

  /** How the policy was trained, if the name is that of one that Python saved. */
  public static Optional<PythonOrigin> fromPython(String name) {
    return PolicyNames.isTrained(name) && !PolicyNames.isModel(name)
        ? Optional.ofNullable(Checkpoint.read(Path.of(name)).python())
        : Optional.empty();
  }

  static Function<Spec, Policy> ofOnnx(Checkpoint policy, Path path, Scenario scenario) {
    Path file = Checkpoint.fileOf(path).resolveSibling(Checkpoint.ONNX_FILE);
    Onnx model = Onnx.load(file);
    if (!model.sha256().equals(policy.sha256())) {
      throw new InputException(
          file + " is damaged: it fails its checksum. Restore it or make it again");
    }
    boolean everyRow = requireNonNull(policy.python()).readsOtherRows();
    return spec -> model.newRowPolicy(spec, policy.newFeatures(scenario, spec), everyRow);
  }

  /**
   * Writes a policy to a folder, where it replaces only an earlier one from Python.
   *
   * @param model the file to copy in, if the policy is an ONNX model
   */
  public static void save(Checkpoint policy, @Nullable Path model, Path folder) {
    Path file = folder.resolve(Checkpoint.FILE);
    Path onnx = folder.resolve(Checkpoint.ONNX_FILE);
    if (RunDescription.isIn(folder.resolve(RunDescription.FILE))) {
      throw new InputException(
          folder + " holds a training run, which is not replaced. Choose another folder");
    }
    Optional<Checkpoint> earlier = readable(file).filter(saved -> saved.python() != null);
    Disk.requireReplaceable(file, "a policy that Python saved", text -> earlier.isPresent());
    boolean ownsModel = earlier.filter(Checkpoint::usesOnnx).isPresent();
    if (model != null && !ownsModel) {
      Disk.requireReplaceable(onnx, "the model of a saved policy", text -> false);
    }
    try {
      // The description is written first, so a save that is cut short can be repeated.
      byte[] bytes = model == null ? null : Files.readAllBytes(model);
      if (bytes == null && ownsModel) {
        Files.deleteIfExists(onnx);
      }
      Json.write(file, Checkpoint.FORMAT.toJson(policy));
      if (bytes != null) {
        Disk.replace(onnx, bytes);
      }
    } catch (IOException e) {
      throw Disk.failure("write", onnx, e);
    }
  }

  private static Optional<Checkpoint> readable(Path file) {
    try {
      return Optional.of(Checkpoint.read(file));
    } catch (InputException missingOrDamaged) {
      return Optional.empty();
    }
  }
}
