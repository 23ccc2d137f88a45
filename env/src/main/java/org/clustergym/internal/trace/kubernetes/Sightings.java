package org.clustergym.internal.trace.kubernetes;

import static org.clustergym.internal.trace.kubernetes.KubernetesLog.NONE;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.clustergym.InputException;
import org.clustergym.internal.io.Encoding;
import org.clustergym.internal.io.Times;
import org.clustergym.internal.kube.ObjectKind;
import org.clustergym.internal.kube.Pods;
import org.clustergym.internal.kube.Surroundings;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Names;
import org.clustergym.trace.TraceSink;
import org.jspecify.annotations.Nullable;

/** Gathers what some dumps and recordings show of each node and pod. */
final class Sightings implements ObjectFiles.Visitor {
  private static final List<String> LINE_TYPES =
      List.of("ADDED", "MODIFIED", "DELETED", "LISTED", "LABELS", "TICK", "LOST", "BACK");

  final SortedMap<String, NodeLife> nodes = new TreeMap<>();
  final Map<String, PodLife> pods = new HashMap<>();
  final Surroundings surroundings = new Surroundings();

  private final TraceSink sink;
  private final Shared shared = new Shared();

  /** The latest moment that anything shows. */
  private long lastMicros;

  private @Nullable Path recording;
  private long firstLineMicros = NONE;
  private long lastLineMicros = NONE;
  private long lostSinceMicros = NONE;
  private long gapsMicros;

  Sightings(TraceSink sink) {
    this.sink = sink;
  }

  /** Call once, after the last file. Returns the log's end. */
  long finish() {
    endGap(lastLineMicros);
    if (gapsMicros > 0) {
      sink.irregular(KubernetesFormat.GAP_SECONDS, (long) Math.ceil(Table.seconds(gapsMicros)));
    }
    // Times are whole seconds, and the pods of the last one did run together.
    return lastMicros + Table.MICROS_PER_SECOND;
  }

  @Override
  public void visit(JsonNode value, ObjectFiles.Place place) {
    String type = value.path("type").asText();
    if (!LINE_TYPES.contains(type)) {
      if (value.has("object") && value.has("time")) {
        throw Names.unknown("type of line", type, LINE_TYPES);
      }
      add(value, NONE, place);
      return;
    }
    long time = moment(value.path("time"));
    if (time != NONE) {
      noteLine(type, time, moment(value.path("since")), place.file());
    }
    JsonNode object = value.path("object");
    if (type.equals("LISTED")) {
      endUnlisted(value, time == NONE ? lastMicros : time);
    } else if (type.equals("LABELS")) {
      Optional.ofNullable(pods.get(value.path("pod").asText()))
          .ifPresent(pod -> pod.addLabels(Pods.strings(value.path("labels")), shared));
    } else if (object.isObject()) {
      add(object, time, place);
      noteEnd(type, object, time == NONE ? moment(object.at("/metadata/deletionTimestamp")) : time);
    }
  }

  /** A gap lasts from a loss of the cluster to its return, or from one recording to the next. */
  private void noteLine(String type, long time, long since, Path file) {
    if (recording != null && !file.equals(recording)) {
      lostSinceMicros = lostSinceMicros == NONE ? lastLineMicros : lostSinceMicros;
      endGap(time);
    }
    if (type.equals("LOST") && lostSinceMicros == NONE) {
      lostSinceMicros = since == NONE ? time : since;
    } else if (type.equals("BACK")) {
      endGap(time);
    }
    recording = file;
    firstLineMicros = firstLineMicros == NONE ? time : firstLineMicros;
    lastLineMicros = time;
    lastMicros = Math.max(lastMicros, lostSinceMicros == NONE ? time : lostSinceMicros);
  }

  private void endGap(long time) {
    if (lostSinceMicros != NONE && time >= lostSinceMicros) {
      sink.irregular(KubernetesFormat.GAPS);
      gapsMicros += time - lostSinceMicros;
    }
    lostSinceMicros = NONE;
  }

  /** What a list lacks has gone unseen. A list with no kind is of nodes and pods. */
  private void endUnlisted(JsonNode line, long time) {
    Set<String> present =
        line.path("present").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    String kind = line.path("kind").asText();
    if (kind.isEmpty() || kind.equals(ObjectKind.NODE.apiName())) {
      nodes.forEach(
          (name, node) -> {
            if (!present.contains(name) && node.leave(time)) {
              sink.irregular("node_removed");
            }
          });
    }
    if (kind.isEmpty() || kind.equals(ObjectKind.POD.apiName())) {
      pods.forEach(
          (key, pod) -> {
            if (!present.contains(key) && pod.wasAliveAt(time)) {
              pod.noteEnd(time);
              sink.irregular("ended_while_not_recorded");
            }
          });
    }
  }

  private void noteEnd(String type, JsonNode object, long time) {
    ObjectKind kind = ObjectKind.of(object).orElse(null);
    boolean deleted = type.equals("DELETED");
    if (kind == ObjectKind.NODE && deleted) {
      NodeLife node = nodes.get(Pods.name(object));
      if (node != null && node.leave(time == NONE ? lastMicros : time)) {
        sink.irregular("node_removed");
      }
    } else if (kind == ObjectKind.POD
        && (deleted || (Pods.hasEnded(object) && type.equals("MODIFIED")))) {
      Optional.ofNullable(pods.get(Pods.key(object))).ifPresent(pod -> pod.noteEnd(time));
    }
  }

  /** {@code time} is that of a recording's line, or NONE in a dump. */
  private void add(JsonNode object, long time, ObjectFiles.Place place) {
    ObjectKind kind = ObjectKind.of(object).orElse(null);
    try {
      if (kind == null) {
        sink.skipped("other_kind");
        return;
      }
      // The API allows only ASCII in the labels and rules, so these are all that can be amiss.
      Encoding.requireDecoded(Pods.name(object), InputException::new);
      Encoding.requireDecoded(Pods.nodeName(object), InputException::new);
      if (kind == ObjectKind.NODE) {
        NodeLife node = nodes.computeIfAbsent(Pods.name(object), NodeLife::new);
        lastMicros = Math.max(lastMicros, node.see(object, time, time > firstLineMicros, shared));
      } else if (kind == ObjectKind.POD) {
        PodLife pod =
            pods.computeIfAbsent(
                Pods.key(object), key -> new PodLife(object, place, firstLineMicros, shared));
        lastMicros = Math.max(lastMicros, pod.see(object, time, shared));
      } else {
        surroundings.add(kind, object);
      }
    } catch (InputException e) {
      throw new InputException(Pods.name(object) + ": " + e.getMessage(), e);
    }
  }

  /** NONE if no time is given. */
  static long moment(JsonNode time) {
    return time.isTextual() ? Math.max(NONE, Times.moment(time.asText()).micros()) : NONE;
  }
}
