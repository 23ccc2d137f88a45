package org.clustergym.internal.run;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.clustergym.InputException;
import org.clustergym.scenario.Settings;

/**
 * A stretch of a run with one learner. Those of {@code train.stages} come first, and the last has
 * the run's own settings.
 *
 * @param from the iterations before it
 * @param to the iterations at its end
 */
record Stage(Settings config, int from, int to) {
  private static final String ITERATIONS = "train.iterations";

  /** The other settings under "train" hold for the whole run. */
  private static final List<String> OWN = List.of(Recipe.LEARNER, ITERATIONS, "train.machines");

  /** {@code scenarioKeys} are the scenario's settings, which no stage may change. */
  static List<Stage> of(Settings config, Collection<String> scenarioKeys) {
    int total = config.integer(ITERATIONS, 1, Integer.MAX_VALUE);
    List<Stage> stages = new ArrayList<>();
    int from = 0;
    for (Map<String, String> changes : Variants.of(config, Variants.STAGES)) {
      if (changes.isEmpty()) {
        continue;
      }
      for (String key : changes.keySet()) {
        if (scenarioKeys.contains(key)
            || key.startsWith("network.")
            || (key.startsWith("train.") && !OWN.contains(key))) {
          throw new InputException(
              "%s cannot change %s. A stage has its own %s, and its learner's settings"
                  .formatted(Variants.STAGES, key, String.join(", ", OWN)));
        }
      }
      if (!changes.containsKey(ITERATIONS)) {
        throw new InputException(
            "each of %s needs its iterations, as in \"train.learner=ppo train.iterations=100\""
                .formatted(Variants.STAGES));
      }
      Settings own = config.with(changes);
      int to = from + Math.min(total - from, own.integer(ITERATIONS, 1, Integer.MAX_VALUE));
      stages.add(new Stage(own, from, to));
      from = to;
    }
    stages.add(new Stage(config, from, total));
    return stages;
  }

  /** The learners that a text of {@code train.stages} names. */
  static List<String> learners(String stages) {
    return Variants.parse(Variants.STAGES, stages).stream()
        .filter(changes -> changes.containsKey(Recipe.LEARNER))
        .map(changes -> changes.getOrDefault(Recipe.LEARNER, ""))
        .toList();
  }
}
