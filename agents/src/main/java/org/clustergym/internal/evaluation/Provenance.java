package org.clustergym.internal.evaluation;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.codec.digest.DigestUtils;
import org.clustergym.env.Catalog;
import org.clustergym.env.Scenario;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.PythonOrigin;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.onnx.OnnxFiles;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.scenario.Settings;

/**
 * Where a policy that was trained came from.
 *
 * @param weightsSha256 empty for a policy with no weights that we can read
 * @param differsFromRun a sentence for each way in which the episodes are unlike its run's
 */
public record Provenance(String weightsSha256, List<String> differsFromRun) {
  public static final Provenance NONE = new Provenance("", List.of());

  public static Provenance of(String policy, Episodes episodes) {
    if (policy.equals(PolicyNames.PRETRAINED)) {
      return new Provenance(Checkpoint.pretrained(episodes.scenario().id()).sha256(), List.of());
    }
    if (!PolicyNames.isFile(policy)) {
      return NONE;
    }
    Path path = Path.of(policy);
    if (PolicyNames.isOnnx(policy)) {
      return new Provenance(OnnxFiles.sha256(path), List.of());
    }
    if (PolicyNames.isModel(policy)) {
      try {
        return new Provenance(new DigestUtils("SHA-256").digestAsHex(path), List.of());
      } catch (IOException e) {
        throw Disk.failure("read", path, e);
      }
    }
    Checkpoint saved = Checkpoint.read(path);
    PythonOrigin origin = saved.python();
    return new Provenance(
        saved.sha256(),
        origin != null
            ? differences(saved.scenario(), origin.traceFingerprint(), origin.config(), episodes)
            : RunDescription.of(path)
                .map(
                    run ->
                        differences(run.scenario(), run.traceFingerprint(), run.config(), episodes))
                .orElse(List.of()));
  }

  private static List<String> differences(
      String trainedOn, String fingerprint, ObjectNode settings, Episodes episodes) {
    Scenario scenario = episodes.scenario();
    if (!trainedOn.equals(scenario.id())) {
      return List.of("the scenario is %s, and the run's is %s".formatted(scenario.id(), trainedOn));
    }
    List<String> differences = new ArrayList<>();
    if (!scenario.source().matches(fingerprint)) {
      differences.add("the trace holds other data than the run's");
    }
    Predicate<String> isRule = Catalog.rules(trainedOn);
    Map<String, String> trained = Settings.of(settings).asText();
    scenario
        .config()
        .asText()
        .forEach(
            (key, value) -> {
              if (isRule.test(key) && !trained.getOrDefault(key, value).equals(value)) {
                differences.add(
                    "%s is %s, and the run's is %s".formatted(key, value, trained.get(key)));
              }
            });
    return differences;
  }
}
