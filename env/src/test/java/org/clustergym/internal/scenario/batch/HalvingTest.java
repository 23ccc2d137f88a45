package org.clustergym.internal.scenario.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import org.junit.jupiter.api.Test;

class HalvingTest {
  @Test
  void itAgreesWithTheSlowPower() {
    new Random(0)
        .doubles(10_000, -20, 6.9)
        .map(Math::exp)
        .forEach(
            y ->
                assertThat(Halving.after(y))
                    .isCloseTo(StrictMath.pow(2, -y), withinPercentage(1e-13)));
    assertThat(Halving.after(0)).isEqualTo(1);
    assertThat(Halving.after(3)).isEqualTo(0.125);
    assertThat(Halving.after(1e9)).isZero();
  }
}
