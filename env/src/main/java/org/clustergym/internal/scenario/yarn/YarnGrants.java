package org.clustergym.internal.scenario.yarn;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.trace.hadoop.Calculator;
import org.clustergym.internal.trace.hadoop.Capacity;
import org.clustergym.internal.trace.hadoop.Host;
import org.clustergym.internal.trace.hadoop.QueueSpec;
import org.clustergym.internal.trace.hadoop.ResourceTypes;
import org.clustergym.internal.trace.hadoop.Unmodelled;
import org.clustergym.internal.trace.hadoop.UserLimit;
import org.clustergym.internal.trace.hadoop.YarnJob;
import org.clustergym.internal.util.Shapes;

/**
 * What an application's containers are granted, and whether it could run if it had the cluster to
 * itself. For one thread.
 */
final class YarnGrants {
  /** The nodes that a label allows, and how many there are of each size. */
  private record Partition(LongBuffer nodes, Map<LongBuffer, Integer> sizes) {
    int holding(long[] first, long[] second) {
      int count = 0;
      for (Map.Entry<LongBuffer, Integer> size : sizes.entrySet()) {
        long[] room = size.getKey().array();
        count += Shapes.holds(room, first) || Shapes.holds(room, second) ? size.getValue() : 0;
      }
      return count;
    }

    int holding(long[] request) {
      return holding(request, request);
    }
  }

  /** A leaf queue at its best. {@code closed} is a queue from it up that runs no application. */
  private record Leaf(QueueSpec spec, UserLimit.Room room, Optional<String> closed) {}

  /** The same question, from any number of applications. */
  private record Question(
      int leaf,
      String user,
      String label,
      Map<String, String> master,
      Map<String, String> container,
      boolean alone) {}

  private final YarnSetup setup;
  private final Calculator calculator;
  private final long[] total;
  private final List<Leaf> leaves = new ArrayList<>();
  private final Map<String, Partition> partitions = new HashMap<>();
  private final Map<Map<String, String>, long[]> granted = new HashMap<>();
  private final Map<Question, Optional<String>> answers = new HashMap<>();

  YarnGrants(YarnSetup setup) {
    this.setup = setup;
    calculator = setup.rules.calculator();
    total = each(i -> Arrays.stream(setup.capacity).mapToLong(node -> node[i]).sum());
    addLeaves(
        setup.rules.root(),
        total,
        Arrays.stream(total).asDoubleStream().toArray(),
        Optional.empty());
  }

  private long[] each(IntToLongFunction amount) {
    return IntStream.range(0, setup.types.size()).mapToLong(amount).toArray();
  }

  private void addLeaves(
      QueueSpec queue, long[] above, double[] guaranteed, Optional<String> closedAbove) {
    long[] maximum = each(i -> Math.min(above[i], queue.maximum().of(i, total[i])));
    Optional<String> closed = queue.maxRunning() == 0 ? Optional.of(queue.path()) : closedAbove;
    if (queue.children().isEmpty()) {
      long[] step = each(setup.rules.minimumAllocation()::get);
      leaves.add(
          new Leaf(
              queue,
              new UserLimit.Room(
                  calculator, total, step, each(i -> Capacity.whole(guaranteed[i])), maximum),
              closed));
    }
    List<QueueSpec> declared =
        queue.children().stream().filter(child -> !child.onDemand()).toList();
    double[][] shares = divide(declared, guaranteed);
    int position = 0;
    for (QueueSpec child : queue.children()) {
      // One that is made on demand has the most when no other such is in use.
      double[][] among =
          child.onDemand()
              ? divide(Stream.concat(declared.stream(), Stream.of(child)).toList(), guaranteed)
              : shares;
      int at = child.onDemand() ? declared.size() : position++;
      addLeaves(
          child,
          maximum,
          Arrays.stream(among).mapToDouble(amounts -> amounts[at]).toArray(),
          closed);
    }
  }

  /** By resource, then sibling. The fair scheduler guarantees nothing that matters here. */
  private double[][] divide(List<QueueSpec> siblings, double[] guaranteed) {
    return IntStream.range(0, total.length)
        .mapToObj(
            i ->
                setup.rules.root().capacity().isEmpty()
                    ? new double[siblings.size()]
                    : Capacity.divide(
                        siblings, i, guaranteed[i], total[i], new double[siblings.size()]))
        .toArray(double[][]::new);
  }

  /** A bit for each node that the label allows. */
  long[] nodes(String label) {
    return partition(label).nodes.array();
  }

  private Partition partition(String label) {
    return partitions.computeIfAbsent(
        label,
        unused -> {
          Partition partition =
              new Partition(
                  LongBuffer.allocate((setup.capacity.length + 63) >> 6), new HashMap<>());
          for (int node = 0; node < setup.capacity.length; node++) {
            Host host = setup.hosts.get(node);
            if (label.isEmpty() ? !host.exclusive() : host.labels().contains(label)) {
              partition.nodes.array()[node >> 6] |= 1L << node;
              partition.sizes.merge(LongBuffer.wrap(setup.capacity[node]), 1, Integer::sum);
            }
          }
          return partition;
        });
  }

  private long[] asked(Map<String, String> request) {
    Map<String, String> kept = new TreeMap<>(request);
    kept.keySet().removeIf(setup.ignored::contains);
    return setup.types.amounts(kept, new long[total.length]);
  }

  /** The caller must not change it. */
  long[] granted(Map<String, String> request) {
    return granted.computeIfAbsent(
        request, unused -> calculator.normalise(asked(request), setup.types));
  }

  /**
   * Refuses a named resource that applications ask for and no node has, which is most often a
   * misspelling.
   */
  void requireResources(List<YarnJob> jobs) {
    jobs.stream()
        .flatMap(job -> job.groups().stream())
        .map(YarnJob.Group::request)
        .distinct()
        .map(this::asked)
        .forEach(
            asked -> {
              for (int i = ResourceTypes.DEFAULT.size(); i < total.length; i++) {
                if (asked[i] > 0 && total[i] == 0) {
                  String name = setup.types.names().get(i);
                  throw new InputException(
                      "applications ask for %s, and no node has any. Give the nodes some in the topology or in cluster.node, or play without it with %s"
                          .formatted(name, Unmodelled.toIgnore(setup.ignored, List.of(name))));
                }
              }
            });
  }

  /** Why the application can never run, if so. */
  Optional<String> obstacle(YarnJob job) {
    int leaf = setup.leafOf(job);
    Map<String, String> master = job.groups().get(0).request();
    for (YarnJob.Group group : job.groups()) {
      Optional<String> answer =
          answers.computeIfAbsent(
              new Question(
                  leaf,
                  job.user(),
                  job.label(),
                  master,
                  group.request(),
                  group.stage() == YarnJob.MASTER),
              question ->
                  question.alone
                      ? closed(question).or(() -> tooLarge(question))
                      : tooLarge(question).or(() -> besideMaster(question)));
      if (answer.isPresent()) {
        return answer;
      }
    }
    return Optional.empty();
  }

  private Optional<String> closed(Question question) {
    Leaf leaf = leaves.get(question.leaf);
    if (setup.rules.users().maxRunning(question.user) == 0) {
      return Optional.of("has a user whose limit on running applications is 0");
    }
    boolean shut =
        leaf.spec
            .capacity()
            .map(
                capacity ->
                    capacity
                            .users()
                            .maxApplications(
                                capacity.maxApplications(leaf.room.part(leaf.room.guaranteed)))
                        == 0)
            .orElse(leaf.spec.masterShare() == 0);
    return (shut ? Optional.of(leaf.spec.path()) : leaf.closed)
        .map(path -> "needs " + path + ", which is stopped or whose limits allow no application");
  }

  private Optional<String> tooLarge(Question question) {
    Leaf leaf = leaves.get(question.leaf);
    long[] asked = asked(question.container);
    long[] size = granted(question.container);
    String asks = "asks for " + describe(each(i -> Math.max(asked[i], size[i]))) + ", more than ";
    if (calculator == Calculator.MEMORY ? size[0] < asked[0] : !Shapes.holds(size, asked)) {
      return Optional.of(
          asks
              + "the maximum allocation, which yarn-site.xml sets ("
              + describe(each(i -> asked[i] > size[i] ? size[i] : 0))
              + ")");
    }
    if (!Shapes.holds(each(i -> leaf.spec.maxContainer().of(i, total[i])), asked)) {
      return Optional.of(asks + "the maximum allocation of " + leaf.spec.path());
    }
    if (partition(question.label).holding(size) == 0) {
      return Optional.of(
          asks
              + "any node "
              + (question.label.isEmpty() ? "has" : "with the label " + question.label + " has"));
    }
    return Shapes.holds(leaf.room.maximum, size)
        ? Optional.empty()
        : Optional.of(asks + "the maximum of " + leaf.spec.path());
  }

  /** A master holds its room until the application ends. */
  private Optional<String> besideMaster(Question question) {
    Leaf leaf = leaves.get(question.leaf);
    long[] master = granted(question.master);
    long[] size = granted(question.container);
    long[] both = each(i -> master[i] + size[i]);
    Partition partition = partition(question.label);
    String needs = "needs " + describe(both) + " for its master and one container, more than ";
    if (partition.holding(master, size) == 1 && partition.holding(both) == 0) {
      return Optional.of(needs + "the only node that takes them has");
    }
    if (!Shapes.holds(leaf.room.maximum, both)) {
      return Optional.of(needs + "the maximum of " + leaf.spec.path());
    }
    return leaf.spec
        .capacity()
        .map(Capacity::users)
        .filter(
            users ->
                !users.allows(
                    leaf.room,
                    question.user,
                    master,
                    leaf.room.part(master),
                    master,
                    users.weight(question.user)))
        .map(
            users ->
                "has a master that alone is over the user-limit-factor of " + leaf.spec.path());
  }

  private String describe(long[] amounts) {
    return IntStream.range(0, amounts.length)
        .filter(i -> amounts[i] > 0)
        .mapToObj(i -> setup.types.names().get(i) + "=" + amounts[i])
        .collect(Collectors.joining(", "));
  }
}
