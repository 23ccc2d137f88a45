package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.clustergym.InputException;
import org.clustergym.env.ClusterState;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.kube.NodeRules;
import org.clustergym.internal.kube.ObjectKind;
import org.clustergym.internal.kube.PeerRules;
import org.clustergym.internal.kube.PodSize;
import org.clustergym.internal.kube.Pods;
import org.clustergym.internal.kube.SchedulerRules;
import org.clustergym.internal.kube.Surroundings;
import org.clustergym.internal.placement.state.Resource;
import org.jspecify.annotations.Nullable;

/**
 * What each node has and holds, with the pods that were just placed and whose binding is yet to be
 * seen.
 */
final class LiveCluster {
  /** A pod that has not been bound by then was sent elsewhere, or not at all. */
  private static final long ASSUMED_NANOS = TimeUnit.SECONDS.toNanos(30);

  private static final class Host {
    final String name;

    /** Null while only its pods have been seen. */
    @Nullable Node node;

    Map<String, BigDecimal> allocatable = Map.of();
    final Map<String, BigDecimal> daemons = new HashMap<>();
    final Map<String, BigDecimal> others = new HashMap<>();
    final Map<String, BigDecimal> assumed = new HashMap<>();

    /** Its number in the rules. */
    int number;

    /** Its position among the rows. */
    int row;

    Host(String name) {
      this.name = name;
    }
  }

  private record Held(Host host, PodSize size, PeerRules peers, boolean daemon, boolean leaving) {}

  /** A node as a policy sees it, with what its daemons reserve and what scores assume. */
  record Row(
      String name,
      ClusterState.Machine machine,
      Map<String, BigDecimal> reserved,
      Map<String, BigDecimal> assumed) {}

  /**
   * The nodes in order of name, as an import has them.
   *
   * @param candidates the rows of those offered nodes that serve the pod's preferences best
   */
  record View(List<Row> rows, List<Resource> resources, BitSet candidates) {}

  private final Map<String, Host> hosts = new HashMap<>();
  private final Map<String, Held> held = new HashMap<>();
  private final Map<String, Long> assumedSince = new LinkedHashMap<>();
  private final Surroundings surroundings = new Surroundings();
  private final LongSupplier nanos;
  private SchedulerRules rules = new SchedulerRules(0);
  private int numbersLeft;
  private final List<Row> rows = new ArrayList<>();
  private List<Resource> resources = List.of();

  /** Whether a node has come, gone or changed its size since the rows were made. */
  private boolean reshaped = true;

  /** The hosts whose rows are out of date. */
  private final Set<Host> stale = new HashSet<>();

  LiveCluster(LongSupplier nanos) {
    this.nanos = nanos;
  }

  synchronized void changed(Watches.Change change, ObjectKind kind, JsonNode object) {
    boolean deleted = change == Watches.Change.DELETED;
    if (kind == ObjectKind.NODE) {
      set(host(Pods.name(object)), deleted ? null : Node.of(object), PodSize.allocatable(object));
    } else if (kind == ObjectKind.SERVICE && deleted) {
      surroundings.keepServices(name -> !name.equals(Pods.name(object)));
    } else if (kind != ObjectKind.POD) {
      surroundings.add(kind, object);
    } else if (deleted || Pods.hasEnded(object)) {
      release(Pods.key(object));
    } else if (!Pods.nodeName(object).isEmpty()) {
      hold(object, Pods.nodeName(object));
    }
  }

  /** Forgets the objects of a kind that are not among these. */
  synchronized void listed(ObjectKind kind, Set<String> keys) {
    if (kind == ObjectKind.SERVICE) {
      surroundings.keepServices(keys::contains);
    } else if (kind == ObjectKind.NODE) {
      List.copyOf(hosts.values()).stream()
          .filter(host -> !keys.contains(host.name))
          .forEach(host -> set(host, null, Map.of()));
    } else if (kind == ObjectKind.POD) {
      List.copyOf(held.keySet()).stream().filter(pod -> !keys.contains(pod)).forEach(this::release);
    }
  }

  private Host host(String name) {
    Host host = hosts.get(name);
    if (host == null) {
      if (numbersLeft == 0) {
        renumber();
      }
      host = new Host(name);
      host.number = --numbersLeft;
      hosts.put(name, host);
    }
    return host;
  }

  /** Numbers are not used twice, so this also drops what the rules knew of nodes that have gone. */
  private void renumber() {
    numbersLeft = 2 * hosts.size() + 16;
    rules = new SchedulerRules(numbersLeft);
    for (Host host : hosts.values()) {
      host.number = --numbersLeft;
      rules.set(host.number, host.node);
    }
    held.values().forEach(pod -> rules.hold(pod.peers, pod.leaving, pod.host.number, 1));
  }

  private void set(Host host, @Nullable Node node, Map<String, BigDecimal> allocatable) {
    // Most changes to a node are heartbeats.
    reshaped |= (node == null) != (host.node == null) || !allocatable.equals(host.allocatable);
    if (!Objects.equals(node, host.node)) {
      rules.set(host.number, node);
    }
    host.node = node;
    host.allocatable = allocatable;
    dropIfUnused(host);
  }

  private void dropIfUnused(Host host) {
    if (host.node == null && host.daemons.isEmpty() && host.others.isEmpty()) {
      hosts.remove(host.name);
      stale.remove(host);
    }
  }

  private void hold(JsonNode pod, String node) {
    PodSize size = PodSize.held(pod);
    // No rule reads the spread constraints of a pod that is placed.
    PeerRules peers = surroundings.labelled(PeerRules.of(pod)).withSpreads(List.of());
    Held now =
        new Held(
            host(node),
            size,
            peers,
            Pods.daemon(pod).isPresent(),
            pod.path("metadata").hasNonNull("deletionTimestamp"));
    assumedSince.remove(Pods.key(pod));
    // Most changes to a pod are to its status.
    if (!now.equals(held.get(Pods.key(pod)))) {
      count(now, 1);
      release(Pods.key(pod));
      held.put(Pods.key(pod), now);
    }
  }

  private void release(String pod) {
    assumedSince.remove(pod);
    Held before = held.remove(pod);
    if (before != null) {
      count(before, -1);
      dropIfUnused(before.host);
    }
  }

  private void count(Held pod, int sign) {
    add(pod.daemon ? pod.host.daemons : pod.host.others, pod.size.request(), sign);
    add(pod.host.assumed, pod.size.assumed(), sign);
    rules.hold(pod.peers, pod.leaving, pod.host.number, sign);
    stale.add(pod.host);
    reshaped |= pod.daemon;
  }

  private static void add(Map<String, BigDecimal> sums, Map<String, BigDecimal> amounts, int sign) {
    amounts.forEach(
        (name, amount) -> sums.merge(name, sign > 0 ? amount : amount.negate(), BigDecimal::add));
    sums.values().removeIf(sum -> sum.signum() == 0);
  }

  /** Counts a pod on a node until its binding is seen. */
  synchronized void assume(JsonNode pod, String node) {
    if (!held.containsKey(Pods.key(pod))) {
      hold(pod, node);
      assumedSince.put(Pods.key(pod), nanos.getAsLong());
    }
  }

  /**
   * The cluster as a pod finds it: without any earlier guess of its own place. The next call
   * changes the result.
   */
  synchronized View viewFor(JsonNode pod, List<String> offered) {
    long now = nanos.getAsLong();
    if (assumedSince.containsKey(Pods.key(pod))) {
      release(Pods.key(pod));
    }
    assumedSince.entrySet().stream()
        .takeWhile(each -> now - each.getValue() > ASSUMED_NANOS)
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::release);
    updateRows();
    return new View(rows, resources, candidates(pod, offered));
  }

  private BitSet candidates(JsonNode pod, List<String> offered) {
    PeerRules peers = surroundings.complete(PeerRules.of(pod));
    if (peers.preferred().stream().anyMatch(surroundings::lacksNamespacesFor)) {
      throw new InputException(
          "it selects namespaces by label, and this account may not list them");
    }
    List<Host> known = new ArrayList<>(offered.size());
    BitSet feasible = new BitSet();
    for (String name : offered) {
      Host host = hosts.get(name);
      if (host != null && host.node != null) {
        known.add(host);
        feasible.set(host.number);
      }
    }
    long[] shortfalls = rules.shortfalls(NodeRules.of(pod), peers, feasible);
    BitSet best = new BitSet();
    for (Host host : known) {
      best.set(host.row, shortfalls[host.number] == 0);
    }
    return best;
  }

  private void updateRows() {
    if (reshaped) {
      rows.clear();
      for (Host host : new TreeMap<>(hosts).values()) {
        if (host.node != null) {
          host.row = rows.size();
          rows.add(describe(host));
        }
      }
      resources = resourcesOf(rows);
    } else {
      stale.stream()
          .filter(host -> host.node != null)
          .forEach(host -> rows.set(host.row, describe(host)));
    }
    reshaped = false;
    stale.clear();
  }

  /** As in an import, daemons are overhead. The other pods count as one task, which is quick. */
  private static Row describe(Host host) {
    Map<String, BigDecimal> room = new HashMap<>();
    Map<String, BigDecimal> reserved = new HashMap<>();
    host.allocatable.forEach(
        (name, amount) -> {
          BigDecimal taken = host.daemons.getOrDefault(name, BigDecimal.ZERO).min(amount);
          reserved.put(name, taken);
          room.put(name, amount.subtract(taken));
        });
    Map<String, Double> capacity = plain(room);
    Map<String, Double> used = plain(host.others);
    used.keySet().retainAll(capacity.keySet());
    return new Row(
        host.name,
        new ClusterState.Machine(
            capacity,
            host.others.isEmpty() ? List.of() : List.of(new ClusterState.Task(used, 0, 0))),
        reserved,
        Map.copyOf(host.assumed));
  }

  /**
   * Keeps the usual resources and GPUs. The scheduler has already checked the others, of which a
   * node may list many that no pod asks for.
   */
  static Map<String, Double> plain(Map<String, BigDecimal> amounts) {
    Map<String, Double> plain = new HashMap<>();
    amounts.forEach((name, amount) -> plain.put(name, amount.doubleValue()));
    plain.keySet().removeIf(name -> !PodSize.USUAL.contains(name) && !name.endsWith("/gpu"));
    return plain;
  }

  private static List<Resource> resourcesOf(List<Row> rows) {
    SortedMap<String, Double> largest = new TreeMap<>();
    PodSize.USUAL.forEach(name -> largest.put(name, 0.0));
    rows.forEach(
        row ->
            row.machine
                .capacity()
                .forEach((name, amount) -> largest.merge(name, amount, Math::max)));
    return largest.entrySet().stream()
        .map(
            each -> {
              int decimals = PodSize.decimals(each.getKey());
              long unit = Math.round(each.getValue() * Math.pow(10, decimals));
              return new Resource(each.getKey(), Math.max(1, unit), decimals);
            })
        .toList();
  }

  synchronized Map<String, Integer> counts() {
    return new TreeMap<>(
        Map.of(
            "nodes",
            (int) hosts.values().stream().filter(host -> host.node != null).count(),
            "pods",
            held.size(),
            "assumed_pods",
            assumedSince.size()));
  }
}
