package org.clustergym.internal.network;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Scenario;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.io.Disk;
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
              })
          .next(
              run -> {
                ObjectNode config = run.withObjectProperty("config");
                movePenalties(config);
                if (run.path("scenario").asText().matches("(Borg|Custom).*")
                    && config.path("network.inputs").asText().equals("latest")) {
                  config.put("network.without", String.join(" ", EarlierPolicies.ADDED_FEATURES));
                }
              });

  private static final int DEPTH = 4;

  /** Up to version 2, only the learner "es" had them, as two settings of its own. */
  private static void movePenalties(ObjectNode config) {
    StringJoiner terms = new StringJoiner(" ");
    new TreeMap<>(Map.of("es.p99_weight", "p99_wait_s", "es.size_weight", "size_weighted_wait_s"))
        .forEach(
            (key, measure) -> {
              if (config.path(key).asDouble() > 0) {
                terms.add(measure + "=" + config.path(key).asText());
              }
              config.remove(key);
            });
    config.put("train.penalties", terms.toString());
  }

  /** The run that a policy came from, given as its folder or as the {@code policy.json} in it. */
  public static Optional<RunDescription> of(Path policy) {
    Path weights = Checkpoint.fileOf(policy);
    Path file = weights.resolveSibling(FILE);
    return weights.endsWith(Checkpoint.FILE) && isIn(file)
        ? Optional.of(FORMAT.read(file))
        : Optional.empty();
  }

  /** The runs in a folder or below it, in order of their paths. */
  public static Stream<Path> runsIn(Path folder) {
    return policiesIn(folder).filter(path -> of(path).isPresent());
  }

  /** As {@link #runsIn}, with the folders that hold only a policy, such as those Python saves. */
  public static Stream<Path> policiesIn(Path folder) {
    try (Stream<Path> paths = Files.walk(folder, DEPTH, FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .filter(Files::isDirectory)
          .filter(path -> Files.exists(Checkpoint.fileOf(path)) || of(path).isPresent())
          .map(Path::normalize)
          .sorted()
          .toList()
          .stream();
    } catch (IOException e) {
      throw Disk.failure("read", folder, e);
    } catch (UncheckedIOException e) {
      throw Disk.failure("read", folder, requireNonNull(e.getCause()));
    }
  }

  /** Whether the scenario has the data that this run had. */
  public boolean hasDataOf(Scenario now) {
    return now.source().matches(traceFingerprint);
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
