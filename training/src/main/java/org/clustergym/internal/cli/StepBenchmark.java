package org.clustergym.internal.cli;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import org.clustergym.env.Env;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.env.VectorEnv;
import org.clustergym.internal.util.Workers;

/** Times a policy's steps on the train split, every reset drawing a new episode. */
final class StepBenchmark {
  private static final double MAX_WARM_UP_SECONDS = 5;
  private static final int STEPS_PER_CLOCK_READ = 1024;

  private StepBenchmark() {}

  record Rate(long steps, long resets, double seconds) {
    double stepsPerSecond() {
      return (double) steps / seconds;
    }
  }

  static Rate independent(
      Scenario scenario, Function<Spec, Policy> policies, int threads, double seconds) {
    try (Workers workers = new Workers(threads)) {
      Rate[] rates = new Rate[threads];
      workers.onEachWorker(
          worker -> {
            Env env = scenario.newEnv("train");
            env.reset(worker);
            Policy policy = policies.apply(env.spec());
            env.prepare(policy);
            rates[worker] = measure(seconds, counts -> steps(env, policy, counts));
          });
      return new Rate(
          Arrays.stream(rates).mapToLong(Rate::steps).sum(),
          Arrays.stream(rates).mapToLong(Rate::resets).sum(),
          Arrays.stream(rates).mapToDouble(Rate::seconds).max().orElseThrow());
    }
  }

  private static void steps(Env env, Policy policy, Counts counts) {
    for (int i = 0; i < STEPS_PER_CLOCK_READ; i++) {
      if (env.done()) {
        env.reset();
        env.prepare(policy);
        counts.resets++;
      } else {
        env.step(policy.act(env.observation()));
        counts.steps++;
      }
    }
  }

  static Rate lockstep(
      Scenario scenario, Function<Spec, Policy> policies, int envs, int threads, double seconds) {
    try (VectorEnv vector = scenario.newVectorEnv("train", envs, threads)) {
      vector.reset(0);
      Policy[] players = new Policy[envs];
      Arrays.setAll(players, i -> policies.apply(vector.env(i).spec()));
      long[] prepared = new long[envs];
      int[] actions = new int[envs];
      return measure(
          seconds,
          counts -> {
            for (int i = 0; i < envs; i++) {
              Env env = vector.env(i);
              if (prepared[i] != env.resets()) {
                prepared[i] = env.resets();
                env.prepare(players[i]);
              }
              actions[i] = env.done() ? 0 : players[i].act(env.observation());
              counts.resets += env.done() ? 1 : 0;
              counts.steps += env.done() ? 0 : 1;
            }
            vector.step(actions);
          });
    }
  }

  private static final class Counts {
    long steps;
    long resets;
  }

  private static Rate measure(double seconds, Consumer<Counts> batch) {
    repeat(Math.min(seconds, MAX_WARM_UP_SECONDS), batch);
    return repeat(seconds, batch);
  }

  private static Rate repeat(double seconds, Consumer<Counts> batch) {
    Counts counts = new Counts();
    long beganNanos = System.nanoTime();
    double elapsed;
    do {
      batch.accept(counts);
      elapsed = (System.nanoTime() - beganNanos) / 1e9;
    } while (elapsed < seconds);
    return new Rate(counts.steps, counts.resets, elapsed);
  }
}
