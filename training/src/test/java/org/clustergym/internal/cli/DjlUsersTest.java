package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.djl.Model;
import ai.djl.modality.rl.LruReplayBuffer;
import ai.djl.modality.rl.agent.QAgent;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.Block;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.Trainer;
import ai.djl.training.loss.Loss;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.clustergym.env.Scenario;
import org.clustergym.internal.djl.Djl;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.learn.Actors;
import org.clustergym.learn.DjlEnv;
import org.clustergym.learn.Learner;
import org.clustergym.learn.LearnerProvider;
import org.clustergym.network.NetworkProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What someone who knows DJL brings: a block, a learner, or one of DJL's own agents. */
public class DjlUsersTest {
  @TempDir Path folder;

  public static final class Tanh implements NetworkProvider {
    @Override
    public String name() {
      return "tanh";
    }

    @Override
    public Block create(int inputs, int hidden, int layers) {
      return new SequentialBlock()
          .add(Linear.builder().setUnits(hidden).build())
          .add(Activation::tanh)
          .add(Linear.builder().setUnits(1).build());
    }
  }

  /** Lowers every weight by its one setting. */
  public static final class Sinking implements LearnerProvider {
    @Override
    public String name() {
      return "sinking";
    }

    @Override
    public Map<String, Double> settings() {
      return Map.of("rate", 0.0);
    }

    @Override
    public Learner create(Map<String, Double> settings, Actors actors) {
      return (adam, seed, rateScale) -> {
        try (NDManager manager = actors.newManager()) {
          adam.descend(manager.ones(new Shape(adam.weights().length)), settings.get("rate"));
        }
        return new Learner.Iteration(0, 0, new TreeMap<>());
      };
    }
  }

  private Path train(String name, String flags) {
    Cli.run(
            "train --json --set cluster.machines=3 --set episode.max_steps=25 --set episode.horizon_s=600 --set train.iterations=1 --set train.validation_episodes=1 "
                + flags
                + " --out",
            folder.resolve(name),
            Cli.ROOT.resolve("training/src/test/resources/plain-recipe.json"))
        .json();
    return folder.resolve(name);
  }

  @ParameterizedTest
  @CsvSource({
    "es,es.pairs=2,tanh",
    "ppo,ppo.episodes=2,tanh",
    "dqn,dqn.episodes=1 --set dqn.updates=1 --set dqn.minibatch_size=16,tanh",
    "bc,bc.teacher=cosine,tanh",
    "ppo,ppo.episodes=2,pooled"
  })
  void eachLearnerTrainsABlockWhichEvaluatePlays(String learner, String setting, String network) {
    Path start = train("start", "--set train.learner=sinking --set network.name=" + network);
    Path run =
        train(
            "run",
            "--set train.learner=%s --set %s --set network.name=%s"
                .formatted(learner, setting, network));
    assertThat(Checkpoint.read(run).weights())
        .hasSameSizeAs(Checkpoint.read(start).weights())
        .isNotEqualTo(Checkpoint.read(start).weights());
    assertThat(
            Cli.run(
                    "evaluate BorgSynth-v0 --json --episodes 1 --split validation --set cluster.machines=3 --set episode.max_steps=25 --set episode.horizon_s=600 --policy",
                    run)
                .json()
                .get("score")
                .asDouble())
        .isEqualTo(Checkpoint.read(run).validation().get(Checkpoint.SCORE));
  }

  @Test
  void aUsersLearnerGetsItsSettingsAndItsBlockIsSavedAsADjlModel() throws Exception {
    List<Float> start =
        Checkpoint.read(train("start", "--set train.learner=sinking --set network.name=tanh"))
            .weights();
    Path run =
        train("run", "--set train.learner=sinking --set sinking.rate=0.5 --set network.name=tanh");
    try (Model model = Model.newInstance("mine")) {
      model.setBlock(new Tanh().create(0, 16, 1));
      model.load(run, "model");
      assertThat(model.getBlock().getParameters().valueAt(0).getArray().toFloatArray()[0])
          .isCloseTo(start.get(0) - 0.5f, within(1e-5f));
    }
  }

  @Test
  void djlsOwnQAgentPlaysAndTrains() {
    Djl.turnOffTelemetry();
    Scenario scenario =
        Scenario.load("BorgSynth-v0", Map.of("cluster.machines", 3, "episode.max_steps", 12));
    try (DjlEnv env = new DjlEnv(scenario, "train", 0, new LruReplayBuffer(4, 8));
        Model model = Model.newInstance("q")) {
      model.setBlock(
          new SequentialBlock()
              .add(parts -> new NDList(NDArrays.concat(parts, 1)))
              .add(Linear.builder().setUnits(1).build())
              .addSingleton(values -> values.flatten()));
      try (Trainer trainer = model.newTrainer(new DefaultTrainingConfig(Loss.l2Loss()))) {
        trainer.initialize(
            new Shape(1, env.observationNames().size()), new Shape(1, env.actionNames().size()));
        QAgent agent = new QAgent(trainer, 0.9f);
        assertThat(env.runEnvironment(agent, true)).isNotPositive();
        assertThat(env.env().result().steps()).isEqualTo(12);
        float[] before = model.getBlock().getParameters().valueAt(0).getArray().toFloatArray();
        agent.trainBatch(env.getBatch());
        trainer.step();
        assertThat(model.getBlock().getParameters().valueAt(0).getArray().toFloatArray())
            .isNotEqualTo(before);
      }
    }
  }
}
