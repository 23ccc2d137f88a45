package org.clustergym.internal.learn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.training.GradientCollector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Workers;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Adam;
import org.clustergym.learn.Learner;
import org.clustergym.network.Scorer;
import org.clustergym.scenario.Settings;

/**
 * Imitates any policy: the teacher plays, and the network learns to give its choices the most odds.
 */
final class BehaviourCloning implements Learner {
  private static final int TRIAL_EPISODES = 50;

  private final Actors actors;
  private final Function<Spec, Policy> teachers;
  private final int episodes;
  private final int samples;
  private final int minibatchSize;
  private final double learningRate;
  private final double temperature;

  BehaviourCloning(Settings config, Actors actors) {
    this.actors = actors;
    if (config.text("bc.teacher").isEmpty()) {
      throw new InputException(
          "behaviour cloning needs a policy to imitate. Name one, as in --set bc.teacher=cosine");
    }
    teachers =
        PolicyNames.factory(
            teacher(config.text("bc.teacher"), actors.scenario()), actors.scenario());
    episodes = config.integer("bc.episodes", 1, 10_000);
    samples = config.integer("bc.samples", 1, 1_000_000);
    minibatchSize = config.integer("bc.minibatch_size", 1, 100_000);
    learningRate = config.number("bc.learning_rate", 0, 100);
    temperature = config.number("bc.temperature", 1e-6, 1e6);
  }

  /** "best" is the heuristic that does best on some episodes of training. */
  private static String teacher(String named, Scenario scenario) {
    if (!named.equals("best")) {
      return named;
    }
    try (Workers one = new Workers(1)) {
      Episodes episodes = Episodes.drawn(scenario, "train", 0, TRIAL_EPISODES);
      return scenario.heuristics().stream()
          .map(name -> new Evaluator(one, Progress.NONE).run(episodes, name))
          .min(Comparator.comparingDouble(result -> scenario.score().cost(result.score())))
          .orElseThrow()
          .policy();
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Example(float[] inputs, int chosen) {}

  private record Demonstration(List<Example> examples, double total, long steps) {}

  float[] warmStart(float[] weights, long seed, int iterations) {
    Adam adam = new Adam(Adam.State.initial(weights));
    for (int done = 0; done < iterations; done++) {
      iterate(adam, Rng.derive(seed, done), 1 - (double) done / iterations);
    }
    return adam.weights();
  }

  @Override
  public Iteration iterate(Adam adam, long seed, double rateScale) {
    float[] weights = adam.weights();
    Demonstration[] shown = new Demonstration[episodes];
    actors.forEach(
        episodes,
        1,
        (index, env, student) -> {
          env.reset(seed, index);
          shown[index] = watch(env, student.load(weights), new Rng(Rng.derive(seed, index)));
        });
    List<Example> examples =
        new ArrayList<>(Arrays.stream(shown).flatMap(each -> each.examples.stream()).toList());
    Collections.shuffle(examples, new Random(seed));
    double loss = 0;
    for (int from = 0; from < examples.size(); from += minibatchSize) {
      List<Example> batch = examples.subList(from, Math.min(examples.size(), from + minibatchSize));
      loss += update(adam, batch, learningRate * rateScale) * batch.size() / examples.size();
    }
    return new Iteration(
        Arrays.stream(shown).mapToLong(Demonstration::steps).sum(),
        Arrays.stream(shown).mapToDouble(Demonstration::total).average().orElseThrow(),
        new TreeMap<>(Map.of("cross_entropy", loss)));
  }

  private Demonstration watch(Env env, Scorer student, Rng rng) {
    Policy teacher = teachers.apply(env.spec());
    env.prepare(teacher);
    Reservoir<Example> examples = new Reservoir<>(samples, rng);
    double total = 0;
    long steps = 0;
    for (; !env.done(); steps++) {
      int action = teacher.act(env.observation());
      student.score(env.observation());
      int chosen = student.choiceOf(action);
      if (chosen >= 0 && student.choices() > 1) {
        examples.offer(() -> new Example(student.inputs(), chosen));
      }
      total += actors.step(env, action);
    }
    return new Demonstration(examples.items(), total, steps);
  }

  private double update(Adam adam, List<Example> batch, double rate) {
    try (NDManager manager = actors.newManager()) {
      NDArray weights = manager.create(adam.weights());
      weights.setRequiresGradient(true);
      NDArray loss;
      try (GradientCollector collector = manager.getEngine().newGradientCollector()) {
        NDArray logProbabilities =
            actors
                .scores(weights, batch.stream().map(Example::inputs).toList())
                .div(manager.create(temperature))
                .logSoftmax(1);
        loss =
            Actors.pick(
                    logProbabilities,
                    manager.create(batch.stream().mapToLong(Example::chosen).toArray()))
                .mean()
                .neg();
        collector.backward(loss);
      }
      adam.descend(weights.getGradient(), rate);
      return loss.getFloat();
    }
  }
}
