package org.clustergym.internal.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.env.Scenario;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.learn.Adam;
import org.clustergym.scenario.Settings;

/**
 * The files of a training run. {@code state.json} says how far it has come. Nothing is written
 * until there is something to keep, so a call that learnt nothing leaves the folder free for
 * another run.
 */
final class RunFolder {
  private static final String STATE_FILE = "state.json";
  private static final String EVENTS_FILE = "events.out.tfevents.0.clustergym";
  private static final Format<State> STATE =
      Format.of("clustergym-run-state", State.class)
          .next(
              state -> {
                state
                    .put("validation_due", false)
                    .put("validation_seconds", 0)
                    .remove("metrics_bytes");
                state.putArray("limit_weights");
              })
          .withChecksum();

  /**
   * The run after some iterations.
   *
   * @param validationDue whether the validation that belongs to the last iteration was cut short
   * @param validationSeconds how long the last whole validation took
   */
  record State(
      int iterations,
      long steps,
      double seconds,
      boolean validationDue,
      double validationSeconds,
      List<Double> limitWeights,
      Adam.State adam) {}

  private final Path folder;
  private final RunDescription run;
  private final Path metrics;
  private final TensorBoardFile events;
  private final Optional<State> state;
  private Optional<Checkpoint> best;
  private Set<String> columns = Set.of();
  private boolean claimed;

  /** Refuses a folder that holds another run, or files of the user's under a run's names. */
  RunFolder(Path folder, RunDescription run, Scenario scenario) throws IOException {
    this.folder = folder;
    this.run = run;
    metrics = folder.resolve(Metrics.FILE);
    events = new TensorBoardFile(folder.resolve(EVENTS_FILE));
    RunDescription.of(folder)
        .ifPresentOrElse(earlier -> requireSame(earlier, scenario), this::requireFree);
    Metrics.requireReplaceable(metrics);
    state = existing(STATE_FILE).map(STATE::read);
    best = existing(Checkpoint.FILE).map(Checkpoint::read);
    if (state.isPresent()) {
      claim();
    }
  }

  private Optional<Path> existing(String name) {
    return Optional.of(folder.resolve(name))
        .filter(file -> Files.exists(file, LinkOption.NOFOLLOW_LINKS));
  }

  private void requireFree() {
    for (String name :
        List.of(
            RunDescription.FILE,
            Metrics.FILE,
            STATE_FILE,
            Checkpoint.FILE,
            EVENTS_FILE,
            "model-0000.params")) {
      if (existing(name).isPresent()) {
        throw new InputException(
            "%s is not a run's folder, and a run would overwrite its %s. Choose another --out"
                .formatted(folder, name));
      }
    }
  }

  private void requireSame(RunDescription earlier, Scenario scenario) {
    requireSame("scenario", earlier.scenario(), run.scenario());
    requireSame("seed", Long.toUnsignedString(earlier.seed()), Long.toUnsignedString(run.seed()));
    Map<String, String> before = Recipe.settingsOf(earlier).asText();
    Settings.of(run.config())
        .asText()
        .forEach(
            (key, value) -> {
              if (!mayChange(key)) {
                requireSame(key, before.getOrDefault(key, value), value);
              }
            });
    if (!earlier.hasDataOf(scenario)) {
      throw new InputException(
          "%s holds a run on other data: its trace fingerprint is %s, not %s. Import its data again to resume it, or choose another --out"
              .formatted(folder, earlier.traceFingerprint(), run.traceFingerprint()));
    }
  }

  private void requireSame(String name, String before, String now) {
    if (!before.equals(now)) {
      throw new InputException(
          "%s holds a run whose %s is %s, not %s. Repeat its settings to resume it, or choose another --out"
              .formatted(folder, name, before, now));
    }
  }

  private static boolean mayChange(String key) {
    return key.equals("train.iterations")
        || key.equals(Variants.DATA)
        || key.equals(Unplaceable.DROP)
        || key.startsWith("policies.");
  }

  private void claim() throws IOException {
    if (!claimed) {
      claimed = true;
      RunDescription.FORMAT.write(folder.resolve(RunDescription.FILE), run);
      // Rows past the saved state belong to iterations that are about to be repeated.
      int saved = state.map(State::iterations).orElse(0);
      List<Map<String, String>> rows = rows();
      rows.removeIf(row -> NumberUtils.toLong(row.get(Metrics.ITERATION)) > saved);
      rewrite(rows);
    }
  }

  private List<Map<String, String>> rows() {
    return new ArrayList<>(Files.exists(metrics) ? Metrics.read(metrics) : List.of());
  }

  private void rewrite(List<Map<String, String>> rows) throws IOException {
    columns = Metrics.write(metrics, rows);
    events.write(rows);
  }

  /** The state that was saved when this call began. */
  Optional<State> state() {
    return state;
  }

  void saveState(State state) throws IOException {
    claim();
    STATE.write(folder.resolve(STATE_FILE), state);
  }

  void appendMetrics(Map<String, String> row) throws IOException {
    claim();
    if (columns.containsAll(row.keySet())) {
      Files.writeString(metrics, Metrics.line(columns, row), StandardOpenOption.APPEND);
      events.append(row);
    } else {
      rewrite(Stream.concat(rows().stream(), Stream.of(row)).toList());
    }
  }

  /** Fills in values of a row that an earlier call wrote. */
  void amendMetrics(int iteration, Map<String, String> values) throws IOException {
    List<Map<String, String>> rows = rows();
    rows.stream()
        .filter(row -> Integer.toString(iteration).equals(row.get(Metrics.ITERATION)))
        .forEach(row -> row.putAll(values));
    rewrite(rows);
  }

  Optional<Checkpoint> best() {
    return best;
  }

  /** What is known of the best policy's validation. */
  Map<String, Double> bestValidation() {
    return best.map(Checkpoint::validation).orElse(Map.of());
  }

  void saveBest(Checkpoint checkpoint) throws IOException {
    claim();
    Checkpoint.FORMAT.write(folder.resolve(Checkpoint.FILE), checkpoint);
    best = Optional.of(checkpoint);
  }
}
