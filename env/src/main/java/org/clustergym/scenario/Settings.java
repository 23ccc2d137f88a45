package org.clustergym.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.util.Names;

/**
 * Immutable settings under dotted keys. The packaged defaults are the schema: an override must name
 * one of their keys and have its type.
 */
public final class Settings {
  private final Map<String, JsonNode> values;

  private Settings(Map<String, JsonNode> values) {
    this.values = values;
  }

  @Internal
  public static Settings of(ObjectNode tree) {
    Map<String, JsonNode> values = new LinkedHashMap<>();
    flatten("", tree, values);
    return new Settings(values);
  }

  /** A packaged file, laid over the ones that its {@code extends} key lists. */
  @Internal
  public static Settings packaged(String name) {
    return extended(Json.packaged(name));
  }

  @Internal
  public static Settings extended(ObjectNode tree) {
    Settings config = new Settings(Map.of());
    for (JsonNode base : tree.path("extends")) {
      config = config.plus(packaged(base.asText()));
    }
    return config.plus(of(tree.remove(List.of("extends", "description", "effects", "curriculum"))));
  }

  private static void flatten(String prefix, JsonNode tree, Map<String, JsonNode> into) {
    for (Map.Entry<String, JsonNode> entry : tree.properties()) {
      if (entry.getValue().isObject()) {
        flatten(prefix + entry.getKey() + ".", entry.getValue(), into);
      } else if (entry.getValue().isArray()) {
        into.put(
            prefix + entry.getKey(),
            TextNode.valueOf(
                entry
                    .getValue()
                    .valueStream()
                    .map(JsonNode::asText)
                    .collect(Collectors.joining(", "))));
      } else {
        into.put(prefix + entry.getKey(), entry.getValue());
      }
    }
  }

  /** These settings and the other's, which win. */
  @Internal
  public Settings plus(Settings other) {
    Map<String, JsonNode> merged = new LinkedHashMap<>(values);
    merged.putAll(other.values);
    return new Settings(merged);
  }

  /** Overrides existing keys. A value counts by its text, so 64 and "64" are the same. */
  public Settings with(Map<String, ?> overrides) {
    Map<String, JsonNode> changed = new LinkedHashMap<>(values);
    overrides.forEach(
        (typed, value) -> {
          String key = typed.strip().toLowerCase(Locale.ROOT);
          changed.put(key, parseLike(get(key), key, String.valueOf(value).strip()));
        });
    return new Settings(changed);
  }

  private static JsonNode parseLike(JsonNode model, String key, String text) {
    if (model.isTextual()) {
      return TextNode.valueOf(text);
    }
    if (model.isBoolean()) {
      if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
        throw invalid(key, text, "true or false");
      }
      return BooleanNode.valueOf(Boolean.parseBoolean(text));
    }
    try {
      BigDecimal number = new BigDecimal(text);
      return model.isIntegralNumber()
          ? LongNode.valueOf(number.longValueExact())
          : DoubleNode.valueOf(number.doubleValue());
    } catch (NumberFormatException | ArithmeticException e) {
      throw invalid(
          key, text, model.isIntegralNumber() ? "a whole number" : "a number such as 1.5");
    }
  }

  /** Every setting as text, in the form that {@link #with} takes. */
  public Map<String, String> asText() {
    Map<String, String> text = new LinkedHashMap<>();
    values.forEach((key, value) -> text.put(key, value.asText()));
    return text;
  }

  /** The settings whose keys {@code other} has too. */
  @Internal
  public Settings onlyKeysOf(Settings other) {
    Map<String, JsonNode> kept = new LinkedHashMap<>(values);
    kept.keySet().retainAll(other.values.keySet());
    return new Settings(kept);
  }

  /** One flat object with dotted keys. */
  @Internal
  public ObjectNode toJson() {
    return Json.object().setAll(values);
  }

  /** The names directly under a key, such as the splits under {@code splits}. */
  public List<String> sections(String key) {
    return values.keySet().stream()
        .filter(name -> name.startsWith(key + "."))
        .map(name -> name.substring(key.length() + 1).replaceFirst("\\..*", ""))
        .distinct()
        .toList();
  }

  /** Whether there is such a setting. */
  public boolean has(String key) {
    return values.containsKey(key);
  }

  /** The value as text, whatever its type. */
  public String text(String key) {
    return get(key).asText();
  }

  /** One of these words, in lower case. */
  public String choice(String key, Collection<String> choices) {
    String value = text(key).toLowerCase(Locale.ROOT);
    if (!choices.contains(value)) {
      throw Names.unknown(key, text(key), choices);
    }
    return value;
  }

  /** One of an enum's names, in any letter case. */
  public <E extends Enum<E>> E choice(String key, Class<E> type) {
    return Names.constant(key, text(key), type);
  }

  /** True or false. */
  public boolean flag(String key) {
    return get(key).asBoolean();
  }

  /** A whole number. One outside the bounds is refused, with the setting's name. */
  public int integer(String key, int min, int max) {
    return (int) wholeNumber(key, min, max);
  }

  /** The same, for a large one. */
  public long wholeNumber(String key, long min, long max) {
    long value = get(key).asLong();
    if (value < min || value > max) {
      throw invalid(key, text(key), "from " + min + " to " + max);
    }
    return value;
  }

  /** A number. One outside the bounds is refused, with the setting's name. */
  public double number(String key, double min, double max) {
    double value = get(key).asDouble();
    if (!(value >= min && value <= max)) {
      throw invalid(key, text(key), "from " + min + " to " + max);
    }
    return value;
  }

  /** Parses a setting's text, and names the setting in any error. */
  public <T> T value(String key, Function<String, T> parser) {
    String text = text(key);
    try {
      return parser.apply(text);
    } catch (InputException e) {
      throw new InputException(key + ": " + e.getMessage(), e);
    }
  }

  /** Seconds, as microseconds. */
  public long micros(String key, double minSeconds, double maxSeconds) {
    return Math.round(1e6 * number(key, minSeconds, maxSeconds));
  }

  private JsonNode get(String key) {
    JsonNode value = values.get(key);
    if (value == null) {
      throw Names.unknown("setting", key, values.keySet());
    }
    return value;
  }

  private static InputException invalid(String key, String text, String expected) {
    return new InputException(key + " must be " + expected + ", not '" + text + "'");
  }
}
