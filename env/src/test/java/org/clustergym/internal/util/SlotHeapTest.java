package org.clustergym.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotHeapTest {
  private record Event(long time, int order, int slot) {}

  /** Long enough for the order of creation to run out, and be renumbered. */
  @ParameterizedTest
  @ValueSource(ints = {1, 7, 50})
  void eventsComeOutByTimeAndThenInTheOrderOfTheirSetting(int slots) {
    Random random = new Random(slots);
    SlotHeap heap = new SlotHeap(slots);
    PriorityQueue<Event> slow =
        new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingInt(Event::order));
    int wrong = 0;
    for (int order = 0; order < 300_000; order++) {
      Event last = order < slots ? new Event(0, 0, order) : slow.remove();
      wrong +=
          order < slots || (heap.firstTime() == last.time && heap.firstSlot() == last.slot) ? 0 : 1;
      Event next = new Event(last.time + random.nextInt(3), order, last.slot);
      slow.add(next);
      heap.set(next.slot, next.time);
    }
    assertThat(wrong).isZero();
    IntStream.range(0, slots).forEach(heap::remove);
    assertThat(heap.firstTime()).isEqualTo(SlotHeap.NEVER);
  }
}
