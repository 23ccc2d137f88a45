package org.clustergym.internal.run;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.env.Catalog;
import org.clustergym.env.Scenario;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.scenario.TimeSplit.Stretch;
import org.clustergym.scenario.Settings;

/**
 * The data that a run trained or validated on, as its {@code config.json} records them.
 *
 * @param uses the run's own settings first, and then each variant
 * @param complete false if the run also learnt from a trained policy, whose data are not recorded
 */
public record SeenData(RunDescription run, List<Use> uses, boolean complete) {
  public static final String TRACE = "workload.trace";
  private static final String TEACHER = "bc.teacher";

  /** Some stretches of a store. Its name is empty for synthetic data. */
  public record Use(String store, String fingerprint, List<Stretch> stretches) {
    /** The fingerprint finds a log that was imported under another name. */
    private boolean isOf(Scenario scenario) {
      return store.equals(storeOf(scenario.config()))
          || (!store.isEmpty() && scenario.source().matches(fingerprint));
    }
  }

  /** Empty unless the policy is a training run. */
  public static Optional<SeenData> of(String policy) {
    return PolicyNames.isTrained(policy) && !PolicyNames.isModel(policy)
        ? RunDescription.of(Path.of(policy)).map(SeenData::of)
        : Optional.empty();
  }

  private static SeenData of(RunDescription run) {
    // A run of an earlier release lacks the settings that came later.
    Settings config =
        Settings.packaged("learners/common.json")
            .plus(
                Catalog.ids().contains(run.scenario())
                    ? Catalog.defaults(run.scenario())
                    : Settings.of(run.config()))
            .plus(Settings.of(run.config()));
    Map<String, String> fingerprints = new HashMap<>(Variants.of(config, Variants.DATA).get(0));
    fingerprints.put(storeOf(config), run.traceFingerprint());
    List<String> splits = new ArrayList<>(List.of("train"));
    splits.addAll(List.of(StringUtils.split(config.text("train.validation_splits"), ", ")));
    List<Use> uses =
        Stream.concat(
                Stream.of(Map.<String, String>of()),
                Stream.of(Variants.TRAINING, Variants.VALIDATION)
                    .flatMap(key -> Variants.of(config, key).stream()))
            .map(config::with)
            .map(
                variant ->
                    new Use(
                        storeOf(variant),
                        fingerprints.getOrDefault(storeOf(variant), ""),
                        splits.stream()
                            .flatMap(split -> Stretch.of(variant, split).stream())
                            .toList()))
            .toList();
    boolean taught =
        Stream.concat(
                Stream.of(config.text(TEACHER)),
                Variants.of(config, Variants.STAGES).stream()
                    .map(stage -> stage.getOrDefault(TEACHER, "")))
            .anyMatch(
                teacher ->
                    !List.of("", "best").contains(teacher) && PolicyNames.hasLearnt(teacher));
    return new SeenData(run, uses, !Init.isSet(config) && !taught);
  }

  /** The store that these settings read, or empty for synthetic data. */
  public static String storeOf(Settings config) {
    return config.has(TRACE) ? config.text(TRACE) : "";
  }

  /**
   * Whether the run is of this scenario, and saw its log. For synthetic data, those must be its
   * own.
   */
  public boolean trainedFor(Scenario scenario) {
    return run.scenario().equals(scenario.id())
        && (storeOf(scenario.config()).isEmpty() ? uses.get(0).isOf(scenario) : sawLogOf(scenario));
  }

  private boolean sawLogOf(Scenario scenario) {
    return uses.stream().anyMatch(use -> use.isOf(scenario));
  }

  /** Whether the scenario plays a log, and the run surely saw none of it. */
  public boolean neverSawLogOf(Scenario scenario) {
    return complete && !storeOf(scenario.config()).isEmpty() && !sawLogOf(scenario);
  }

  /** The stretches of the scenario's log that it saw. */
  public List<Stretch> stretchesOf(Scenario scenario) {
    return uses.stream()
        .filter(use -> !use.store.isEmpty() && use.isOf(scenario))
        .flatMap(use -> use.stretches.stream())
        .toList();
  }
}
