package org.clustergym.internal.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;
import org.clustergym.env.Scenario;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.clustergym.testing.Case;
import org.clustergym.testing.Case.Task;
import org.junit.jupiter.api.Test;

class EvaluatorTest {
  private static Result run(Scenario scenario, String policy, int threads) {
    try (Workers workers = new Workers(threads)) {
      return new Evaluator(workers, Progress.NONE)
          .run(Episodes.drawn(scenario, "test", 3, 12), policy);
    }
  }

  @Test
  void resultsDoNotDependOnThreads() {
    Scenario scenario = Scenario.load("BorgSynth-v0", Map.of("cluster.machines", 8));
    assertThat(run(scenario, "random", 3))
        .usingRecursiveComparison()
        .ignoringFields("microsecondsPerDecision")
        .withEqualsForType(ObjectNode::equals, ObjectNode.class)
        .isEqualTo(run(scenario, "random", 1));
  }

  @Test
  void pooledRemovesFragmentation() {
    Task task = Task.of(0, 30, 6L);
    Scenario scenario =
        new Case(100, List.of(List.of(10L), List.of(10L)), List.of(task, task, task))
            .scenario(Map.of());
    assertThat(run(scenario, "first-fit", 1).score()).isEqualTo(10);
    assertThat(run(scenario, "pooled", 1).score()).isZero();
  }

  @Test
  void theIntervalIsPaired() {
    double[] other = new Random(1).doubles(100, 1, 1000).toArray();
    Comparison comparison =
        Comparison.of(
            Arrays.stream(other).map(score -> 0.8 * score).toArray(),
            "other",
            other,
            Statistics.of(100, 0));
    assertThat(comparison.intervalLow()).isCloseTo(20, within(1e-9));
    assertThat(comparison.intervalHigh()).isCloseTo(20, within(1e-9));
  }

  @Test
  void theIntervalHasTheWidthOfTheNormalOne() {
    // Differences of 10 either way over 400 episodes have a standard error of 0.5.
    double[] scores = IntStream.range(0, 400).mapToDouble(i -> i % 2 == 0 ? 90 : 110).toArray();
    Comparison comparison =
        Comparison.of(
            scores,
            "other",
            DoubleStream.generate(() -> 100).limit(400).toArray(),
            Statistics.of(400, 0));
    assertThat(comparison.intervalLow()).isCloseTo(-0.98, within(0.1));
    assertThat(comparison.intervalHigh()).isCloseTo(0.98, within(0.1));
  }

  @Test
  void aResultSaysWhetherItsPolicySawTheFuture() {
    Scenario scenario =
        new Case(10, List.of(List.of(10L)), List.of(Task.of(0, 1, 1L))).scenario(Map.of());
    assertThat(run(scenario, "lookahead", 1).clairvoyant()).isTrue();
    assertThat(run(scenario, "cosine", 1).clairvoyant()).isFalse();
  }

  @Test
  void loadIsSampledOverTheWholeHorizon() {
    // For a quarter of the time, 80% of one resource and 20% of the other are held.
    Scenario scenario =
        new Case(96, List.of(List.of(10L, 10L)), List.of(Task.of(24, 24, 8L, 2L)))
            .scenario(Map.of());
    Map<String, Double> details = run(scenario, "first-fit", 1).details();
    assertThat(details.get("utilisation_r0")).isCloseTo(0.8 / 4, within(1e-9));
    assertThat(details.get("stranded_r0")).isCloseTo(0, within(1e-9));
    assertThat(details.get("stranded_r1")).isCloseTo(0.6 / 4, within(1e-9));
  }

  @Test
  void aBaselineAtOrNearZeroGivesADifferenceAndNoPercentage() {
    for (double base : new double[] {0, 0.01}) {
      Comparison comparison =
          Comparison.of(
              new double[] {50 + base}, "other", new double[] {base}, Statistics.of(1, 0));
      assertThat(comparison.percentBelow()).isNull();
      assertThat(comparison.describe(Measure.seconds("score")))
          .startsWith((base == 0 ? "+50.0" : "+50.000") + " s against other")
          .contains("too little data");
    }
  }

  @Test
  void anIllegalActionIsAnError() {
    Scenario scenario =
        new Case(10, List.of(List.of(1L), List.of(9L)), List.of(Task.of(0, 1, 5L)))
            .scenario(Map.of());
    try (Workers workers = new Workers(1)) {
      assertThatThrownBy(
              () ->
                  new Evaluator(workers, Progress.NONE)
                      .run(Episodes.drawn(scenario, "test", 0, 1), "stubborn", spec -> seen -> 0))
          .hasMessageContaining("action 0, at step 0 of episode 0, is illegal");
    }
  }

  @Test
  void aPolicyIsRefusedWithoutTheColumnsThatItNeeds() {
    Map.of("GpuSynth-v0", "fgd", "YarnQueues-v0", "delay-scheduling")
        .forEach(
            (id, policy) ->
                assertThatThrownBy(
                        () ->
                            run(Scenario.load(id, Map.of("observation.parts", "queue")), policy, 1))
                    .hasMessageContainingAll(policy, "observation.parts"));
  }
}
