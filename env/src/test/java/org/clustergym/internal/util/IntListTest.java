package org.clustergym.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IntListTest {
  @Test
  void itAgreesWithAnArrayList() {
    Random random = new Random(0);
    IntList list = new IntList(0);
    List<Integer> plain = new ArrayList<>();
    for (int change = 0; change < 3000; change++) {
      int position = random.nextInt(plain.size() + 1);
      int item = random.nextInt(50);
      if (random.nextInt(200) == 0) {
        list.truncate(position);
        plain.subList(position, plain.size()).clear();
      } else if (position < plain.size() && random.nextBoolean()) {
        list.remove(position);
        plain.remove(position);
      } else {
        list.insert(position, item);
        plain.add(position, item);
      }
      assertThat(IntStream.range(0, list.size()).mapToObj(list::get).toList()).isEqualTo(plain);
      assertThat(list.indexOf(item)).isEqualTo(plain.indexOf(item));
    }
  }
}
