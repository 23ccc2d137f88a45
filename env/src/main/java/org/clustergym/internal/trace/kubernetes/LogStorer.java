package org.clustergym.internal.trace.kubernetes;

import static org.clustergym.internal.trace.kubernetes.KubernetesLog.NONE;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.kube.LabelsInUse;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.kube.NodeRules;
import org.clustergym.internal.kube.PeerRules;
import org.clustergym.internal.kube.PodSize;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.Extent;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.trace.TaskTable;
import org.clustergym.trace.TraceSink;

/** Writes a cluster's nodes and tasks to a store, with only the labels that some rule reads. */
final class LogStorer {
  /** Each resource adds columns to every row of an observation. */
  private static final int MAX_RESOURCES = 32;

  private final Path path;
  private final List<NodeLife> nodes;
  private final List<PodLife> tasks;
  private final TraceSink sink;
  private final Map<String, String> renamed = new HashMap<>();
  private final List<String> resources;
  private final List<List<Stays.Stay>> stays;
  private final CustomCluster cluster;
  private final LabelsInUse podLabels = new LabelsInUse();
  private final Set<String> nodeLabels = new HashSet<>();
  private final Map<NodeRules, Integer> nodeRules = new LinkedHashMap<>();
  private final Map<PeerRules, Integer> peerRules = new LinkedHashMap<>();
  private final Map<PodSize, Integer> sizes = new LinkedHashMap<>();

  /** {@code tasks} are in order of arrival. */
  LogStorer(Path path, List<NodeLife> nodes, List<PodLife> tasks, TraceSink sink) {
    this.path = path;
    this.nodes = nodes;
    this.tasks = tasks;
    this.sink = sink;
    SortedMap<String, Extent> asked = asked();
    resources = List.copyOf(asked.keySet());
    if (resources.isEmpty() || resources.size() > MAX_RESOURCES) {
      throw new InputException(
          "%s: pods ask for %s, and there must be 1 to %d resources. Leave some out with --ignore"
              .formatted(path, resources, MAX_RESOURCES));
    }
    stays = nodes.stream().map(Stays::of).toList();
    cluster =
        CustomCluster.of(
            resources, stays.stream().map(this::mostRoom).toList(), List.copyOf(asked.values()));
  }

  private SortedMap<String, Extent> asked() {
    SortedMap<String, Extent> asked = new TreeMap<>();
    PodSize.USUAL.forEach(name -> asked.put(rename(name), new Extent()));
    tasks.stream()
        .flatMap(
            pod -> Stream.concat(Stream.of(pod.size), pod.grants.stream().map(PodLife.Grant::size)))
        .distinct()
        .forEach(
            size ->
                size.request()
                    .forEach(
                        (name, amount) ->
                            asked
                                .computeIfAbsent(rename(name), unused -> new Extent())
                                .add(amount)));
    asked.remove("");
    return asked;
  }

  private String rename(String resource) {
    return renamed.computeIfAbsent(resource, sink.options()::renamed);
  }

  private List<BigDecimal> byResource(Map<String, BigDecimal> amounts) {
    Map<String, BigDecimal> sums = new HashMap<>();
    amounts.forEach((name, amount) -> sums.merge(rename(name), amount, BigDecimal::add));
    return resources.stream().map(name -> sums.getOrDefault(name, BigDecimal.ZERO)).toList();
  }

  /** What the daemons leave. */
  private List<BigDecimal> room(Stays.Stay stay) {
    Map<String, BigDecimal> room = new HashMap<>(stay.state().allocatable());
    stay.reserved()
        .forEach(
            (name, taken) ->
                room.computeIfPresent(
                    name, (unused, has) -> has.subtract(taken).max(BigDecimal.ZERO)));
    return byResource(room);
  }

  private List<BigDecimal> mostRoom(List<Stays.Stay> history) {
    return history.stream()
        .map(this::room)
        .reduce(
            (one, other) ->
                IntStream.range(0, one.size()).mapToObj(i -> one.get(i).max(other.get(i))).toList())
        .orElseThrow();
  }

  private List<Long> whole(List<BigDecimal> amounts) {
    return IntStream.range(0, amounts.size())
        .mapToObj(resource -> cluster.amount(resource, amounts.get(resource)))
        .toList();
  }

  private static <T> int number(Map<T, Integer> numbers, T value) {
    return numbers.computeIfAbsent(value, unused -> numbers.size());
  }

  private int number(PeerRules pod) {
    return number(peerRules, pod.withLabels(podLabels.keep(pod.labels())));
  }

  void store(long endMicros) {
    tasks.stream()
        .map(pod -> pod.nodeRules)
        .distinct()
        .flatMap(NodeRules::labelKeys)
        .forEach(nodeLabels::add);
    Stream.concat(tasks.stream(), nodes.stream().flatMap(node -> node.daemons.stream()))
        .map(pod -> pod.peerRules)
        .distinct()
        .forEach(
            rules -> {
              podLabels.add(rules);
              rules.topologyKeys().forEach(nodeLabels::add);
            });
    Map<String, Integer> machineOf = new LinkedHashMap<>();
    nodes.forEach(node -> number(machineOf, node.name));
    List<KubernetesLog.History> histories =
        IntStream.range(0, nodes.size())
            .mapToObj(
                node ->
                    new KubernetesLog.History(
                        nodes.get(node).isStandIn(),
                        stays.get(node).stream().map(this::period).toList()))
            .toList();
    List<KubernetesLog.Pod> pods =
        tasks.stream().map(pod -> pod(pod, machineOf.getOrDefault(pod.node, NONE))).toList();
    KubernetesLog log =
        Excuses.find(
            new KubernetesLog(
                endMicros,
                histories,
                List.copyOf(nodeRules.keySet()),
                List.copyOf(peerRules.keySet()),
                sizes.keySet().stream()
                    .map(
                        size ->
                            new KubernetesLog.Size(
                                whole(byResource(size.request())),
                                whole(byResource(size.assumed()))))
                    .toList(),
                pods),
            tasks,
            sink);
    NodePools pools = new NodePools(nodes, sink.options());
    sink.attach(KubernetesLog.NAME, log);
    sink.attach(KubernetesLog.Pools.NAME, new KubernetesLog.Pools(pools.byLabel));
    storeTasks(log, List.copyOf(machineOf.keySet()), pools);
  }

  private KubernetesLog.Period period(Stays.Stay stay) {
    Node node = stay.state().node();
    SortedMap<String, String> labels = new TreeMap<>(node.labels());
    labels.keySet().retainAll(nodeLabels);
    List<Long> capacity = whole(room(stay));
    List<Long> allocatable = whole(byResource(stay.state().allocatable()));
    return new KubernetesLog.Period(
        stay.fromMicros(),
        stay.state().present(),
        new Node(node.name(), labels, node.taints()),
        capacity,
        IntStream.range(0, capacity.size())
            .mapToObj(resource -> allocatable.get(resource) - capacity.get(resource))
            .toList(),
        stay.daemons().stream()
            .map(pod -> new KubernetesLog.Daemon(number(pod.peerRules), number(sizes, pod.size)))
            .toList());
  }

  private KubernetesLog.Pod pod(PodLife pod, int machine) {
    List<KubernetesLog.Resize> resizes = new ArrayList<>();
    for (PodLife.Grant grant : pod.grants) {
      resizes.add(
          new KubernetesLog.Resize(
              Math.max(1, grant.micros() - pod.boundMicros()), number(sizes, grant.size())));
      sink.irregular("resized");
    }
    return new KubernetesLog.Pod(
        number(nodeRules, pod.nodeRules),
        number(pod.peerRules),
        number(sizes, pod.size),
        machine,
        false,
        pod.cut ? pod.endMicros : NONE,
        List.copyOf(resizes));
  }

  private void storeTasks(KubernetesLog log, List<String> names, NodePools pools) {
    TaskTable table =
        new TaskTable(
            path, cluster, new MachineDetails(names, List.of(), List.of(), pools.groups), sink);
    for (int row = 0; row < tasks.size(); row++) {
      PodLife task = tasks.get(row);
      KubernetesLog.Pod pod = log.pods().get(row);
      long[] detail = TaskDetail.of(task.name);
      detail[TaskDetail.USER] = sink.symbol(task.peerRules.namespace());
      detail[TaskDetail.GROUP] = sink.symbol(pod.pending() ? "" : pools.valueOf(pod.node()));
      detail[TaskDetail.RECORDED_WAIT] =
          (pod.pending() ? task.endMicros : task.boundMicros()) - task.arrivalMicros();
      table.add(
          task.arrivalMicros(),
          task.endMicros - task.boundMicros(),
          task.priority,
          task.job.isEmpty() ? task.key : task.job,
          log.sizes().get(pod.size()).request().stream().mapToLong(Long::longValue).toArray(),
          detail);
    }
    table.finish("");
  }
}
