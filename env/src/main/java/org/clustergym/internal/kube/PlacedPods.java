package org.clustergym.internal.kube;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The pods that are on nodes, in groups of like ones. Both ways between labels and selectors are
 * indexed, so a pod's rules cost what its peers number, and not what the cluster does.
 */
final class PlacedPods {
  /** The index's entry for the terms that list no value, and so may match any pod. */
  private static final Label UNLISTED = new Label("", "");

  /** Pods that no rule can tell apart. */
  static final class Group {
    final PeerRules rules;

    /** Spread constraints do not count pods that are being deleted. */
    final boolean leaving;

    final Map<Integer, Integer> countByNode = new HashMap<>();

    private Group(Key key) {
      rules = key.rules;
      leaving = key.leaving;
    }
  }

  private record Label(String key, String value) {}

  private record Key(PeerRules rules, boolean leaving) {}

  private final Map<Key, Group> groups = new HashMap<>();
  private final Map<Label, Set<Group>> byLabel = new HashMap<>();
  private final Map<Label, Set<Group>> byLabelSought = new HashMap<>();
  private final Map<Integer, Set<Group>> byPort = new HashMap<>();

  /** Adds a pod to a node, or with a sign of -1 takes it off. */
  void hold(PeerRules pod, boolean leaving, int node, int sign) {
    Key key = new Key(pod, leaving);
    Group group = groups.computeIfAbsent(key, Group::new);
    if (group.countByNode.isEmpty()) {
      index(group, true);
    }
    group.countByNode.merge(node, sign, (count, more) -> count + more == 0 ? null : count + more);
    if (group.countByNode.isEmpty()) {
      index(group, false);
      groups.remove(key);
    }
  }

  private void index(Group group, boolean adds) {
    group.rules.labels().forEach((key, value) -> note(byLabel, new Label(key, value), group, adds));
    group.rules.ports().forEach(port -> note(byPort, port.number(), group, adds));
    group
        .rules
        .terms()
        .flatMap(term -> term.pods().listing().map(PlacedPods::listed).orElse(Stream.of(UNLISTED)))
        .forEach(label -> note(byLabelSought, label, group, adds));
  }

  private static Stream<Label> listed(Selector.Requirement test) {
    return test.values().stream().distinct().map(value -> new Label(test.key(), value));
  }

  private static <K> void note(Map<K, Set<Group>> index, K key, Group group, boolean adds) {
    Set<Group> members = index.computeIfAbsent(key, unused -> new HashSet<>());
    if (adds) {
      members.add(group);
    } else {
      members.remove(group);
      index.remove(key, Set.of());
    }
  }

  /** Gives each group that the selector matches, once. */
  void forEachMatching(Selector selector, Consumer<Group> each) {
    selector
        .listing()
        .map(test -> listed(test).flatMap(label -> byLabel.getOrDefault(label, Set.of()).stream()))
        .orElseGet(() -> groups.values().stream())
        .filter(group -> selector.matches(group.rules.labels()))
        .forEach(each);
  }

  /** Every group with a term of affinity or anti-affinity that matches the pod, and maybe more. */
  Collection<Group> seeking(PeerRules pod) {
    if (byLabelSought.isEmpty()) {
      return List.of();
    }
    Set<Group> found = new HashSet<>(byLabelSought.getOrDefault(UNLISTED, Set.of()));
    pod.labels()
        .forEach(
            (key, value) ->
                found.addAll(byLabelSought.getOrDefault(new Label(key, value), Set.of())));
    return found;
  }

  Collection<Group> onPort(int number) {
    return byPort.getOrDefault(number, Set.of());
  }
}
