package org.clustergym.internal.kube;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of a cluster, by number. It keeps which nodes pass each test and share each label, and
 * looks again only at those that have changed.
 */
final class NodeTable {
  /** The domain of a node that lacks the label, or is not in the cluster. */
  static final int NO_DOMAIN = -1;

  /** Bounds the memory of a server that meets new rules for months. */
  private static final int MAX_KEPT_TESTS = 20_000;

  /** Equal tests share their answers. */
  interface Test {
    boolean passes(Node node);
  }

  private static final class Answers {
    final BitSet passing = new BitSet();
    long version;
  }

  /** Numbers the values that nodes have for one label. */
  static final class Domains {
    private final Map<String, Integer> numbers = new HashMap<>();
    private final int[] ofNode;
    private final BitSet labelled = new BitSet();
    private long version;

    private Domains(int nodes) {
      ofNode = new int[nodes];
      Arrays.fill(ofNode, NO_DOMAIN);
    }

    int of(int node) {
      return ofNode[node];
    }

    /** Every domain's number is below this. */
    int count() {
      return numbers.size();
    }

    BitSet labelled() {
      return labelled;
    }
  }

  private final @Nullable Node[] nodes;
  private final long[] changedAt;
  private final BitSet present = new BitSet();
  private final BitSet discouraged = new BitSet();
  private final Map<Test, Answers> answers = new HashMap<>();
  private final Map<String, Domains> domains = new HashMap<>();
  private long version;

  NodeTable(int size) {
    nodes = new Node[size];
    changedAt = new long[size];
  }

  int size() {
    return nodes.length;
  }

  /** Null for a node that is not in the cluster. */
  @Nullable Node get(int number) {
    return nodes[number];
  }

  void set(int number, @Nullable Node node) {
    nodes[number] = node;
    changedAt[number] = ++version;
    present.set(number, node != null);
    discouraged.set(number, node != null && !node.taints().stream().allMatch(Node.Taint::forbids));
  }

  /** The caller must not change this set, nor any other that it gets here. */
  BitSet present() {
    return present;
  }

  /** Those with a taint of {@code PreferNoSchedule}. */
  BitSet discouraged() {
    return discouraged;
  }

  BitSet passing(Test test) {
    if (answers.size() > MAX_KEPT_TESTS) {
      answers.clear();
    }
    Answers known = answers.computeIfAbsent(test, unused -> new Answers());
    changedSince(
        known.version,
        number -> {
          Node node = nodes[number];
          known.passing.set(number, node != null && test.passes(node));
        });
    known.version = version;
    return known.passing;
  }

  Domains domains(String key) {
    Domains known = domains.computeIfAbsent(key, unused -> new Domains(nodes.length));
    changedSince(
        known.version,
        number -> {
          Node node = nodes[number];
          String value = node == null ? null : node.labels().get(key);
          known.labelled.set(number, value != null);
          known.ofNode[number] =
              value == null
                  ? NO_DOMAIN
                  : known.numbers.computeIfAbsent(value, unused -> known.numbers.size());
        });
    known.version = version;
    return known;
  }

  private void changedSince(long seen, IntConsumer each) {
    for (int number = 0; seen < version && number < nodes.length; number++) {
      if (changedAt[number] > seen) {
        each.accept(number);
      }
    }
  }
}
