package org.clustergym.internal.board;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.clustergym.InputException;
import org.clustergym.env.Catalog;
import org.clustergym.env.Scenario;
import org.clustergym.env.ScenarioFile;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Goal;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.store.MissingStoreException;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.Settings;

/**
 * The tables of a leaderboard: for each, the episodes and the policies that meet them.
 *
 * @param pooled whether they are also ranked together, as a {@link Pool}
 * @param leftOut a sentence for each missing store, with the optional tables that need it
 */
public record Suite(String name, List<Table> tables, boolean pooled, List<String> leftOut) {
  public static final List<String> BUILT_IN =
      List.of("synth", "borg", "cell", "gpu", "jobs", "all", "batch-logs", "overview");

  /** In a list of policies: every built-in heuristic of the scenario. */
  private static final String HEURISTICS = "heuristics";

  private static final int MAX_EPISODES = 10_000;
  private static final int MAX_TABLES = 100;
  private static final Settings TABLE_DEFAULTS =
      Settings.of(
          Json.object()
              .put("scenario", "")
              .put("split", "test")
              .put("seed", 0)
              .put("episodes", 100)
              .put("rank_by", "")
              .put("limits", ""));

  /** {@code sweep} is the setting in which it differs from the tables beside it, or empty. */
  public record Table(Episodes episodes, List<String> policies, Goal goal, String sweep) {}

  /**
   * Reads a suite's file, or takes a built-in one by name. A scenario's id is a suite of one table.
   *
   * @param settings each goes to the scenarios that have its key
   * @param changes replace keys of every table, such as "episodes"
   */
  public static Suite load(String source, Map<String, String> settings, ObjectNode changes) {
    boolean builtIn =
        !source.contains("/") && !source.contains(".") && !Files.isRegularFile(Path.of(source));
    ObjectNode json = builtIn ? named(source) : Json.read(Path.of(source));
    try {
      List<JsonNode> tables =
          tablesOf(json).stream()
              .flatMap(table -> swept(table, changes))
              .limit(MAX_TABLES + 1)
              .toList();
      if (tables.isEmpty() || tables.size() > MAX_TABLES) {
        throw new InputException(
            "a suite needs 1 to "
                + MAX_TABLES
                + " tables, as in {\"tables\": [{\"scenario\": \"BorgSynth-v0\"}]}");
      }
      Set<String> known = new TreeSet<>();
      List<Table> loaded = new ArrayList<>();
      Map<String, Set<String>> missing = new LinkedHashMap<>();
      for (JsonNode table : tables) {
        boolean optional = flag(table, "optional");
        try {
          loaded.add(table(table, ScenarioFile.folderOf(Path.of(source)), settings, known));
        } catch (MissingStoreException e) {
          if (!optional) {
            throw e;
          }
          missing
              .computeIfAbsent(String.valueOf(e.getMessage()), cause -> new TreeSet<>())
              .add(table.path("scenario").asText());
        }
      }
      List<String> leftOut =
          missing.entrySet().stream()
              .map(
                  each ->
                      "Left out: %s, since %s"
                          .formatted(String.join(", ", each.getValue()), each.getKey()))
              .toList();
      if (loaded.isEmpty()) {
        throw new InputException("no table has its data: " + missing.keySet().iterator().next());
      }
      for (String key : settings.keySet()) {
        if (!known.contains(key.strip().toLowerCase(Locale.ROOT))) {
          throw Names.unknown("setting", key, known);
        }
      }
      return new Suite(FilenameUtils.getBaseName(source), loaded, flag(json, "pool"), leftOut);
    } catch (InputException e) {
      throw new InputException(source + ": " + e.getMessage(), e);
    }
  }

  public Suite withPool() {
    return new Suite(name, tables, true, leftOut);
  }

  private static boolean flag(JsonNode json, String key) {
    if (json.has(key) && !json.path(key).isBoolean()) {
      throw new InputException(key + " must be true or false, with no quotes");
    }
    return json.path(key).asBoolean();
  }

  private static ObjectNode named(String name) {
    if (!name.matches(".*-v\\d+")) {
      return packaged(name);
    }
    ObjectNode suite = Json.object();
    suite.putArray("tables").addObject().put("scenario", name);
    return suite;
  }

  private static ObjectNode packaged(String name) {
    if (!BUILT_IN.contains(name)) {
      throw Names.unknown("suite", name, BUILT_IN);
    }
    return Json.packaged("suites/" + name + ".json");
  }

  private static List<JsonNode> tablesOf(ObjectNode json) {
    requireKeys(json, List.of("include", "defaults", "pool", "tables"));
    return Stream.concat(
            listed(json.path("include"))
                .flatMap(name -> tablesOf(packaged(name.asText())).stream()),
            listed(json.path("tables")).map(table -> over(json.path("defaults"), table)))
        .toList();
  }

  /** A table with the suite's defaults for the keys and settings that it lacks. */
  private static JsonNode over(JsonNode defaults, JsonNode table) {
    if (defaults.isMissingNode()) {
      return table;
    }
    ObjectNode merged = object(defaults).deepCopy().setAll(object(table).deepCopy());
    return merged.set("settings", settingsOf(defaults).plus(settingsOf(table)).toJson());
  }

  private static Settings settingsOf(JsonNode table) {
    return Settings.of(table.has("settings") ? object(table.path("settings")) : Json.object());
  }

  private static ObjectNode object(JsonNode node) {
    if (node instanceof ObjectNode json) {
      return json;
    }
    throw new InputException("a table, and its settings, must each be a JSON object, in braces");
  }

  /** A table for each value of its sweep, each with that setting's name under "sweep". */
  private static Stream<JsonNode> swept(JsonNode node, ObjectNode changes) {
    ObjectNode table = object(node).deepCopy().setAll(changes);
    if (!table.has("sweep")) {
      return Stream.of(table);
    }
    Map.Entry<String, JsonNode> sweep =
        table
            .path("sweep")
            .propertyStream()
            .findFirst()
            .filter(
                only ->
                    table.path("sweep").size() == 1
                        && only.getValue().isArray()
                        && !only.getValue().isEmpty())
            .orElseThrow(
                () ->
                    new InputException(
                        "a sweep is one setting and its values, as in \"sweep\": {\"workload.load\": [0.5, 1]}"));
    String key = sweep.getKey().strip().toLowerCase(Locale.ROOT);
    return sweep
        .getValue()
        .valueStream()
        .map(
            value -> {
              ObjectNode one = table.deepCopy().put("sweep", key);
              return one.set("settings", settingsOf(table).toJson().set(key, value));
            });
  }

  /** A lone value counts as a list of one. */
  private static Stream<JsonNode> listed(JsonNode value) {
    return value.isArray()
        ? value.valueStream()
        : value.isMissingNode() ? Stream.of() : Stream.of(value);
  }

  private static void requireKeys(JsonNode json, List<String> valid) {
    for (Map.Entry<String, JsonNode> entry : json.properties()) {
      if (!valid.contains(entry.getKey())) {
        throw Names.unknown("key", entry.getKey(), valid);
      }
    }
  }

  private static Table table(
      JsonNode node, Path folder, Map<String, String> overrides, Set<String> known) {
    ObjectNode json = object(node);
    requireKeys(
        json,
        List.of(
            "scenario",
            "split",
            "seed",
            "episodes",
            "policies",
            "settings",
            "rank_by",
            "limits",
            "sweep",
            "optional"));
    String sweep = json.path("sweep").asText();
    Settings own =
        TABLE_DEFAULTS.with(
            Settings.of(
                    json.deepCopy().remove(List.of("policies", "settings", "sweep", "optional")))
                .asText());
    ScenarioFile named =
        ScenarioFile.resolve(
            requireNonNull(ScenarioFile.anchored(own.asText(), folder).get("scenario")));
    Set<String> keys = Catalog.defaults(named.id(), overrides.keySet()).asText().keySet();
    known.addAll(keys);
    Map<String, String> settings = new LinkedHashMap<>(named.settings());
    settings.putAll(ScenarioFile.anchored(settingsOf(json).asText(), folder));
    overrides.forEach(
        (key, value) -> {
          if (key.strip().equalsIgnoreCase(sweep)) {
            throw new InputException(key + " is swept, so it cannot be set too. Leave one out");
          }
          if (keys.contains(key.strip().toLowerCase(Locale.ROOT))) {
            settings.put(key, value);
          }
        });
    Scenario scenario = Scenario.load(named.id(), settings);
    String split = own.text("split").toLowerCase(Locale.ROOT);

    Stream<String> policies =
        json.has("policies")
            ? listed(json.path("policies")).map(JsonNode::asText)
            : Stream.of(HEURISTICS, PolicyNames.BOUND);
    return new Table(
        Episodes.asked(
            scenario,
            split,
            own.wholeNumber("seed", 0, Long.MAX_VALUE),
            json.has("episodes") ? own.integer("episodes", 1, MAX_EPISODES) : null),
        policies
            .flatMap(
                policy ->
                    policy.equals(HEURISTICS) ? scenario.heuristics().stream() : Stream.of(policy))
            .distinct()
            .toList(),
        Goal.of(scenario, split, own.text("rank_by"), own.text("limits")),
        sweep);
  }
}
