package org.clustergym.internal.trace.hadoop;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.io.Xml;
import org.clustergym.internal.util.Names;

/**
 * The queues of a fair-scheduler.xml or capacity-scheduler.xml, and those that applications add.
 */
public abstract sealed class SchedulerFile permits FairSchedulerFile, CapacitySchedulerFile {
  static final int MAX_QUEUES = 10_000;
  static final int MAX_DEPTH = 32;
  static final String DEFAULT_QUEUE = "default";

  enum Kind {
    FAIR,
    CAPACITY
  }

  final Xml file;
  final Properties properties;
  final ResourceTypes types;
  final Unmodelled unmodelled;

  /** Each by its path, without its children. */
  private final Map<String, QueueSpec> queues = new HashMap<>();

  /** The children of each queue that may have some. */
  private final Map<String, List<String>> children = new HashMap<>();

  private final List<String> declaredLeaves = new ArrayList<>();
  private final Map<String, Optional<String>> found = new HashMap<>();

  SchedulerFile(Xml file, Properties properties, ResourceTypes types, Unmodelled unmodelled) {
    this.file = file;
    this.properties = properties;
    this.types = types;
    this.unmodelled = unmodelled;
  }

  public abstract Calculator calculator();

  public abstract UserSpec users();

  /** The path of the queue that the scheduler's rules choose, which may not exist yet. */
  abstract String route(String queue, String user);

  /** A queue that the file does not declare, if its parent may make one. */
  abstract Optional<QueueSpec> create(QueueSpec parent, String path, boolean leaf);

  /** Call for a parent before its children. */
  final void add(QueueSpec queue, boolean leaf, Xml at) {
    String path = queue.path();
    if (queues.put(path, queue) != null) {
      throw at.error("the queue " + path + " is declared twice. Remove one");
    }
    if (queues.size() > MAX_QUEUES || StringUtils.countMatches(path, '.') > MAX_DEPTH) {
      throw at.error(
          "there are over %d queues, or they nest over %d deep. Use fewer"
              .formatted(MAX_QUEUES, MAX_DEPTH));
    }
    if (!leaf) {
      children.put(path, new ArrayList<>());
    } else if (!queue.onDemand()) {
      declaredLeaves.add(path);
    }
    if (!path.equals(QueueSpec.ROOT)) {
      requireNonNull(children.get(parentOf(path))).add(path);
    }
  }

  static String parentOf(String path) {
    return StringUtils.substringBeforeLast(path, ".");
  }

  static String fullPath(String queue) {
    return queue.startsWith(QueueSpec.ROOT + ".") ? queue : QueueSpec.ROOT + "." + queue;
  }

  static int count(Xml value) {
    return value.value(text -> (int) Quantities.number(text, 0, Integer.MAX_VALUE));
  }

  /** The tree, with the queues that {@link #place} has made so far. */
  public final QueueSpec root() {
    return tree(QueueSpec.ROOT);
  }

  private QueueSpec tree(String path) {
    return requireNonNull(queues.get(path))
        .withChildren(children.getOrDefault(path, List.of()).stream().map(this::tree).toList());
  }

  public final List<String> declaredLeaves() {
    return declaredLeaves;
  }

  /** The path of a declared leaf, from its path or from its last names if those tell it apart. */
  public final Optional<String> declared(String queue) {
    return found.computeIfAbsent(
        queue,
        unused -> {
          List<String> alike =
              declaredLeaves.stream().filter(path -> path.endsWith("." + queue)).toList();
          return declaredLeaves.contains(fullPath(queue))
              ? Optional.of(fullPath(queue))
              : alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
        });
  }

  /**
   * The path of the leaf that takes a user's application. It is made if it is missing and may be.
   */
  public final String place(String queue, String user) {
    String path = route(queue, user);
    for (int end = path.indexOf('.'); end >= 0; ) {
      QueueSpec parent = requireNonNull(queues.get(path.substring(0, end)));
      end = path.indexOf('.', end + 1);
      String next = end < 0 ? path : path.substring(0, end);
      if (!queues.containsKey(next)) {
        if (!children.containsKey(parent.path())) {
          throw unknown(queue);
        }
        add(create(parent, next, end < 0).orElseThrow(() -> unknown(queue)), end < 0, file);
      }
    }
    if (children.containsKey(path)) {
      throw file.error(
          "an application goes to " + path + ", which is a parent. Name a leaf queue below it");
    }
    return path;
  }

  final InputException unknown(String queue) {
    return file.error(
        String.valueOf(Names.unknown("leaf queue", queue, declaredLeaves).getMessage()));
  }
}
