package org.clustergym.env;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.io.Json;
import org.clustergym.scenario.Settings;

/** A user's scenario: a built-in one, which it names, with some settings changed. */
@Internal
public record ScenarioFile(String id, Map<String, String> settings) {
  private static final String BASE = "scenario";

  /** An id stands for itself, and a name that ends in .json for that file. */
  public static ScenarioFile resolve(String idOrFile) {
    if (!isFile(idOrFile)) {
      return new ScenarioFile(idOrFile, Map.of());
    }
    Path file = Path.of(idOrFile);
    Map<String, String> settings =
        anchored(
            Settings.of(Json.read(file).remove(List.of("description"))).asText(), folderOf(file));
    String id = Objects.requireNonNullElse(settings.remove(BASE), "Custom-v0");
    try {
      Catalog.defaults(id, settings.keySet()).with(settings);
    } catch (InputException e) {
      throw new InputException(file + ": " + e.getMessage(), e);
    }
    return new ScenarioFile(id, settings);
  }

  public static boolean isFile(String name) {
    return name.toLowerCase(Locale.ROOT).endsWith(".json");
  }

  public static Path folderOf(Path file) {
    return Objects.requireNonNullElse(file.getParent(), Path.of(""));
  }

  /**
   * The settings with their keys in lower case, and any file that they name taken from this folder.
   */
  public static Map<String, String> anchored(Map<String, String> settings, Path folder) {
    Map<String, String> anchored = new LinkedHashMap<>();
    settings.forEach(
        (typed, value) -> {
          String key = typed.strip().toLowerCase(Locale.ROOT);
          boolean path =
              (Catalog.namesFile(key) && !value.isEmpty()) || (key.equals(BASE) && isFile(value));
          anchored.put(key, path ? folder.resolve(value).toString() : value);
        });
    return anchored;
  }
}
