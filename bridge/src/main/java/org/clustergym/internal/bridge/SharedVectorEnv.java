package org.clustergym.internal.bridge;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.FeatureRows;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Snapshot;
import org.clustergym.env.Spec;
import org.clustergym.env.Step;
import org.clustergym.env.VectorEnv;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.lanes.LanesInUse;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/**
 * Environments whose inputs and outputs lie in memory that Python maps too. Python writes before a
 * call and reads after it, so the two sides never touch it at once.
 */
public final class SharedVectorEnv {
  // The values of the "reset" array; 0 leaves an environment as it is.
  private static final byte SAME_SEED = 1;
  private static final byte NEW_SEED = 2;
  private static final long NEXT_EPISODE = -1;
  private static final int ENVS_PER_THREAD = 32;

  enum Use {
    PLAIN,
    /** Each step tells of the tasks that started and ended. */
    DETAILS,
    /** An environment whose episode has ended rests until it is reset. */
    EVALUATION
  }

  private final Scenario scenario;
  private final VectorEnv vector;
  private final NextEpisodes next;
  private final Spec spec;
  private final Commands commands;
  private final List<Integer> ownCommands = new ArrayList<>();
  private final SharedArrays layout;
  private final StepArrays outputs;
  private final int actionAt;
  private final int resetAt;
  private final int seedAt;
  private final int episodeAt;
  private final int adviceAt;
  private final int[] actions;
  private final Use use;
  private final VectorEnv.Listener stepped = new Stepped();
  private final News news = new News(new ConcurrentSkipListMap<>(), new ConcurrentSkipListMap<>());

  /** Gymnasium has no way for a reset to end an episode, so the next step tells of such an end. */
  private final boolean[] endUntold;

  private ByteBuffer memory = ByteBuffer.allocate(0);

  /**
   * Works out the features of all the environments that a thread steps. Its columns stay in the
   * core's cache, which a set for each environment would not. Null while each has its own.
   */
  private volatile @Nullable ThreadLocal<FeatureRows> features;

  /** What a step has to tell that has no fixed size, by the index of the environment. */
  record News(Map<Integer, Result.Episode> outcomes, Map<Integer, List<List<List<?>>>> tasks) {}

  SharedVectorEnv(
      Commands commands, Scenario scenario, Supplier<Env> factory, int envs, int threads, Use use) {
    this.commands = commands;
    this.scenario = scenario;
    this.use = use;
    if (envs > 1 && !scenario.config().text("observation.features").isBlank()) {
      LanesInUse.expectLongWork();
    }
    Supplier<Env> made =
        () -> {
          Env env = factory.get();
          if (use == Use.DETAILS) {
            env.keepSteps();
          }
          if (features != null) {
            env.observation().omitFeatures();
          }
          return env;
        };
    vector = new VectorEnv(made, envs, threads);
    next =
        new NextEpisodes(vector, made, vector.threads() > 1 && runsOnlyOurCode(scenario.config()));
    vector.whenIdle(next::prepareOne);
    spec = vector.env(0).spec();
    actions = new int[envs];
    shareFeaturesIfPossible();
    endUntold = new boolean[envs];
    layout = new SharedArrays(envs);
    outputs = new StepArrays(spec, layout, !scenario.source().fixedShape().isEmpty());
    actionAt = layout.add("action", "int64", Long.BYTES, List.of());
    resetAt = layout.add("reset", "int8", 1, List.of());
    seedAt = layout.add("seed", "uint64", Long.BYTES, List.of());
    episodeAt = layout.add("episode", "int64", Long.BYTES, List.of());
    adviceAt = layout.add("advice", "int64", Long.BYTES, List.of());
  }

  /** As many as are worth their hand-over. */
  static int threadsFor(int envs) {
    return Math.max(
        1, Math.min(Runtime.getRuntime().availableProcessors(), envs / ENVS_PER_THREAD));
  }

  /** A user's reward or features may remember earlier episodes, which a spare has not seen. */
  private static boolean runsOnlyOurCode(Settings config) {
    return config.text("reward.custom").isEmpty()
        && List.of("", "agent").contains(config.text("observation.features"));
  }

  private void shareFeaturesIfPossible() {
    InputSet inputs = scenario.inputs();
    if (vector.size() > 1
        && spec.hasPart(FeatureTable.PART)
        && runsOnlyOurCode(scenario.config())
        && inputs.features(spec).isStateless()) {
      features =
          ThreadLocal.withInitial(
              () -> new FeatureRows(FeatureTable.ofActions(spec, List.of(inputs))));
      IntStream.range(0, vector.size()).forEach(i -> vector.env(i).observation().omitFeatures());
    }
  }

  /** A policy in Java reads its environment's own observation, which must then be whole. */
  private void prepareForPolicies() {
    next.stopSwapping();
    features = null;
    IntStream.range(0, vector.size()).forEach(i -> vector.env(i).observation().resumeFeatures());
  }

  /** Call once. */
  public synchronized String describe() {
    return Json.line(
        layout
            .toJson()
            .putPOJO("spec", spec)
            .put("step", command(this::step))
            .put("reset", command(this::reset))
            .put("spare_core", vector.threads() < Runtime.getRuntime().availableProcessors())
            .put("has_machines", vector.env(0).observation().hasMachines())
            .put("machines", vector.env(0).accounts().machines()));
  }

  private int command(Supplier<String> command) {
    int number = commands.add(command);
    ownCommands.add(number);
    return number;
  }

  /** Maps a file that Python has made, before any step, and writes the observations to it. */
  public synchronized void attach(String file) throws IOException {
    memory = SharedArrays.map(Path.of(file), layout.bytes());
    outputs.attach(memory);
    for (int i = 0; i < actions.length; i++) {
      publish(i, 0);
    }
  }

  private synchronized String reset() {
    for (int i = 0; i < actions.length; i++) {
      byte how = memory.get(resetAt + i);
      if (how == NEW_SEED || how == SAME_SEED) {
        Env env = vector.env(i);
        long episode = memory.getLong(episodeAt + i * Long.BYTES);
        if (episode == NEXT_EPISODE) {
          next.advance(i);
        } else {
          env.reset(
              how == NEW_SEED ? memory.getLong(seedAt + i * Long.BYTES) : env.seed(), episode);
        }
        publishFirst(i);
      }
    }
    return "";
  }

  /** Returns the {@link News} as JSON, if there is any. */
  private synchronized String step() {
    for (int i = 0; i < actions.length; i++) {
      // Clamped, so that a wild action is refused and does not wrap round to a valid one.
      long action = memory.getLong(actionAt + i * Long.BYTES);
      actions[i] = (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, action));
    }
    news.outcomes.clear();
    news.tasks.clear();
    vector.step(actions, stepped);
    return news.outcomes.isEmpty() && news.tasks.isEmpty() ? "" : Json.line(news);
  }

  private final class Stepped implements VectorEnv.Listener {
    @Override
    public void stepped(int index, double reward) {
      Env env = vector.env(index);
      publish(index, reward);
      if (env.done()) {
        news.outcomes.put(index, Result.Episode.of(env.result()));
      }
      if (use == Use.DETAILS) {
        env.lastStep()
            .ifPresent(
                step -> news.tasks.put(index, List.of(rows(step.started()), rows(step.ended()))));
      }
    }

    @Override
    public void afterEnd(int index, Env env) {
      if (endUntold[index]) {
        endUntold[index] = false;
        stepped(index, env.returnWithoutSteps());
      } else if (use != Use.EVALUATION) {
        next.advance(index);
        publishFirst(index);
      }
    }
  }

  private static List<List<?>> rows(List<Step.Task> tasks) {
    return tasks.stream()
        .<List<?>>map(
            task ->
                List.of(
                    task.id(),
                    task.job(),
                    task.waitSeconds(),
                    task.size(),
                    task.restarted(),
                    task.user()))
        .toList();
  }

  private void publishFirst(int index) {
    endUntold[index] = vector.env(index).done();
    publish(index, 0);
  }

  private void publish(int index, double reward) {
    Env env = vector.env(index);
    outputs.write(index, env, reward, !endUntold[index]);
    ThreadLocal<FeatureRows> shared = features;
    FeatureRows rows = env.observation().featureRows();
    if (shared != null) {
      rows = shared.get();
      rows.read(env.observation(), index);
    }
    if (rows != null) {
      outputs.writeFeatures(index, rows, env.observation().actionMask());
    }
  }

  /** The outcome of an episode that has ended. */
  public synchronized String result(int index) {
    return Json.line(Result.Episode.of(vector.env(index).result()));
  }

  public synchronized Snapshot snapshot() {
    return vector.env(0).snapshot();
  }

  public synchronized void restore(Snapshot snapshot) {
    vector.env(0).restore(snapshot);
    endUntold[0] = false;
    publish(0, 0);
  }

  /** Makes a policy for each environment. Returns the command that writes what they would do. */
  public synchronized int addExpert(String policy) {
    Function<Spec, Policy> factory = PolicyNames.factory(policy, scenario);
    prepareForPolicies();
    Expert[] experts =
        IntStream.range(0, actions.length)
            .mapToObj(i -> new Expert(vector.env(i), factory.apply(spec)))
            .toArray(Expert[]::new);
    return command(() -> advise(experts));
  }

  /** A policy's score for each action of the first environment, as JSON; null where it has none. */
  public synchronized String scores(String policy) {
    prepareForPolicies();
    Env env = vector.env(0);
    Policy player = PolicyNames.factory(policy, scenario).apply(spec);
    env.prepare(player);
    return Json.line(
        Arrays.stream(env.done() ? new double[spec.actions()] : player.scores(env.observation()))
            .mapToObj(score -> score > -Double.MAX_VALUE ? score : null)
            .toList());
  }

  /** By machine, what each GPU has free in thousandths, as JSON; -1 for one that it lacks. */
  public synchronized String devices(int index) {
    Observation seen = vector.env(index).observation();
    int gpu = spec.resources().indexOf("gpu");
    return Json.line(
        IntStream.range(0, spec.rows())
            .mapToObj(
                machine ->
                    IntStream.range(0, spec.devices())
                        .map(
                            device ->
                                1000L * device < seen.capacity(machine, gpu)
                                    ? seen.deviceFree(machine, device)
                                    : -1)
                        .toArray())
            .toList());
  }

  /** The product's version and the trace's fingerprint. */
  public String origin() {
    return Json.line(
        Json.object()
            .put("clustergym_version", Disk.productVersion())
            .put("trace_fingerprint", scenario.source().fingerprint()));
  }

  private synchronized String advise(Expert[] experts) {
    for (int i = 0; i < experts.length; i++) {
      memory.putLong(adviceAt + i * Long.BYTES, experts[i].act());
    }
    return "";
  }

  /** In text, since Py4J has no unsigned numbers. */
  public synchronized String policySeed() {
    return Long.toUnsignedString(vector.env(0).policySeed());
  }

  public synchronized void close() {
    ownCommands.forEach(commands::remove);
    vector.close();
    features = null;
    if (use == Use.EVALUATION) {
      // The evaluation goes on with its first environment.
      vector.env(0).observation().resumeFeatures();
    }
    ByteBuffer mapped = memory;
    memory = ByteBuffer.allocate(0);
    outputs.attach(memory);
    SharedArrays.unmap(mapped);
  }
}
