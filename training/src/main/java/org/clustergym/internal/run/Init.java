package org.clustergym.internal.run;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.clustergym.InputException;
import org.clustergym.env.Scenario;
import org.clustergym.internal.network.NamedWeights;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.policy.SavedPolicies;
import org.clustergym.scenario.Settings;

/** The setting {@code train.init}: the policy whose weights a run starts from. */
final class Init {
  private static final String KEY = "train.init";
  private static final String SHA256 = "train.init_sha256";
  private static final String HIDDEN = "network.hidden";

  private Init() {}

  static boolean isSet(Settings config) {
    return !config.text(KEY).isEmpty();
  }

  /**
   * The settings with the policy's path taken from this folder, so that a run's config names it
   * from anywhere.
   */
  static Map<String, String> anchored(Map<String, String> settings, Path folder) {
    Map<String, String> anchored = new LinkedHashMap<>(settings);
    settings.forEach(
        (key, value) -> {
          String name = value.strip();
          if (key.strip().equalsIgnoreCase(KEY) && !name.isEmpty() && PolicyNames.isFile(name)) {
            anchored.put(key, folder.resolve(name).toAbsolutePath().normalize().toString());
          }
        });
    return anchored;
  }

  /** A run's settings, less the checksum if the overrides name another start. */
  static Map<String, String> beneath(Map<String, String> overrides, Map<String, String> settings) {
    Map<String, String> kept = new LinkedHashMap<>(settings);
    if (overrides.keySet().stream().anyMatch(key -> key.strip().equalsIgnoreCase(KEY))) {
      kept.remove(SHA256);
    }
    return kept;
  }

  /** The config with the weights' checksum and width, unless an earlier run has filled them in. */
  static Settings filledIn(Settings config, Map<String, String> stated, Scenario scenario) {
    if (!isSet(config) || !config.text(SHA256).isEmpty()) {
      return config;
    }
    NamedWeights start = read(config, scenario);
    return config
        .with(
            Map.of(
                SHA256,
                NamedWeights.sha256(start.weights()),
                HIDDEN,
                start.hiddenInJava(),
                "network.name",
                start.body().name(),
                "network.layers",
                start.body().layers()))
        .with(stated.containsKey(HIDDEN) ? Map.of(HIDDEN, config.text(HIDDEN)) : Map.of());
  }

  static NamedWeights read(Settings config, Scenario scenario) {
    NamedWeights start = config.value(KEY, name -> SavedPolicies.weights(name, scenario));
    String expected = config.text(SHA256);
    if (!expected.isEmpty() && !expected.equals(NamedWeights.sha256(start.weights()))) {
      throw new InputException(
          "%s no longer has the weights that the run started from. Restore them, or name a start with --set %s=POLICY"
              .formatted(config.text(KEY), KEY));
    }
    return start;
  }
}
