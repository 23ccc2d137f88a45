package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.kube.LabelsInUse;
import org.clustergym.internal.kube.ObjectKind;
import org.clustergym.internal.kube.PeerRules;
import org.clustergym.internal.kube.Pods;
import org.clustergym.internal.kube.Surroundings;

/**
 * A file of a cluster's changes, a line for each. Every start of the recorder begins a new one. A
 * pod's label is written only once some rule tests for it.
 */
final class Recording implements Watches.Listener, Closeable {
  private final Path file;
  private final Writer out;
  private final InstantSource clock;
  private final Surroundings surroundings = new Surroundings();
  private final LabelsInUse inUse = new LabelsInUse();

  /** By pod that has not ended, its labels, and those of them that have been written. */
  private final Map<String, Labels> labels = new HashMap<>();

  private record Labels(Map<String, String> all, Map<String, String> written) {}

  private boolean lost;
  private boolean caughtUp;

  /** Completes once nothing more can be written. */
  final CompletableFuture<InputException> failure = new CompletableFuture<>();

  Recording(Path folder, InstantSource clock) throws IOException {
    this.clock = clock;
    file = folder.resolve("events-%013d.jsonl".formatted(clock.millis()));
    Disk.makePrivate(Files.createFile(file));
    out = Files.newBufferedWriter(file);
  }

  @Override
  public synchronized void changed(Watches.Change change, ObjectKind kind, JsonNode object) {
    ObjectNode kept = Redaction.of(kind, object);
    if (kind == ObjectKind.POD) {
      kept.withObjectProperty("metadata").putPOJO("labels", labelsInUse(object));
      if (change == Watches.Change.DELETED || Pods.hasEnded(object)) {
        labels.remove(Pods.key(object));
      }
    } else if (kind != ObjectKind.NODE) {
      surroundings.add(kind, object);
    }
    write(line(change.name()).set("object", kept));
  }

  private Map<String, String> labelsInUse(JsonNode pod) {
    labels.remove(Pods.key(pod));
    // A list brings many new rules at once, so its pods are gone through only when it is over.
    if (inUse.add(surroundings.complete(PeerRules.of(pod))) && caughtUp) {
      writeMissingLabels();
    }
    Map<String, String> all = Pods.labels(pod);
    Map<String, String> needed = inUse.keep(all);
    labels.put(Pods.key(pod), new Labels(all, needed));
    return needed;
  }

  private void writeMissingLabels() {
    labels.replaceAll(
        (key, known) -> {
          Map<String, String> needed = inUse.keep(known.all);
          if (needed.equals(known.written)) {
            return known;
          }
          write(line("LABELS").put("pod", key).putPOJO("labels", needed));
          return new Labels(known.all, needed);
        });
  }

  @Override
  public synchronized void listed(ObjectKind kind, Set<String> keys) {
    if (kind == ObjectKind.POD) {
      labels.keySet().retainAll(keys);
    }
    if (kind == ObjectKind.POD || kind == ObjectKind.NODE) {
      write(line("LISTED").put("kind", kind.apiName()).putPOJO("present", new TreeSet<>(keys)));
    }
  }

  @Override
  public synchronized void lost(Instant since, String cause) {
    lost = true;
    caughtUp = false;
    write(line("LOST").put("since", written(since)).put("cause", cause));
  }

  @Override
  public synchronized void caughtUp() {
    writeMissingLabels();
    write(line(lost ? "BACK" : "TICK"));
    lost = false;
    caughtUp = true;
  }

  /**
   * Says that the pods which have not ended were still there, or that the cluster is still lost.
   */
  synchronized void tick() {
    write(line(lost ? "LOST" : "TICK"));
  }

  private ObjectNode line(String type) {
    return Json.object().put("type", type).put("time", written(clock.instant()));
  }

  private static String written(Instant time) {
    return time.truncatedTo(ChronoUnit.MILLIS).toString();
  }

  private void write(ObjectNode line) {
    try {
      if (!failure.isDone()) {
        out.write(Json.line(line) + "\n");
        out.flush();
      }
    } catch (IOException e) {
      failure.complete(Disk.failure("write", file, e));
    }
  }

  @Override
  public synchronized void close() throws IOException {
    out.close();
  }
}
