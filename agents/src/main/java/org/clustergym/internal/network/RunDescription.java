package org.clustergym.internal.network;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Scenario;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.io.Format;

/** A run's {@code config.json}: all that it takes to resume or repeat the run. */
public record RunDescription(
    String version, String scenario, long seed, String traceFingerprint, ObjectNode config) {
  public static final String FILE = "config.json";
  public static final Format<RunDescription> FORMAT =
      Format.of("clustergym-run", RunDescription.class)
          .next(
              run -> {
                Unplaceable.migrate(run.withObjectProperty("config"));
                run.withObjectProperty("config").put("network.inputs", "original");
              });

  /** The run that a policy came from, given as its folder or as the {@code policy.json} in it. */
  public static Optional<RunDescription> of(Path policy) {
    Path weights = Checkpoint.fileOf(policy);
    Path file = weights.resolveSibling(FILE);
    return weights.endsWith(Checkpoint.FILE) && isIn(file)
        ? Optional.of(FORMAT.read(file))
        : Optional.empty();
  }

  /** Whether the scenario has the data that this run had. */
  public boolean hasDataOf(Scenario now) {
    return now.source().matches(traceFingerprint);
  }

  /** A validation's figures, with {@link Checkpoint#UNNAMED} named for what it was in this run. */
  public Map<String, Double> named(Map<String, Double> validation) {
    Double number = validation.get(Checkpoint.UNNAMED);
    if (number == null) {
      return validation;
    }
    // These two are the rules of the release that wrote such numbers, so they never change.
    boolean higherIsBetter =
        scenario.startsWith("Gpu") && !config.path("episode.timed").asBoolean();
    boolean defaultReward =
        config.path("reward.custom").asText().isEmpty()
            && config.path("reward.score").asDouble(1) == 1
            && Stream.of("waiting_size", "busy_machines", "placements")
                .allMatch(term -> config.path("reward." + term).asDouble() == 0);
    double total = higherIsBetter ? number : 0 - number;
    return defaultReward
        ? Map.of(Checkpoint.SCORE, number, Checkpoint.RETURN, total)
        : Map.of(Checkpoint.RETURN, total);
  }

  /** Whether a file says that it describes a run. One that does may still be damaged. */
  public static boolean isIn(Path file) {
    try {
      FORMAT.requireReplaceable(file);
      return Files.isRegularFile(file) && file.toFile().length() > 0;
    } catch (InputException ofAnotherKind) {
      return false;
    }
  }
}
