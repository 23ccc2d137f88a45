package org.clustergym.internal.core;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import org.clustergym.env.PolicyProvider;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.util.Names;
import org.clustergym.internal.util.Providers;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** The scenarios that there are, and their settings. None of this needs a trace. */
public final class Catalog {
  public static final List<ScenarioProvider> KINDS =
      ServiceLoader.load(ScenarioProvider.class, ScenarioProvider.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();
  public static final List<String> IDS =
      KINDS.stream().flatMap(kind -> kind.ids().stream()).toList();

  /**
   * Whether actions may name a device: true, false or auto. Only scenarios with devices have it.
   */
  public static final String DEVICES = "actions.devices";

  /**
   * The priority rule by which waiting jobs are shown. Only scenarios whose rows are waiting work
   * have it.
   */
  public static final String ORDER = "observation.order";

  /** The priority rule whose choice is the only row; empty to show all. */
  public static final String RULE = "observation.rule";

  /** Whether the environment itself takes each step that has only one legal action. */
  public static final String SKIP_FORCED = "actions.skip_forced";

  /** What the settings of policies begin with. */
  public static final String POLICIES = "policies.";

  /** Where the rows are waiting work, these decide which work a row's number stands for. */
  private static final List<String> OF_ROWS =
      List.of(
          ORDER,
          RULE,
          "observation.queue",
          "observation.choices",
          "observation.stages",
          "actions.limits");

  private Catalog() {}

  public static EpisodeSource load(String id, Settings config) {
    return KINDS.stream()
        .filter(kind -> kind.ids().contains(id))
        .findFirst()
        .orElseThrow()
        .load(config);
  }

  public static Settings defaults(String id) {
    return Settings.packaged(file(id));
  }

  /** With the settings of users' own policies too, as far as they are among these keys. */
  public static Settings defaults(String id, Collection<String> mentioned) {
    ObjectNode declared = Json.object();
    List<String> keys =
        mentioned.stream().map(key -> key.strip().toLowerCase(Locale.ROOT)).toList();
    Settings own = defaults(id);
    if (!own.asText().keySet().containsAll(keys)) {
      Providers.byName(PolicyProvider.class, List.of(), PolicyProvider::name)
          .values()
          .forEach(
              provider ->
                  provider
                      .settings()
                      .forEach(
                          (key, value) ->
                              declared.put(POLICIES + key.toLowerCase(Locale.ROOT), value)));
    }
    return own.plus(Settings.of(declared.retain(keys).without(own.asText().keySet())));
  }

  /** One line on what a scenario is. */
  public static String description(String id) {
    return Json.packaged(file(id)).path("description").asText();
  }

  /** Whether episodes depend on a setting, beyond what the trace's fingerprint covers. */
  public static boolean isRule(String key) {
    return !key.startsWith(POLICIES)
        && !namesFile(key)
        && !OF_ROWS.contains(key)
        && !List.of(
                "workload.trace",
                "observation.features",
                "observation.power",
                Unplaceable.DROP,
                SKIP_FORCED,
                DEVICES)
            .contains(key)
        && !key.endsWith(".ignore");
  }

  /** Whether the same actions lead to another moment once this one of the settings is changed. */
  public static boolean bindsActions(String key, Map<String, String> settings) {
    return isRule(key)
        || key.equals(SKIP_FORCED)
        || (settings.containsKey(ORDER) && OF_ROWS.contains(key));
  }

  static boolean namesFile(String key) {
    return KINDS.stream().anyMatch(kind -> kind.fileSettings().contains(key));
  }

  private static String file(String id) {
    if (!IDS.contains(id)) {
      throw Names.unknown("scenario", id, IDS);
    }
    return "scenarios/" + id + ".json";
  }
}
