package org.clustergym.internal.scenario.staging;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NextEventsTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 16})
  void theFirstIsTheLeastKeyAndOnATieTheLowestNode(int nodes) {
    Random random = new Random(nodes);
    NextEvents events = new NextEvents(nodes);
    events.clear();
    long[] keys = new long[nodes];
    Arrays.fill(keys, NextEvents.NEVER);
    for (int change = 0; change < 500; change++) {
      int node = random.nextInt(nodes);
      keys[node] = random.nextInt(3) == 0 ? NextEvents.NEVER : random.nextInt(6);
      events.set(node, keys[node]);
      long least = Arrays.stream(keys).min().orElseThrow();
      assertThat(events.firstKey()).isEqualTo(least);
      if (least != NextEvents.NEVER) {
        assertThat(events.firstNode()).isEqualTo(ArrayUtils.indexOf(keys, least));
      }
    }
  }
}
