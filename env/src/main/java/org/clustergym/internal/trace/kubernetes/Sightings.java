package org.clustergym.internal.trace.kubernetes;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.io.Times;
import org.clustergym.trace.TraceSink;

/**
 * The latest version of each node and pod in some dumps and recordings, and when pods were seen to
 * end.
 */
final class Sightings {

  /** {@code place} is its file and line. */
  record Seen(JsonNode object, String place) {}

  final SortedMap<String, Seen> nodes = new TreeMap<>();
  private final Map<String, Seen> pods = new HashMap<>();

  /** By pod, when a recording first found it ended or gone. */
  final Map<String, Long> endMicros = new HashMap<>();

  /** The latest moment that anything shows. */
  long lastMicros;

  private final TraceSink sink;

  Sightings(TraceSink sink) {
    this.sink = sink;
  }

  Collection<Seen> podsByCreation() {
    SortedMap<String, Seen> sorted = new TreeMap<>();
    pods.forEach(
        (key, pod) ->
            sorted.put(
                pod.object.at("/metadata/creationTimestamp").asText()
                    + Pods.name(pod.object)
                    + " "
                    + key,
                pod));
    return sorted.values();
  }

  void read(Path file) {
    long line = 1;
    try (Reader text = Disk.openText(file);
        JsonParser parser = Json.STREAM.createParser(text)) {
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        line = parser.currentTokenLocation().getLineNr();
        if (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
          continue;
        } else if (token != JsonToken.START_OBJECT) {
          throw new InputException(
              "it is no object of Kubernetes. Give what kubectl get nodes,pods -A -o json prints");
        }
        long began = line;
        ObjectNode rest = Json.object();
        for (String key; (key = parser.nextFieldName()) != null; ) {
          // A dump can be far larger than what is kept of it, so its items are read one by one.
          if (parser.nextToken() == JsonToken.START_ARRAY && key.equals("items")) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
              line = parser.currentTokenLocation().getLineNr();
              add(Json.STREAM.readTree(parser), file + ":" + line);
            }
            rest.put("kind", "List");
          } else {
            rest.putIfAbsent(key, Json.STREAM.readTree(parser));
          }
        }
        addWhole(rest, file + ":" + began);
      }

    } catch (JsonProcessingException e) {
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

  /** An object, an event of a watch, or what a recorder notes once it has listed the cluster. */
  private void addWhole(ObjectNode json, String place) {
    String type = json.path("type").asText();
    if (type.isEmpty()) {
      if (!json.path("kind").asText().endsWith("List")) {
        add(json, place);
      }
      return;
    }
    OptionalLong time = note(json.path("time"));
    JsonNode object = json.path("object");
    if (type.equals("LISTED")) {
      Set<String> present =
          json.path("present").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
      nodes.keySet().retainAll(present);
      pods.keySet().stream()
          .filter(pod -> !present.contains(pod) && !endMicros.containsKey(pod))
          .toList()
          .forEach(
              pod -> {
                endMicros.put(pod, time.orElse(lastMicros));
                sink.irregular("ended_while_not_recorded");
              });
    } else if (type.equals("DELETED") && Pods.isNode(object)) {
      nodes.remove(Pods.name(object));
      sink.irregular("node_removed");
    } else if (!object.isMissingNode()) {
      add(object, place);
      if (Pods.isPod(object)
          && (type.equals("DELETED") || (Pods.hasEnded(object) && type.equals("MODIFIED")))) {
        (time.isPresent() ? time : moment(object.at("/metadata/deletionTimestamp")))
            .ifPresent(micros -> endMicros.putIfAbsent(Pods.key(object), micros));
      }
    }
  }

  private void add(JsonNode object, String place) {
    if (!Pods.isNode(object) && !Pods.isPod(object)) {
      sink.skipped("other_kind");
      return;
    }
    ObjectNode kept = Pods.trimmed(object);
    Stream.of("creationTimestamp", "lastTransitionTime", "startTime", "finishedAt")
        .flatMap(key -> kept.findValues(key).stream())
        .forEach(this::note);
    object.findValues("lastHeartbeatTime").forEach(this::note);
    (Pods.isNode(object) ? nodes : pods)
        .merge(
            Pods.isNode(object) ? Pods.name(object) : Pods.key(object),
            new Seen(kept, place),
            (old, next) -> version(old) > version(next) ? old : next);
  }

  private static long version(Seen seen) {
    return seen.object.at("/metadata/resourceVersion").asLong();
  }

  private OptionalLong note(JsonNode time) {
    OptionalLong micros = moment(time);
    lastMicros = Math.max(lastMicros, micros.orElse(0));
    return micros;
  }

  static OptionalLong moment(JsonNode time) {
    return time.isTextual()
        ? OptionalLong.of(Times.moment(time.asText()).micros())
        : OptionalLong.empty();
  }
}
