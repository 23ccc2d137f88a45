package org.clustergym.env;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormulaTest {
  private static final Scenario SYNTH = Scenario.load("BorgSynth-v0");

  /** The task of 0.25 CPU fits machines of 0.5, 0.25 and 1, but not the one of 0.125. */
  private static final Observation SEEN =
      SYNTH.observe(
          new ClusterState(
              0,
              List.of(0.5, 0.125, 0.25, 1.0).stream()
                  .map(
                      cpu -> new ClusterState.Machine(Map.of("cpu", cpu, "memory", 1.0), List.of()))
                  .toList(),
              List.of(new ClusterState.Task(Map.of("cpu", 0.25, "memory", 0.5), 0, 0))));

  private static Policy policy(String text) {
    return Formula.parse(text).newPolicy(SYNTH, SEEN.spec());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 + 2 * 3 - 4 / 8                                   | 6.5
          -2^2 + 2^-1 + 2**3**2                               | 508.5
          -7 % 3                                              | 2
          capacity_cpu - request_cpu                          | 0.25
          machines.capacity_cpu * task.request_memory         | 0.25
          "machines.capacity_cpu"                             | 0.5
          least(capacity_cpu) + 10 * greatest(capacity_cpu)   | 10.25
          3 * mean(capacity_cpu)                              | 1.75
          (1 < 2) + (2 <= 2) + (3 > 4) + (4 >= 5) + (1 == 1)  | 3
          (2 != 3) + (1 && 0) + (1 or 0) + !5 + not(0)        | 3
          if(capacity_cpu > 0, 7, log(-1)) + IF(0, 0 / 0, 1)    | 8
          min(3, 1, 2) + max(-1, -2) + abs(-4) + sqrt(9)      | 7
          log(exp(2)) + log2(8) + log10(100) + log1p(0)       | 7
          floor(1.5) + ceil(1.5) + sign(-3) + tanh(0)         | 2
          pow(capacity_cpu, -2) + 1e-1                        | 4.1
          a = 2; b = a * capacity_cpu; b + a;                 | 3
          features.request_cpu + features.capacity_cpu        | 1.15
          FORMULA: left_cpu                                   | 0.5
          """)
  void givesTheFirstMachine(String text, double expected) {
    assertThat(-policy(text).scores(SEEN)[0]).isCloseTo(expected, within(1e-5));
  }

  @Test
  void takesTheLegalRowWithTheLeastValueAndTheFirstOnATie() {
    assertThat(policy("capacity_cpu").act(SEEN)).isEqualTo(2);
    assertThat(policy("-capacity_cpu").act(SEEN)).isEqualTo(3);
    assertThat(policy("capacity_cpu == 0.5").act(SEEN)).isEqualTo(2);
    assertThat(policy("1 / 0").act(SEEN)).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          capacty_cpu            | Nearest: capacity_cpu
          lg(2)                  | unknown function 'lg'
          min(capacity_cpu)      | use least or greatest
          if(1, 2)               | a condition and two values
          (1 + 2                 | closing brace not found
          1 +                    | cannot be read
          a = 1                  | and then one value
          1; 2                   | It takes definitions
          a = 1; a = 2; a        | defines a twice
          a = a + 1; a           | unknown name
          ;                      | is empty
          0x10                   | Write a number as
          sqrt(0.3 - capacity_cpu) | NaN at step 0, for row 0, where machines.capacity_cpu = 0.5
          """)
  void refuses(String text, String message) {
    assertThatThrownBy(() -> policy(text).act(SEEN))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aNaNNamesItsStep() {
    Env env = SYNTH.newEnv("train");
    env.reset(0);
    Policy policy = Formula.parse("sqrt(3 - running)").newPolicy(SYNTH, env.spec());
    Spec.Field running = env.spec().field("machines", "running");
    int steps = 0;
    for (;
        running.of(env.observation(), env.observation().nextLegal(0)) < 4 && steps < 4;
        steps++) {
      env.step(policy.act(env.observation()));
    }
    env.reset(0);
    assertThatThrownBy(() -> env.play(policy)).hasMessageContaining("NaN at step " + steps + ",");
  }

  @Test
  void lengthAndNestingHaveLimitsAndAllWithinThemWorks() {
    assertThatThrownBy(() -> policy("1+".repeat(2001) + "1"))
        .hasMessageContaining("limit is 4,000");
    assertThatThrownBy(() -> policy("-".repeat(3999) + "1")).hasMessageContaining("more than 200");
    assertThat(policy("(".repeat(1999) + "1" + ")".repeat(1999)).act(SEEN)).isZero();
    String chain =
        IntStream.range(0, 19)
            .mapToObj(i -> "a%d=%sa%d;".formatted(i + 1, "-".repeat(198), i))
            .collect(Collectors.joining());
    assertThat(policy("a0=up;" + chain + "a19").scores(SEEN)[0]).isEqualTo(-1);
  }

  @Test
  void anyTextIsPlayedOrRefusedWithAMessage() {
    List<String> words =
        List.of(
            "up", "1", "2.5", "a", "(", ")", ",", "+", "-", "^", "<", "=", ";", ".", "if", "max",
            "mean", "!", " ", "'", "and", "[", "e");
    Random random = new Random(0);
    int played = 0;
    for (int round = 0; round < 5000; round++) {
      String text =
          random
              .ints(1 + random.nextInt(7), 0, words.size())
              .mapToObj(words::get)
              .collect(Collectors.joining());
      try {
        assertThat(SEEN.actionMask()[policy(text).act(SEEN)]).isOne();
        played++;
      } catch (InputException refused) {
        assertThat(refused).hasMessageMatching("(?s).*(formula|function).*");
      }
    }
    assertThat(played).isGreaterThan(50);
  }

  @Test
  void itsConstantsCanBeReadAndReplaced() {
    Formula formula = Formula.parse("a=-0.5;b=a*2;c=1e3; a * up + b - c");
    assertThat(formula.constants()).containsExactly(Map.entry("a", -0.5), Map.entry("c", 1000.0));
    assertThat(formula.with(Map.of("c", 0.001)))
        .hasToString("formula:a = -0.5; b = a*2; c = 0.001; a * up + b - c");
    assertThat(Formula.parse("-0.5 * max(up, 1) + task.priority").symbols()).isEqualTo(7);
  }
}
