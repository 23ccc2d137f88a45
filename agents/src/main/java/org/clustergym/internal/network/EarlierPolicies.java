package org.clustergym.internal.network;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.clustergym.internal.io.Format;

/** The migrations of saved policies from earlier releases. */
public final class EarlierPolicies {
  /**
   * The one figure of version 1: the score or, under a changed reward, the return with the score's
   * sign. Only the run's settings tell which.
   */
  private static final String UNNAMED = "validation_score_or_return";

  /** Release 0.2.0 saved a network from Python as a kind of its own. */
  static final Format<Checkpoint> FROM_PYTHON =
      Format.of("clustergym-python-policy", Checkpoint.class)
          .withChecksum()
          .next(EarlierPolicies::fromPython);

  /** The inputs of packing with a queue that runs and models from release 0.2.0 do not take. */
  static final List<String> ADDED_FEATURES =
      List.of("shortage", "hole_left_by_shortage", "hole_lost_by_shortage");

  private EarlierPolicies() {}

  static void fromVersion1(ObjectNode policy) {
    policy.set(UNNAMED, policy.remove(Checkpoint.SCORE));
    policy.put("network", NetworkShape.ROWS).put("layers", 1).putArray("inputs");
    policy.putArray("needs_parts");
  }

  private static void fromPython(ObjectNode policy) {
    ObjectNode network = policy.withObjectProperty("network");
    ObjectNode origin = policy.objectNode();
    for (String key :
        List.of("version", "trace_fingerprint", "providers", "defers", "names_devices", "config")) {
      origin.set(key, policy.remove(key));
    }
    Stream.of("onnx_sha256", "reads_other_rows")
        .forEach(key -> origin.set(key, network.remove(key)));
    policy.setAll(network);
    policy.put(
        "network",
        origin.path("onnx_sha256").asText().isEmpty() ? NetworkShape.ROWS : NetworkShape.ONNX);
    policy.put("layers", 1).put("iteration", 0).putNull(Checkpoint.SCORE).set("python", origin);
    Stream.of("resources", "extra_columns").forEach(policy::putArray);
  }

  /** Names the figure of version 1 by the run that it came from, if that is at hand. */
  static Checkpoint named(Checkpoint policy, Supplier<Optional<RunDescription>> run) {
    Double figure = policy.validation().get(UNNAMED);
    return figure == null
        ? policy
        : run.get().map(found -> policy.withValidation(named(figure, found))).orElse(policy);
  }

  /** These are the rules of the release that wrote such figures, so they never change. */
  public static Map<String, Double> named(double figure, RunDescription run) {
    ObjectNode config = run.config();
    boolean higherIsBetter =
        run.scenario().startsWith("Gpu") && !config.path("episode.timed").asBoolean();
    boolean defaultReward =
        config.path("reward.custom").asText().isEmpty()
            && config.path("reward.score").asDouble(1) == 1
            && Stream.of("waiting_size", "busy_machines", "placements")
                .allMatch(term -> config.path("reward." + term).asDouble() == 0);
    double total = higherIsBetter ? figure : 0 - figure;
    return defaultReward
        ? Map.of(Checkpoint.SCORE, figure, Checkpoint.RETURN, total)
        : Map.of(Checkpoint.RETURN, total);
  }
}
