package org.clustergym.internal.lanes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The vector form of each operation gives the bits of the plain one. */
class LanesTest {
  private static final int LENGTH = 48;
  private static final float[] EDGES = {
    0, -0f, 1, -1, Float.MIN_VALUE, Float.MAX_VALUE, Float.POSITIVE_INFINITY
  };

  private final Random random = new Random(1);

  @BeforeAll
  static void useVectors() {
    LanesInUse.expectLongWork();
  }

  private float[] draw(int length) {
    float[] values = new float[length];
    IntStream.range(0, length).forEach(i -> values[i] = (float) random.nextGaussian());
    return values;
  }

  private float[][] draw(int columns, int length) {
    return IntStream.range(0, columns).mapToObj(i -> draw(length)).toArray(float[][]::new);
  }

  /** {@code work} fills in the column that it is given. */
  private static void assertSameBits(int rows, BiConsumer<Lanes, float[]> work) {
    float[] plain = new float[LENGTH];
    float[] vector = new float[LENGTH];
    work.accept(new PlainLanes(), plain);
    work.accept(LanesInUse.get(), vector);
    assertThat(Arrays.copyOf(vector, rows)).isEqualTo(Arrays.copyOf(plain, rows));
  }

  @Test
  void theTestsRunOnVectors() {
    assertThat(LanesInUse.get().lanes()).isGreaterThan(1);
  }

  @ParameterizedTest
  @EnumSource
  void operators(Operator operator) {
    for (int round = 0; round < 50; round++) {
      float[][] operands =
          draw(
              operator.vectorForm.contains("z") ? 3 : operator.vectorForm.contains("y") ? 2 : 1,
              LENGTH);
      for (float[] operand : operands) {
        random
            .ints(24, 0, LENGTH)
            .forEach(row -> operand[row] = EDGES[random.nextInt(EDGES.length)]);
      }
      int rows = 1 + random.nextInt(LENGTH);
      assertSameBits(
          rows,
          (lanes, into) -> {
            KernelWriter writer = new KernelWriter(lanes.lanes() > 1);
            int[] locals = IntStream.range(0, operands.length).map(writer::column).toArray();
            writer.store(writer.apply(operator, locals), operands.length);
            float[][] slots = Arrays.copyOf(operands, operands.length + 1);
            slots[operands.length] = into;
            writer.finish().run(slots, new float[0], rows, lanes.lanes());
          });
    }
  }

  @Test
  void layersAndSums() {
    for (int round = 0; round < 200; round++) {
      int rows = 1 + random.nextInt(LENGTH);
      int width = Lanes.UNITS * (1 + random.nextInt(3));
      float[][] inputs = draw(1 + random.nextInt(5), LENGTH);
      float[] weights = draw(300);
      float[] starts = draw(LENGTH);
      int unit = random.nextInt(width);
      assertSameBits(
          rows,
          (lanes, into) -> lanes.lastLayer(inputs, weights, 3, starts, width, 200, into, rows));
      assertSameBits(
          rows,
          (lanes, into) -> {
            float[][] units = new float[width][LENGTH];
            units[unit] = into;
            lanes.layer(inputs, weights, 3, starts, units, rows);
          });
      assertSameBits(
          LENGTH,
          (lanes, into) ->
              lanes.addProduct(
                  starts, 1, 7, 2, inputs.length, weights, 5, 16, into, 0, 1 + rows % 3));

      float[][] columns = new float[1 + inputs.length][];
      Arrays.setAll(columns, i -> positive(draw(LENGTH)));
      int terms = random.nextInt(9);
      assertSameBits(
          rows,
          (lanes, into) -> {
            columns[0] = into;
            lanes.sumOfLeast(columns, positive(weights), terms, rows);
          });
    }
  }

  private static float[] positive(float[] values) {
    IntStream.range(0, values.length).forEach(i -> values[i] = Math.abs(values[i]));
    return values;
  }

  @Test
  void theFirstOfEqualExtremesWinsAndRowsPastTheEndDoNot() {
    float[] values = {-3, -0f, 0, -7, -7, 9, -9};
    assertThat(Lanes.firstOfMost(values, 1, 5)).isEqualTo(1);
    assertThat(Lanes.firstOfMost(values, -1, 5)).isEqualTo(3);
  }
}
