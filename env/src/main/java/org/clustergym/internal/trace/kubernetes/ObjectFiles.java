package org.clustergym.internal.trace.kubernetes;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.trace.TraceSink;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Reads the objects in files of JSON or YAML, one at a time, since a list of them can be huge. */
final class ObjectFiles {
  /** Where an object begins. */
  record Place(Path file, long line) {
    @Override
    public String toString() {
      return file + ":" + line;
    }
  }

  /** Is given each item of a list, and each value that is in no list. */
  interface Visitor {
    void visit(JsonNode value, Place place);
  }

  private final TraceSink sink;
  private final Visitor visitor;

  ObjectFiles(TraceSink sink, Visitor visitor) {
    this.sink = sink;
    this.visitor = visitor;
  }

  /**
   * A file, or all that a folder holds at any depth, in order of name. Hidden ones are left out.
   */
  void readAll(Path path) {
    if (!Files.isDirectory(path)) {
      read(path);
      return;
    }
    List<Path> files;
    try (Stream<Path> all = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      files =
          all.filter(file -> hasSuffix(file, "jsonl?|ya?ml") && !Files.isDirectory(file))
              .filter(file -> !path.relativize(file).toString().matches("(.*[/\\\\])?\\..*"))
              .sorted()
              .toList();
    } catch (IOException e) {
      throw Disk.failure("read", path, e);
    } catch (UncheckedIOException e) {
      throw Disk.failure("read", path, new IOException(e.getMessage(), e));
    }
    files.forEach(this::read);
  }

  private static boolean hasSuffix(Path file, String pattern) {
    return file.toString().matches("(?is).*\\.(" + pattern + ")(\\.gz)?");
  }

  private void read(Path file) {
    boolean yaml = hasSuffix(file, "ya?ml");
    long line = 1;
    try (Reader text = Disk.openText(file);
        JsonParser parser = yaml ? yaml(text) : Json.STREAM.createParser(text)) {
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        line = parser.currentTokenLocation().getLineNr();
        if (token != JsonToken.START_OBJECT) {
          continue;
        }
        long began = line;
        boolean isList = false;
        ObjectNode rest = Json.object();
        for (String key; (key = parser.nextFieldName()) != null; ) {
          if (parser.nextToken() == JsonToken.START_ARRAY && key.equals("items")) {
            isList = true;
            while (parser.nextToken() != JsonToken.END_ARRAY) {
              line = parser.currentTokenLocation().getLineNr();
              visitor.visit(Json.STREAM.readTree(parser), new Place(file, line));
            }
          } else {
            rest.putIfAbsent(key, Json.STREAM.readTree(parser));
          }
        }
        if (!isList && !rest.path("kind").asText().endsWith("List")) {
          visitor.visit(rest, new Place(file, began));
        }
      }
    } catch (JsonProcessingException e) {
      if (yaml) {
        throw new InputException(
            "%s:%d: not valid YAML: %s. Save it again with kubectl's -o yaml or -o json"
                .formatted(
                    file,
                    e.getLocation() == null ? line : Math.max(line, e.getLocation().getLineNr()),
                    e.getCause() instanceof MarkedYAMLException marked
                        ? marked.getProblem()
                        : e.getOriginalMessage()),
            e);
      }
      if (line == 1
          && e.getOriginalMessage().matches("(?s)Unrecognized token '(apiVersion|items|kind)'.*")) {
        throw new InputException(
            file + ":1: not valid JSON. If it is YAML, end its name in .yaml", e);
      }
      // A recorder that was killed may have written half of its last line.
      if (!file.toString().endsWith(".jsonl") || lineEnds(file) >= line) {
        throw Json.streamFailure(file.toString(), line, e);
      }
      sink.skipped("cut_last_line");
    } catch (InputException e) {
      throw e.getCause() instanceof IOException
          ? e
          : new InputException(file + ":" + line + ": " + e.getMessage(), e);
    } catch (IOException e) {
      throw Json.streamFailure(file.toString(), line, e);
    }
  }

  /** The library reads an alias as its bare name, which would lose a request without a word. */
  private static JsonParser yaml(Reader text) throws IOException {
    LoaderOptions anyLength = new LoaderOptions();
    anyLength.setCodePointLimit(Integer.MAX_VALUE);
    YAMLParser parser = YAMLFactory.builder().loaderOptions(anyLength).build().createParser(text);
    return new JsonParserDelegate(parser) {
      @Override
      public @Nullable JsonToken nextToken() throws IOException {
        JsonToken token = super.nextToken();
        if (parser.isCurrentAlias()) {
          throw new JsonParseException(parser, "the alias *" + getText() + " is not supported");
        }
        return token;
      }
    };
  }

  private static long lineEnds(Path file) {
    try (Reader text = new BufferedReader(Disk.openText(file))) {
      long count = 0;
      for (int next; (next = text.read()) >= 0; ) {
        count += next == '\n' ? 1 : 0;
      }
      return count;
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }
}
