package org.clustergym.training;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Predicate;
import org.clustergym.env.Scenario;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.run.Recipe;
import org.clustergym.internal.run.TrainingRun;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.clustergym.scenario.Settings;

/** Trains an agent from Java, as {@code clustergym train} does. */
public final class Training {
  private Training() {}

  /**
   * Trains, or resumes, the run in a folder, which then works as a policy.
   *
   * @param settings those of a training config: at least "scenario" and "train.learner"
   * @param goesOn is given each iteration's row of the metrics, and stops the run by returning
   *     false
   * @return the best policy's figures on validation, such as "validation_score"
   */
  public static Map<String, Double> run(
      Map<String, String> settings,
      long seed,
      Path out,
      Duration limit,
      Predicate<Map<String, String>> goesOn) {
    Recipe recipe = Recipe.resolve(Settings.of(Json.object()), settings).in(out);
    Scenario scenario = recipe.loadScenario();
    try (Workers workers = new Workers(Runtime.getRuntime().availableProcessors())) {
      return new TrainingRun(scenario, recipe.configFor(scenario), seed, out, workers)
          .afterEachIteration(goesOn)
          .train((double) limit.toMillis() / 1e3, Progress.NONE)
          .validation();
    }
  }
}
