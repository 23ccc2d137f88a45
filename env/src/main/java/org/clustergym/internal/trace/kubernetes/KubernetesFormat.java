package org.clustergym.internal.trace.kubernetes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.clustergym.InputException;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.trace.log.CustomCluster;
import org.clustergym.internal.trace.log.Extent;
import org.clustergym.internal.trace.log.MachineDetails;
import org.clustergym.internal.trace.log.TaskTable;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;

/**
 * A cluster's nodes and pods, from {@code kubectl get nodes,pods -A -o json} or from {@code
 * record}.
 */
public final class KubernetesFormat implements TraceFormat {
  @Override
  public String name() {
    return "kubernetes";
  }

  @Override
  public List<String> flags() {
    return ImportOptions.NAME_FLAGS;
  }

  /** A pod that the scheduler placed. */
  private record Task(
      JsonNode pod,
      String place,
      long submitMicros,
      long boundMicros,
      Map<String, BigDecimal> request) {}

  @Override
  public void read(Path path, TraceSink sink) {
    Sightings seen = new Sightings(sink);
    (Files.isDirectory(path)
            ? PartFiles.children(path).stream()
                .filter(
                    file -> file.getFileName().toString().matches("(?i)[^.].*\\.jsonl?(\\.gz)?"))
                .toList()
            : List.of(path))
        .forEach(seen::read);
    if (seen.nodes.isEmpty()) {
      throw new InputException(
          path + " has no nodes. Give what this prints: kubectl get nodes,pods -A -o json");
    }
    Map<String, Map<String, Map<String, BigDecimal>>> daemonsByNode = new HashMap<>();
    List<Task> tasks = new ArrayList<>();
    for (Sightings.Seen each : seen.podsByCreation()) {
      JsonNode pod = each.object();
      if (Pods.daemon(pod).isPresent()) {
        sink.skipped("overhead_of_its_node");
        if (!Pods.hasEnded(pod) && !seen.endMicros.containsKey(Pods.key(pod))) {
          daemonsByNode
              .computeIfAbsent(Pods.nodeName(pod), unused -> new HashMap<>())
              .put(
                  Pods.daemon(pod).orElseThrow(), at(each, () -> renamed(Pods.request(pod), sink)));
        }
      } else if (Pods.nodeName(pod).isEmpty()) {
        sink.skipped("never_started");
      } else {
        tasks.add(at(each, () -> task(each, sink)));
      }
    }
    requireModelled(tasks, sink);
    if (tasks.isEmpty()) {
      throw new InputException(
          path
              + " has no pod that was placed on a node, besides those of DaemonSets. Record the cluster for longer");
    }
    store(path, seen, tasks, daemonsByNode, sink);
  }

  private static <T> T at(Sightings.Seen seen, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (InputException e) {
      throw new InputException(
          seen.place() + ": " + Pods.name(seen.object()) + ": " + e.getMessage(), e);
    }
  }

  private static Map<String, BigDecimal> renamed(Map<String, BigDecimal> amounts, TraceSink sink) {
    Map<String, BigDecimal> renamed = new TreeMap<>();
    amounts.forEach(
        (name, amount) -> renamed.merge(sink.options().renamed(name), amount, BigDecimal::add));
    renamed.remove("");
    return renamed;
  }

  private static Task task(Sightings.Seen seen, TraceSink sink) {
    JsonNode pod = seen.object();
    long submit =
        Sightings.moment(pod.at("/metadata/creationTimestamp"))
            .orElseThrow(
                () ->
                    new InputException(
                        "it has no creationTimestamp. Give pods as the cluster lists them"));
    long bound =
        transitions(pod, "PodScheduled", "True")
            .findFirst()
            .orElse(Sightings.moment(pod.at("/status/startTime")).orElse(submit));
    return new Task(
        pod, seen.place(), submit, Math.max(submit, bound), renamed(Pods.request(pod), sink));
  }

  private static LongStream transitions(JsonNode pod, String type, String status) {
    return pod.at("/status/conditions")
        .valueStream()
        .filter(
            condition ->
                condition.path("type").asText().equals(type)
                    && condition.path("status").asText().equals(status))
        .flatMapToLong(
            condition -> Sightings.moment(condition.path("lastTransitionTime")).stream());
  }

  private static void requireModelled(List<Task> tasks, TraceSink sink) {
    SortedMap<String, List<Task>> byRule = new TreeMap<>();
    for (Task task : tasks) {
      for (String rule : Unmodelled.in(task.pod)) {
        if (sink.options().renamed(rule).isEmpty()) {
          sink.irregular("ignored_" + rule.replace('-', '_'));
        } else {
          byRule.computeIfAbsent(rule, unused -> new ArrayList<>()).add(task);
        }
      }
    }
    if (!byRule.isEmpty()) {
      throw new InputException(
          "%s: pods have rules that the simulator lacks, and that would change where they go: %s. To simulate without them, add --ignore %s"
              .formatted(
                  requireNonNull(byRule.get(byRule.firstKey())).get(0).place,
                  byRule.entrySet().stream()
                      .map(
                          rule ->
                              "%s (%,d, such as %s)"
                                  .formatted(
                                      rule.getKey(),
                                      rule.getValue().size(),
                                      Pods.name(rule.getValue().get(0).pod)))
                      .collect(Collectors.joining(", ")),
                  String.join(",", byRule.keySet())));
    }
  }

  private static void store(
      Path path,
      Sightings seen,
      List<Task> tasks,
      Map<String, Map<String, Map<String, BigDecimal>>> daemonsByNode,
      TraceSink sink) {
    SortedMap<String, Extent> asked = new TreeMap<>();
    Pods.USUAL.stream()
        .map(sink.options()::renamed)
        .filter(name -> !name.isEmpty())
        .forEach(name -> asked.put(name, new Extent()));
    tasks.forEach(
        task ->
            task.request.forEach(
                (name, amount) -> asked.computeIfAbsent(name, unused -> new Extent()).add(amount)));
    List<String> resources = List.copyOf(asked.keySet());
    if (resources.isEmpty() || resources.size() > CustomTask.MAX_RESOURCES) {
      throw new InputException(
          "%s: pods ask for %s, and there must be 1 to %d resources. Leave some out with --ignore"
              .formatted(path, resources, CustomTask.MAX_RESOURCES));
    }
    List<List<BigDecimal>> machines = new ArrayList<>();
    seen.nodes.forEach(
        (name, node) -> {
          Map<String, BigDecimal> room =
              at(node, () -> renamed(Pods.allocatable(node.object()), sink));
          daemonsByNode
              .getOrDefault(name, Map.of())
              .values()
              .forEach(
                  request ->
                      request.forEach(
                          (resource, amount) ->
                              room.merge(resource, amount.negate(), BigDecimal::add)));
          machines.add(
              resources.stream()
                  .map(
                      resource -> room.getOrDefault(resource, BigDecimal.ZERO).max(BigDecimal.ZERO))
                  .toList());
        });
    CustomCluster cluster = CustomCluster.of(resources, machines, List.copyOf(asked.values()));
    Groups groups = new Groups(seen.nodes);
    List<String> groupOf =
        tasks.stream()
            .map(
                task ->
                    at(new Sightings.Seen(task.pod, task.place), () -> groups.of(task.pod, sink)))
            .toList();
    TaskTable table =
        new TaskTable(
            path,
            cluster,
            new MachineDetails(
                List.copyOf(seen.nodes.keySet()), List.of(), List.of(), groups.byName),
            sink);
    for (int i = 0; i < tasks.size(); i++) {
      Task task = tasks.get(i);
      long[] detail = TaskDetail.of(Pods.name(task.pod));
      detail[TaskDetail.GROUP] = sink.symbol(groupOf.get(i));
      detail[TaskDetail.RECORDED_WAIT] = task.boundMicros - task.submitMicros;
      table.add(
          task.submitMicros,
          Math.max(0, endOf(task, seen, sink) - task.boundMicros),
          task.pod.at("/spec/priority").asLong(),
          task.pod.at("/metadata/ownerReferences/0/uid").asText(Pods.key(task.pod)),
          IntStream.range(0, resources.size())
              .mapToLong(
                  resource ->
                      cluster.amount(
                          resource,
                          task.request.getOrDefault(resources.get(resource), BigDecimal.ZERO)))
              .toArray(),
          detail);
    }
    table.finish("");
  }

  private static long endOf(Task task, Sightings seen, TraceSink sink) {
    OptionalLong finished =
        Pods.hasEnded(task.pod)
            ? task.pod.path("status").findValues("finishedAt").stream()
                .flatMapToLong(time -> Sightings.moment(time).stream())
                .max()
            : OptionalLong.empty();
    Long noticed = seen.endMicros.get(Pods.key(task.pod));
    if (finished.isPresent() || noticed != null) {
      return finished.isPresent() ? finished.getAsLong() : requireNonNull(noticed);
    }
    if (Pods.hasEnded(task.pod)) {
      sink.irregular("end_unknown");
      return transitions(task.pod, "Ready", "False")
          .findFirst()
          .orElse(Sightings.moment(task.pod.at("/status/startTime")).orElse(task.boundMicros));
    }
    sink.irregular("running_to_the_end");
    // Times are whole seconds, and the pods of the last one did run together.
    return seen.lastMicros + Table.MICROS_PER_SECOND;
  }

  /** Names the different sets of nodes that pods may use. */
  private static final class Groups {
    final SortedMap<String, List<Integer>> byName = new TreeMap<>();
    private final List<Sightings.Seen> nodes;
    private final List<String> names;
    private final Map<List<JsonNode>, List<Integer>> byRules = new HashMap<>();
    private final Map<List<Integer>, String> byNodes = new HashMap<>();

    Groups(SortedMap<String, Sightings.Seen> nodes) {
      this.nodes = List.copyOf(nodes.values());
      names = List.copyOf(nodes.keySet());
    }

    /** Empty for a pod that may use every node. */
    String of(JsonNode pod, TraceSink sink) {
      List<Integer> allowed =
          byRules.computeIfAbsent(
              NodeRules.of(pod),
              unused ->
                  IntStream.range(0, nodes.size())
                      .filter(node -> NodeRules.allows(pod, nodes.get(node).object()))
                      .boxed()
                      .toList());
      int own = Collections.binarySearch(names, Pods.nodeName(pod));
      if (own < 0) {
        sink.irregular("its_node_is_not_listed");
      } else if (allowed.isEmpty()) {
        sink.irregular("kept_to_its_own_node");
        allowed = List.of(own);
      }
      return allowed.size() == nodes.size()
          ? ""
          : byNodes.computeIfAbsent(
              allowed,
              members -> {
                String name = "nodes-" + (byName.size() + 1);
                byName.put(name, members);
                return name;
              });
    }
  }
}
