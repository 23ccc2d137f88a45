package org.clustergym.env;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random webs of expressions, against the same arithmetic done one choice at a time. */
class ExpressionTest {
  private final Env env =
      Scenario.load("BorgSynth-v0", Map.of("cluster.machines", "70", "actions.defer", "true"))
          .newEnv("train");

  private interface Slow {
    float of(Observation seen, int machine);
  }

  private record Pair(Expression fast, Slow slow) {
    Pair with(Pair other, BinaryOperator<Expression> operator, BinaryOperator<Float> arithmetic) {
      return new Pair(
          operator.apply(fast, other.fast),
          remembered((seen, at) -> arithmetic.apply(slow.of(seen, at), other.slow.of(seen, at))));
    }
  }

  /** By the step and machine, or a deep web would take exponential time. */
  private static Slow remembered(Slow slow) {
    Map<List<Integer>, Float> known = new HashMap<>();
    return (seen, machine) -> {
      List<Integer> key = List.of(Arrays.hashCode(seen.values()), machine);
      if (!known.containsKey(key)) {
        known.put(key, slow.of(seen, machine));
      }
      return known.get(key);
    };
  }

  private static Stream<Integer> legal(Observation seen) {
    return IntStream.range(0, seen.legalCount()).mapToObj(seen::legalAt);
  }

  private final class Web extends Features {
    final List<Pair> all = new ArrayList<>();
    final List<Pair> declared = new ArrayList<>();
    final Scalar legalCount = new Scalar();
    final RowValues number = scratch();

    Web(Random random) {
      super(env.spec());
      for (String name : List.of("allocated_cpu", "capacity_memory", "running")) {
        all.add(new Pair(observed("machines", name), env.spec().field("machines", name)::of));
      }
      Spec.Field request = env.spec().field("task", "request_cpu");
      Spec.Field running = env.spec().field("machines", "running");
      all.add(new Pair(observed("task", "request_cpu"), (seen, machine) -> request.of(seen, 0)));
      all.add(new Pair(Expression.of(0.3f), (seen, machine) -> 0.3f));
      all.add(new Pair(legalCount, (seen, machine) -> seen.legalCount()));
      all.add(new Pair(Expression.of(running, number), (seen, at) -> running.of(seen, at / 2)));
      while (all.size() < 90) {
        Pair next =
            combine(
                random.nextInt(12),
                all.get(random.nextInt(all.size())),
                all.get(random.nextInt(all.size())));
        all.add(next);
        if (random.nextInt(3) == 0) {
          column("input " + declared.size(), "", next.fast);
          declared.add(next);
        }
      }
      deferral("defers", "");
    }

    private Pair combine(int kind, Pair a, Pair b) {
      return switch (kind) {
        case 0 -> a.with(b, Expression::plus, (x, y) -> x + y);
        case 1 -> a.with(b, Expression::minus, (x, y) -> x - y);
        case 2 ->
            a.with(
                b, (x, y) -> x.times(y.min(2).max(-2)), (x, y) -> x * Math.max(-2, Math.min(2, y)));
        case 3 -> a.with(b, (x, y) -> x.over(y.abs().plus(1)), (x, y) -> x / (Math.abs(y) + 1));
        case 4 -> a.with(b, Expression::min, Math::min);
        case 5 -> a.with(b, Expression::max, Math::max);
        case 6 -> a.with(b, Expression::excessOver, (x, y) -> Math.max(0, x - y));
        case 7 -> a.with(b, Expression::above, (x, y) -> x > y ? 1f : 0f);
        case 8 -> a.with(a, (x, y) -> x.abs().sqrt(), (x, y) -> (float) Math.sqrt(Math.abs(x)));
        case 9 -> a.with(a, (x, y) -> x.map(StrictMath::sin), (x, y) -> (float) StrictMath.sin(x));
        case 10 -> extreme(a.fast.least(), a.slow, Math::min);
        default -> extreme(a.fast.most(), a.slow, Math::max);
      };
    }

    private Pair extreme(Expression fast, Slow of, BinaryOperator<Float> pick) {
      Slow overAll =
          remembered(
              (seen, none) -> legal(seen).map(at -> of.of(seen, at)).reduce(pick).orElseThrow());
      return new Pair(fast, (seen, machine) -> overAll.of(seen, 0));
    }

    @Override
    protected void write(Observation seen) {
      legalCount.set(seen.legalCount());
      IntStream.range(0, rows()).forEach(row -> number.set(row, Math.floorDiv(action(row), 2)));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void columnsAreWhatEachChoiceWouldGetByItself(int seed) {
    Random random = new Random(seed);
    Web web = new Web(random);
    FeatureTable table = FeatureTable.ofAgent(env.spec(), web, name -> true, List.of());
    Observation seen = env.reset(seed);
    for (int step = 0; !env.done(); step++) {
      if (step % 150 == 149) {
        assertThat(table.read(seen)).isEqualTo(seen.legalCount() + 1);
        float[] row = new float[web.declared.size() + 1];
        for (int choice = 0; choice < table.rows(); choice++) {
          table.copyRow(choice, row, 0);
          boolean defers = choice == seen.legalCount();
          assertThat(table.action(choice)).isEqualTo(defers ? 70 : seen.legalAt(choice));
          assertThat(row[row.length - 1]).isEqualTo(defers ? 2 : 0);
          for (int input = 0; input < web.declared.size(); input++) {
            float expected =
                defers ? 0 : web.declared.get(input).slow.of(seen, table.action(choice));
            assertThat(row[input] + 0).isEqualTo(expected + 0);
          }
        }
      }
      env.step(seen.legalAt(random.nextInt(seen.legalCount())));
    }
  }

  @Test
  void theRoughLogarithmIsExactAtPowersOfTwoAndStraightBetween() {
    class Logs extends Features {
      Logs() {
        super(env.spec());
        Stream.of(0f, 1f, 5f, 1023f).forEach(x -> column("of " + x, "", Expression.of(x).log()));
      }
    }
    FeatureTable table = FeatureTable.ofAgent(env.spec(), new Logs(), name -> true, List.of());
    table.read(env.reset(0));
    assertThat(table.wholeRows()).startsWith(0, 1, 2.5f, 10);
  }

  @Test
  void anInputThatDiffersByChoiceIsNotShared() {
    class Wrong extends Features {
      Wrong() {
        super(env.spec());
        shared("tasks", "", observed("machines", "running"));
      }
    }
    assertThatThrownBy(Wrong::new).hasMessageContaining("tasks differs from choice to choice");
  }
}
