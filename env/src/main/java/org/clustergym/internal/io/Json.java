package org.clustergym.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.clustergym.InputException;

/** JSON with snake_case keys. Input may have comments and trailing commas, as typed files do. */
public final class Json {
  private static final int MAX_DEPTH = 64;
  private static final long MAX_CHARACTERS = 64L << 20;

  public static final ObjectMapper MAPPER = mapper(MAX_CHARACTERS);

  /** For input of any length, which may hold one value after another. */
  public static final ObjectReader STREAM =
      mapper(-1).reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Json() {}

  /** A limit of -1 is none, for streams of small values. */
  private static ObjectMapper mapper(long maxCharacters) {
    return JsonMapper.builder(
            JsonFactory.builder()
                .streamReadConstraints(
                    StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .maxDocumentLength(maxCharacters)
                        .build())
                .build())
        .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
        .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
        .enable(
            DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
            DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
        // A field that may be null says so, with @JsonSetter(nulls = Nulls.SET).
        .defaultSetterInfo(JsonSetter.Value.forValueNulls(Nulls.FAIL))
        .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
        .build();
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ObjectNode read(Path file) {
    try (Reader text = Disk.openText(file)) {
      return parse(text, file.toString());
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  /** A file of {@code configs/}, as packaged in the jar. */
  public static ObjectNode packaged(String name) {
    return parse(Disk.resource("configs/" + name), "configs/" + name);
  }

  public static ObjectNode parse(String text, String source) {
    try {
      return parse(new StringReader(text), source);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ObjectNode parse(Reader text, String source) throws IOException {
    try {
      if (MAPPER.readTree(text) instanceof ObjectNode object) {
        return object;
      }
      throw new InputException(source + ":1: expected a JSON object, in braces");
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String line = at == null ? "" : ":" + at.getLineNr();
      throw new InputException(source + line + ": not valid JSON: " + e.getOriginalMessage(), e);
    }
  }

  /** For a read with {@link #STREAM} that had come to this line. */
  public static InputException streamFailure(String file, long line, IOException e) {
    return e instanceof JsonProcessingException bad
        ? new InputException(
            "%s:%d: not valid JSON: %s. If the file is cut short, copy it again"
                .formatted(
                    file,
                    bad.getLocation() == null
                        ? line
                        : Math.max(line, bad.getLocation().getLineNr()),
                    bad.getOriginalMessage()),
            e)
        : Disk.readFailure(Path.of(file), line, e);
  }

  /** Indented, with a final newline. */
  public static String text(Object value) {
    return written(MAPPER.writerWithDefaultPrettyPrinter(), value) + "\n";
  }

  /** On one line. */
  public static String line(Object value) {
    return written(MAPPER.writer(), value);
  }

  private static String written(ObjectWriter writer, Object value) {
    try {
      return writer.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void write(Path file, Object value) {
    Disk.replace(file, text(value).getBytes(UTF_8));
  }
}
