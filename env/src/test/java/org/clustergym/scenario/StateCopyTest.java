package org.clustergym.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class StateCopyTest {
  private static final class Node {
    int count;
    Node next;
    final long[] amounts = {1, 2};
    final List<Node> children = new ArrayList<>();
    final Map<String, Node> named = new TreeMap<>();
    final BitSet bits = new BitSet();
    final List<String> unmodifiable = List.of("a");
  }

  @Test
  void everythingThatAnObjectLeadsToIsPutBackIntoTheSameObjects() {
    Node root = new Node();
    Node child = new Node();
    root.children.add(child);
    root.named.put("child", child);
    child.next = root;
    StateCopy saved = StateCopy.of(root).orElseThrow();
    for (int round = 0; round < 2; round++) {
      child.count = 5;
      child.amounts[1] = 9;
      child.bits.set(3);
      child.next = null;
      root.children.clear();
      root.named.put("child", new Node());
      saved.restore();
      assertThat(root.children).containsExactly(child);
      assertThat(root.named).containsExactly(Map.entry("child", child));
      assertThat(child.next).isSameAs(root);
      assertThat(List.of(child.count, child.amounts[1], child.bits.isEmpty(), child.unmodifiable))
          .containsExactly(0, 2L, true, List.of("a"));
    }
  }

  @Test
  void whatCannotBeCopiedGivesNoCopy() {
    assertThat(StateCopy.of(List.of(new Random(0)))).isEmpty();
  }
}
