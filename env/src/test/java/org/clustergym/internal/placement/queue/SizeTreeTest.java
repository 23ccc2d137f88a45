package org.clustergym.internal.placement.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.testing.Case;
import org.clustergym.testing.Inside;

class SizeTreeTest {
  @Property(tries = 300, seed = "1")
  void makesTheSameOffersAsTheScan(@ForAll long seed) {
    Case episode = Case.random(seed);
    Simulator scanning = Inside.start(episode);
    Simulator searching = Inside.start(episode);
    searching.queue().useTree();
    Random random = new Random(seed);
    while (!scanning.done()) {
      assertThat(searching.offered()).isEqualTo(scanning.offered());
      assertThat(searching.nowMicros()).isEqualTo(scanning.nowMicros());
      int word = 0;
      while (scanning.fits(word) == 0) {
        word++;
      }
      int machine = 64 * word + Long.numberOfTrailingZeros(scanning.fits(word));
      boolean defers = random.nextInt(5) == 0;
      for (Simulator simulator : List.of(scanning, searching)) {
        if (defers) {
          simulator.defer();
        } else {
          simulator.place(machine);
        }
      }
    }
    assertThat(searching.done()).isTrue();
    assertThat(searching.outcome()).isEqualTo(scanning.outcome());
  }
}
