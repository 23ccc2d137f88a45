package org.clustergym.env;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.util.Names;
import org.clustergym.internal.util.Providers;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/** The scenarios that there are, and their settings. None of this needs a trace. */
@Internal
public final class Catalog {
  private static final Heuristic RANDOM =
      new Heuristic("random", "any legal choice", (spec, knobs) -> new RandomFit());

  private static @Nullable Map<String, ScenarioProvider> found;

  /**
   * Whether actions may name a device: true, false or auto. Only scenarios with devices have it.
   */
  public static final String DEVICES = "actions.devices";

  /** Whether the environment itself takes each step that has only one legal action. */
  public static final String SKIP_FORCED = "actions.skip_forced";

  /** What the settings of policies begin with. */
  public static final String POLICIES = "policies.";

  private static final String BASE = "scenarios/base.json";

  /** The effect of a setting that its scenario's "effects" do not list. */
  private static final String RULE = "rule";

  private Catalog() {}

  /** By the ids of their scenarios. */
  private static synchronized Map<String, ScenarioProvider> byId() {
    found = found == null ? byId(Providers.listed(ScenarioProvider.class)) : found;
    return found;
  }

  static Map<String, ScenarioProvider> byId(List<ScenarioProvider> providers) {
    Map<String, ScenarioProvider> byId = new LinkedHashMap<>();
    for (ScenarioProvider provider : providers) {
      String name = provider.getClass().getName();
      for (String id : provider.ids()) {
        if (!id.matches("\\w+-v\\d+")) {
          throw new InputException(
              "%s has the scenario id '%s'. Write letters and a version, as in Mine-v0"
                  .formatted(name, id));
        }
        ScenarioProvider other = byId.put(id, provider);
        if (other != null) {
          throw new InputException(
              "%s and %s both have a scenario '%s'. Rename your own"
                  .formatted(other.getClass().getName(), name, id));
        }
      }
    }
    return byId;
  }

  public static List<String> ids() {
    return List.copyOf(byId().keySet());
  }

  public static List<ScenarioProvider> providers() {
    return byId().values().stream().distinct().toList();
  }

  private static ScenarioProvider provider(String id) {
    ScenarioProvider provider = byId().get(id);
    if (provider == null) {
      throw Names.unknown("scenario", id, ids());
    }
    return provider;
  }

  /** Whether a scenario ships with the product, and so changes only with its version. */
  public static boolean isOurs(String id) {
    return provider(id).getClass().getName().startsWith("org.clustergym.internal.");
  }

  public static EpisodeSource load(String id, Settings config) {
    return provider(id).load(config);
  }

  /**
   * A scenario's baselines: "random", its provider's, and "lookahead". The provider may have its
   * own of those names.
   */
  public static List<Heuristic> heuristics(String id) {
    List<Heuristic> own = provider(id) instanceof Baselines given ? given.heuristics() : List.of();
    List<Heuristic> all = Heuristic.merged(List.of(RANDOM), own);
    return all.stream().anyMatch(each -> each.name().equals(Lookahead.NAME))
        ? all
        : Lookahead.after(all, own.isEmpty() ? RANDOM.name() : own.get(0).name());
  }

  private static ObjectNode declared(String id) {
    return Json.parse(provider(id).defaults(id), "the defaults of " + id);
  }

  public static Settings defaults(String id) {
    Settings own = Settings.packaged(BASE).plus(Settings.extended(declared(id)));
    ObjectNode knobs = Json.object();
    heuristics(id)
        .forEach(each -> each.settings().forEach((key, value) -> knobs.put(POLICIES + key, value)));
    return own.plus(Settings.of(knobs.without(own.asText().keySet())));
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
    return declared(id).path("description").asText();
  }

  /** Says whether episodes depend on a setting, beyond what the trace's fingerprint covers. */
  public static Predicate<String> rules(String id) {
    return settingsWithEffect(id, List.of(RULE));
  }

  /** Says whether the same actions lead to another moment once a setting is changed. */
  static Predicate<String> bindingActions(String id) {
    return settingsWithEffect(id, List.of(RULE, "actions"));
  }

  private static Predicate<String> settingsWithEffect(String id, List<String> wanted) {
    ObjectNode effects = Json.object();
    inherited(id, "effects").forEach(each -> effects.setAll(each.withObject("")));
    return key ->
        !key.startsWith(POLICIES)
            && !namesFile(key)
            && wanted.contains(effects.path(key).asText(RULE));
  }

  /** The settings for the first part of training and for the rest, as a JSON array. */
  public static String curriculum(String id) {
    return inherited(id, "curriculum")
        .reduce((base, own) -> own)
        .map(Json::line)
        .orElse("[{}, {}]");
  }

  /** The values of a key of the defaults that is no setting: those that they extend first. */
  private static Stream<JsonNode> inherited(String id, String key) {
    return Stream.concat(inherited(Json.packaged(BASE), key), inherited(declared(id), key));
  }

  private static Stream<JsonNode> inherited(JsonNode file, String key) {
    return Stream.concat(
        file.path("extends")
            .valueStream()
            .flatMap(base -> inherited(Json.packaged(base.asText()), key)),
        Stream.ofNullable(file.get(key)));
  }

  static boolean namesFile(String key) {
    return providers().stream().anyMatch(kind -> kind.fileSettings().contains(key));
  }
}
