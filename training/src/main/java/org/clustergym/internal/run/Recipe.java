package org.clustergym.internal.run;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Catalog;
import org.clustergym.env.Scenario;
import org.clustergym.env.ScenarioFile;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.learn.Learners;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.Settings;

/**
 * A training config with every default filled in: its scenario's, its learner's and its own.
 *
 * @param stated the settings that the user gave, as against defaults
 * @param repeated the run whose {@code config.json} this was read from
 */
public record Recipe(
    String scenario,
    Settings config,
    Map<String, String> stated,
    Optional<RunDescription> repeated) {
  static final String LEARNER = "train.learner";
  private static final String SCENARIO = "scenario";

  /** The recipes that ship with the product, each of which can be named in place of its file. */
  public static final List<String> SHIPPED =
      List.of(
          "batch",
          "batch-logs",
          "borg-cell",
          "borg-energy",
          "borg-online",
          "borg-repack",
          "borg-repack-dqn",
          "borg-repack-ppo",
          "borg-synth",
          "custom",
          "demo",
          "gpu-pack",
          "gpu-synth",
          "kubernetes",
          "llm-route",
          "rlscheduler",
          "spark-dag",
          "staging",
          "yarn-queues");

  /** Takes a file, or where there is no such file the name of a shipped recipe. */
  public static Recipe named(String nameOrFile, Map<String, String> overrides) {
    if (Files.isRegularFile(Path.of(nameOrFile))) {
      return read(Path.of(nameOrFile), overrides);
    }
    // A path from the manual also works outside a checkout.
    String name = nameOrFile.replaceFirst("^configs/train/(.*)\\.json$", "$1");
    if (SHIPPED.contains(name)) {
      return resolve(shipped(name), overrides);
    }
    if (name.matches("[\\w-]+") && !Files.exists(Path.of(nameOrFile))) {
      throw Names.unknown("recipe", name, SHIPPED);
    }
    return read(Path.of(nameOrFile), overrides);
  }

  public static Settings shipped(String name) {
    return Variants.recipe(Json.packaged("train/" + name + ".json"));
  }

  /** Reads a training config, or the {@code config.json} of a run. */
  public static Recipe read(Path file, Map<String, String> overrides) {
    Optional<RunDescription> run =
        Optional.of(file).filter(RunDescription::isIn).map(RunDescription.FORMAT::read);
    Settings own =
        Settings.of(
            run.isPresent()
                ? run.get().config().deepCopy().put(SCENARIO, run.get().scenario())
                : Json.MAPPER.valueToTree(
                    Init.anchored(
                        ScenarioFile.anchored(
                            Variants.recipe(Json.read(file)).asText(), ScenarioFile.folderOf(file)),
                        ScenarioFile.folderOf(file))));
    try {
      resolve(own, Map.of());
    } catch (InputException e) {
      throw new InputException(file + ": " + e.getMessage(), e);
    }
    Recipe recipe = resolve(own, overrides);
    return new Recipe(recipe.scenario, recipe.config, recipe.stated, run);
  }

  public static Recipe resolve(Settings own, Map<String, String> overrides) {
    Map<String, String> settings = Init.beneath(overrides, own.asText());
    String replaced = settings.getOrDefault(LEARNER, "");
    Set<String> ofReplaced = new HashSet<>(settings.keySet());
    ofReplaced.removeIf(key -> !key.startsWith(replaced + ".") || overrides.containsKey(key));
    settings.putAll(Init.anchored(overrides, Path.of("")));
    String scenario = settings.remove(SCENARIO);
    String learner = settings.get(LEARNER);
    if (scenario == null || learner == null) {
      throw new InputException(
          "a training config needs at least {\"scenario\": \"BorgSynth-v0\", \"train\": {\"learner\": \"es\"}}");
    }
    ScenarioFile named = ScenarioFile.resolve(scenario);
    Map<String, String> stated = new LinkedHashMap<>(named.settings());
    stated.putAll(settings);
    Settings known =
        defaults(named.id(), learner, stated.getOrDefault(Variants.STAGES, ""), stated.keySet());
    if (!learner.strip().equalsIgnoreCase(replaced.strip())) {
      // What a recipe sets for its own learner does not stand in the way of trying another.
      stated.keySet().removeIf(key -> ofReplaced.contains(key) && !known.has(key));
    }
    Settings config = known.with(stated);
    Map<String, String> leftOut = Variants.leavingOut(config);
    stated.putAll(leftOut);
    return new Recipe(named.id(), config.with(leftOut), stated, Optional.empty());
  }

  /** A run's settings, and today's defaults for those that have been added since. */
  static Settings settingsOf(RunDescription run) {
    return defaults(
            run.scenario(),
            run.config().path(LEARNER).asText(),
            run.config().path(Variants.STAGES).asText(),
            List.of())
        .plus(Settings.of(run.config()));
  }

  private static Settings defaults(
      String scenario, String learner, String stages, Collection<String> mentioned) {
    return Stream.concat(Stage.learners(stages).stream(), Stream.of(learner))
        .map(Learners::defaults)
        .reduce(Catalog.defaults(scenario, mentioned), Settings::plus);
  }

  /**
   * This recipe for a folder. If that holds a run of the same scenario and learner, the run's
   * settings take the place of the defaults, which may have changed since it began.
   */
  public Recipe in(Path folder) {
    return RunDescription.of(folder)
        .filter(run -> run.scenario().equals(scenario))
        .map(Recipe::settingsOf)
        .filter(run -> run.text(LEARNER).equalsIgnoreCase(config.text(LEARNER)))
        .map(
            run ->
                new Recipe(
                    scenario,
                    config.with(run.onlyKeysOf(config).asText()).with(stated),
                    stated,
                    repeated))
        .orElse(this);
  }

  /**
   * The settings that a run records: these, and the checksums of its start and its further stores.
   */
  public Settings configFor(Scenario loaded) {
    return Variants.withData(Init.filledIn(config, stated, loaded), loaded);
  }

  public Scenario loadScenario() {
    Scenario loaded =
        Scenario.load(
            scenario,
            config.onlyKeysOf(Catalog.defaults(scenario, config.asText().keySet())).asText());
    if (repeated.isPresent() && !repeated.get().hasDataOf(loaded)) {
      throw new InputException(
          "the run cannot be repeated on other data: its trace's fingerprint was "
              + repeated.get().traceFingerprint()
              + ", and this one's is "
              + loaded.source().fingerprint()
              + ". Import the run's data again, or train from a recipe");
    }
    return loaded;
  }
}
