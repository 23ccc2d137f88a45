package org.clustergym.internal.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.env.Scenario;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.Settings;

/** The settings that hold a list of changes to the others, written as in "a=1 b=2; a=3". */
final class Variants {
  static final String TRAINING = "train.vary";
  static final String VALIDATION = "train.validation_vary";
  static final String STAGES = "train.stages";
  static final String DATA = "train.vary_fingerprints";
  private static final String LEAVE_OUT = "train.leave_out";
  private static final String TRACE = "workload.trace";

  private Variants() {}

  /** An empty text is one variant that changes nothing. */
  static List<Map<String, String>> parse(String key, String text) {
    List<Map<String, String>> variants = new ArrayList<>();
    for (String variant : text.split(";", -1)) {
      Map<String, String> changes = new LinkedHashMap<>();
      for (String setting : StringUtils.split(variant)) {
        String[] pair = setting.split("=", 2);
        if (pair.length < 2) {
          throw new InputException(
              "%s has '%s', which is not key=value. Write it as in \"a=1 b=2; a=3\""
                  .formatted(key, setting));
        }
        changes.put(pair[0].toLowerCase(Locale.ROOT), pair[1]);
      }
      variants.add(changes);
    }
    return variants;
  }

  static List<Map<String, String>> of(Settings config, String key) {
    return parse(key, config.text(key));
  }

  private static String text(Stream<Map<String, String>> variants) {
    return variants
        .map(
            changes ->
                changes.entrySet().stream()
                    .map(each -> each.getKey() + "=" + each.getValue())
                    .collect(Collectors.joining(" ")))
        .collect(Collectors.joining("; "));
  }

  /** A recipe's file, in which each of these settings may also be a list of texts. */
  static Settings recipe(ObjectNode file) {
    for (String key : List.of(TRAINING, VALIDATION, STAGES)) {
      ObjectNode parent =
          file.has(key) ? file : file.path("train") instanceof ObjectNode train ? train : file;
      String name = file.has(key) ? key : StringUtils.substringAfter(key, '.');
      if (parent.path(name).isArray()) {
        parent.put(
            name,
            parent.path(name).valueStream().map(JsonNode::asText).collect(Collectors.joining(";")));
      }
    }
    return Settings.of(file);
  }

  static Scenario load(Scenario scenario, Map<String, ?> changes) {
    return changes.isEmpty()
        ? scenario
        : Scenario.load(scenario.id(), scenario.config().with(changes).asText());
  }

  /** The stores that a run with these settings trains or validates on. */
  static List<String> traces(Settings config) {
    return Stream.of(TRAINING, VALIDATION)
        .flatMap(key -> of(config, key).stream())
        .map(changes -> traceOf(changes, config))
        .distinct()
        .toList();
  }

  private static String traceOf(Map<String, String> changes, Settings config) {
    return changes.getOrDefault(TRACE, config.has(TRACE) ? config.text(TRACE) : "");
  }

  /** The settings that take the store of {@code train.leave_out} out of a run. */
  static Map<String, String> leavingOut(Settings config) {
    String store = config.text(LEAVE_OUT);
    if (store.isEmpty()) {
      return Map.of();
    } else if (!traces(config).contains(store)) {
      throw Names.unknown("store to leave out", store, new TreeSet<>(traces(config)));
    }
    Map<String, String> changed = new LinkedHashMap<>(Map.of(LEAVE_OUT, ""));
    for (String key : List.of(TRAINING, VALIDATION)) {
      List<Map<String, String>> kept = of(config, key);
      kept.removeIf(changes -> traceOf(changes, config).equals(store));
      if (kept.isEmpty()) {
        throw new InputException(
            "%s has no store but %s, so that cannot be left out. Add a variant with another %s"
                .formatted(key, store, TRACE));
      }
      changed.put(key, text(kept.stream()));
      if (config.text(TRACE).equals(store)) {
        changed.put(TRACE, traceOf(kept.get(0), config));
      }
    }
    return changed;
  }

  /** The config with the fingerprints of the variants' stores, which must be any that it has. */
  static Settings withData(Settings config, Scenario scenario) {
    String now =
        traces(config).stream()
            .filter(trace -> !trace.isEmpty() && !trace.equals(traceOf(Map.of(), config)))
            .map(trace -> trace + "=" + load(scenario, Map.of(TRACE, trace)).source().fingerprint())
            .collect(Collectors.joining(" "));
    for (String before : StringUtils.split(config.text(DATA))) {
      String store = StringUtils.substringBefore(before, '=');
      if (traces(config).contains(store) && !(now + " ").contains(before + " ")) {
        throw new InputException(
            "the store %s no longer holds the data that the run had. Import those again, or train from a recipe into another --out"
                .formatted(store));
      }
    }
    return config.with(Map.of(DATA, now));
  }
}
