package org.clustergym.internal.io;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.clustergym.InputException;

/**
 * An object of a file that holds several, one after another or in one array. Errors name the line
 * on which the outermost object begins.
 */
public record JsonObject(String file, long line, JsonNode node) {
  private static final ObjectReader READER =
      Json.STREAM.forType(JsonNode.class).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  public static void forEach(Path file, Consumer<JsonObject> objects) {
    try (Reader text = Disk.openText(file)) {
      forEach(file.toString(), text, objects);
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  public static List<JsonObject> all(Text text) {
    List<JsonObject> all = new ArrayList<>();
    forEach(text.name(), new StringReader(text.content()), all::add);
    return all;
  }

  /** Of what a file holds, whatever its layout, its comments and the order of its keys. */
  public static String digest(Text text) {
    return DigestUtils.sha256Hex(
        Json.line(all(text).stream().map(each -> plain(each.node)).toList()));
  }

  private static Object plain(JsonNode node) {
    if (node.isObject()) {
      Map<String, Object> sorted = new TreeMap<>();
      node.forEachEntry((key, value) -> sorted.put(key, plain(value)));
      return sorted;
    }
    if (node.isArray()) {
      return node.valueStream().map(JsonObject::plain).toList();
    }
    return node.isNumber() ? node.decimalValue().stripTrailingZeros() : node;
  }

  private static void forEach(String file, Reader text, Consumer<JsonObject> consumer) {
    long line = 1;
    try (MappingIterator<JsonNode> objects = READER.readValues(text)) {
      while (objects.hasNextValue()) {
        line = objects.getParser().currentTokenLocation().getLineNr();
        consumer.accept(new JsonObject(file, line, objects.nextValue()));
      }
    } catch (IOException e) {
      throw Json.streamFailure(file, line, e);
    }
  }

  public JsonObject {
    if (node == null || !node.isObject()) {
      throw new InputException(
          file + ":" + line + ": expected a JSON object, in braces. Correct or remove the line");
    }
  }

  /** A field, whatever the letter case of its key. */
  public JsonNode field(String key) {
    return node.has(key)
        ? node.get(key)
        : node.propertyStream()
            .filter(entry -> entry.getKey().equalsIgnoreCase(key))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(MissingNode.getInstance());
  }

  public boolean has(String key) {
    return field(key).isContainerNode() || !(field(key).isNull() || field(key).asText().isBlank());
  }

  public List<String> keys() {
    return node.propertyStream().map(Map.Entry::getKey).toList();
  }

  public String text(String key, String otherwise) {
    String text = field(key).isNull() ? "" : field(key).asText().strip();
    return text.isEmpty() ? otherwise : Encoding.requireDecoded(text, this::error);
  }

  public double number(String key, double min, double max) {
    if (!has(key)) {
      throw error(key + " is missing. Add it");
    }
    return parse(key, text -> Quantities.number(text, min, max));
  }

  public double number(String key, double min, double max, double otherwise) {
    return has(key) ? number(key, min, max) : otherwise;
  }

  /** Parses a field's text, and puts its place before any error. */
  public <T> T parse(String key, Function<String, T> parser) {
    try {
      return parser.apply(text(key, ""));
    } catch (InputException e) {
      throw error(key + ": " + e.getMessage());
    }
  }

  public JsonObject object(String key) {
    return new JsonObject(file, line, has(key) ? field(key) : Json.object());
  }

  /** The objects in a list; none if the key is absent. */
  public List<JsonObject> objects(String key) {
    if (has(key) && !field(key).isArray()) {
      throw error(key + " must be a list, in square brackets");
    }
    return field(key).valueStream().map(each -> new JsonObject(file, line, each)).toList();
  }

  public InputException error(String causeAndFix) {
    return new InputException(file + ":" + line + ": " + causeAndFix);
  }
}
