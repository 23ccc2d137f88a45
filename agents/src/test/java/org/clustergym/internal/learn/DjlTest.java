package org.clustergym.internal.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.training.GradientCollector;
import ai.djl.util.Utils;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.env.Observation;
import org.clustergym.env.Scenario;
import org.clustergym.internal.djl.Djl;
import org.clustergym.internal.djl.Network;
import org.clustergym.internal.network.Architecture;
import org.clustergym.internal.network.Floats;
import org.clustergym.internal.network.NamedWeights;
import org.clustergym.internal.network.NetworkPolicy;
import org.clustergym.internal.network.NetworkShape;
import org.clustergym.internal.util.Workers;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DjlTest {
  private static final Scenario SYNTH = Scenario.load("BorgSynth-v0");

  @ParameterizedTest
  @CsvSource({"rows,1", "rows,3", "pooled,2"})
  void thePlainForwardPassAgreesWithDjl(String name, int layers) {
    Env env = Scenario.load("BorgSynth-v0").newEnv("train");
    Observation seen = env.reset(0);
    Architecture architecture =
        Architecture.of(SYNTH, env.spec(), SYNTH.inputs(), new NetworkShape(name, 24, layers));
    Random random = new Random(0);
    float[] weights =
        Floats.toArray(
            Stream.generate(() -> random.nextFloat() - 0.5f)
                .limit(architecture.weights())
                .toList());
    NetworkPolicy policy = new NetworkPolicy(env.spec(), architecture).load(weights);
    for (int step = 0; !env.done(); step++) {
      if (step % 50 == 0) {
        float[] plain = Arrays.copyOf(policy.score(seen), seen.legalCount());
        try (NDManager manager = Djl.newManager()) {
          NDArray inputs =
              manager.create(policy.inputs(), new Shape(1, plain.length, architecture.inputs()));
          assertThat(
                  Network.of(architecture).scores(manager.create(weights), inputs).toFloatArray())
              .containsExactly(plain, within(1e-3f));
        }
      }
      env.step(policy.act(seen));
    }
  }

  @ParameterizedTest
  @CsvSource({"rows,1", "rows,3", "pooled,2", "pooled,3"})
  void aWiderNetworkStartsWithTheSameScores(String name, int layers) {
    Env env = SYNTH.newEnv("train");
    Observation seen = env.reset(0);
    Architecture narrow =
        Architecture.of(SYNTH, env.spec(), SYNTH.inputs(), new NetworkShape(name, 8, layers));
    Architecture wide =
        Architecture.of(SYNTH, env.spec(), SYNTH.inputs(), new NetworkShape(name, 24, layers));
    float[] weights = narrow.randomWeights(1);
    float[] widened =
        new NamedWeights(narrow.columnNames(), narrow.body(), Floats.toList(weights))
            .in(wide, wide.randomWeights(2));
    assertThat(new NetworkPolicy(env.spec(), wide).load(widened).scores(seen))
        .isEqualTo(new NetworkPolicy(env.spec(), narrow).load(weights).scores(seen));
  }

  @Test
  void adamsFirstStepMovesEachWeightByTheLearningRate() {
    Adam adam = new Adam(Adam.State.initial(new float[] {1, 1}));
    try (NDManager manager = Djl.newManager()) {
      adam.descend(manager.create(new float[] {30, -0.2f}), 0.1);
    }
    assertThat(adam.weights()).containsExactly(new float[] {0.9f, 1.1f}, within(1e-5f));
  }

  @ParameterizedTest
  @ValueSource(strings = {"es", "ppo"})
  void anIterationLeavesNoNativeArrayBehind(String name) {
    try (NDManager child = Djl.newManager()) {
      int before = child.getParentManager().getManagedArrays().size();
      iterateOnce(name);
      assertThat(child.getParentManager().getManagedArrays()).hasSize(before);
    }
  }

  @Test
  void aScalarOutlivesAGarbageCollectionBeforeTheBackwardPass() throws InterruptedException {
    try (NDManager manager = Djl.newManager();
        GradientCollector collector = manager.getEngine().newGradientCollector()) {
      NDArray weights = manager.create(new float[] {1, 2});
      weights.setRequiresGradient(true);
      NDArray loss = weights.div(manager.create(0.25)).sum();
      System.gc();
      Thread.sleep(100); // Another thread frees what the collection found.
      collector.backward(loss);
      assertThat(weights.getGradient().toFloatArray()).containsExactly(4, 4);
    }
  }

  @Test
  void aGradientThatIsNotFiniteIsRefusedAndChangesNothing() {
    Adam adam = new Adam(Adam.State.initial(new float[] {1, 1}));
    Adam.State before = adam.state();
    try (NDManager manager = Djl.newManager()) {
      assertThatThrownBy(() -> adam.descend(manager.create(new float[] {1, Float.NaN}), 0.1))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("learning rate");
    }
    assertThat(adam.state()).isEqualTo(before);
  }

  private static void iterateOnce(String name) {
    Architecture architecture = Architecture.of(SYNTH, SYNTH.newEnv("train").spec(), 8);
    Adam adam = new Adam(Adam.State.initial(architecture.randomWeights(0)));
    Scenario scenario = Scenario.load("BorgSynth-v0", Map.of("cluster.machines", 4));
    try (Workers workers = new Workers(1)) {
      Learners.create(
              Learners.defaults(name),
              new Actors(
                  List.of(scenario),
                  Learners.defaults(name),
                  Network.of(architecture),
                  workers,
                  () -> {}))
          .iterate(adam, 0, 1);
    }
  }

  @Test
  void telemetryIsOff() {
    Djl.newManager().close();
    assertThat(Utils.isOfflineMode()).isTrue();
    assertThat(System.getProperty("OPT_OUT_TRACKING")).isEqualTo("true");
  }
}
