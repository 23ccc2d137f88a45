package org.clustergym.learn;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.training.GradientCollector;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.clustergym.Internal;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.djl.Djl;
import org.clustergym.internal.djl.Network;
import org.clustergym.internal.evaluation.Objective;
import org.clustergym.internal.network.Backpropagation;
import org.clustergym.internal.network.NetworkPolicy;
import org.clustergym.internal.network.NetworkShape;
import org.clustergym.internal.util.Workers;
import org.clustergym.network.Decision;
import org.clustergym.network.Loss;
import org.clustergym.network.Scorer;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/** What a learner works with: on each thread, an environment and a copy of the network. */
public final class Actors {
  private static final float MASKED = -1e9f;

  /** How many decisions a thread takes at a time, for a gradient. */
  private static final int SHARD = 256;

  private final Workers workers;

  /** Null where the weights are those of no network. */
  private final @Nullable Network network;

  private final Settings config;
  private final Scenario scenario;
  private final Runnable check;
  private final Actor[][] actors;
  private final Map<Env, Integer> variantOf = new ConcurrentHashMap<>();

  /** For each training scenario. They differ only in their cost at an episode's end. */
  private volatile Objective[] objectives;

  private volatile int iteration;

  private record Actor(Env env, Scorer policy) {}

  /** {@code check} throws once the work is no longer wanted. */
  @Internal
  public Actors(
      List<Scenario> variants, Settings config, Network network, Workers workers, Runnable check) {
    this(variants, config, network, network::newScorer, workers, check);
  }

  /** For a learner that takes no gradient of the scores. */
  @Internal
  public Actors(
      Scenario scenario, Settings config, Function<Spec, Scorer> scorers, Workers workers) {
    this(List.of(scenario), config, null, scorers, workers, () -> {});
  }

  private Actors(
      List<Scenario> variants,
      Settings config,
      @Nullable Network network,
      Function<Spec, Scorer> scorers,
      Workers workers,
      Runnable check) {
    this.check = check;
    this.workers = workers;
    this.network = network;
    this.config = config;
    scenario = variants.get(0);
    objectives = new Objective[variants.size()];
    Arrays.fill(objectives, Objective.ofReturn(scenario.score()));
    actors = new Actor[workers.threads()][];
    // Each thread allocates its own, so that no two share a cache line.
    workers.onEachWorker(
        worker ->
            actors[worker] =
                IntStream.range(0, variants.size())
                    .mapToObj(i -> newActor(i, variants.get(i), scorers))
                    .toArray(Actor[]::new));
  }

  private Actor newActor(int variant, Scenario played, Function<Spec, Scorer> scorers) {
    Env env = played.newEnv("train");
    variantOf.put(env, variant);
    return new Actor(env, scorers.apply(env.spec()));
  }

  /** One job, given the environment and network of whichever thread runs it. */
  public interface Job {
    /** {@code index} counts from 0, and the jobs of one episode have consecutive ones. */
    void run(int index, Env env, Scorer policy);
  }

  /**
   * Runs {@code repeats} jobs for each episode. The episodes take the training scenarios in turn.
   */
  public void forEach(int episodes, int repeats, Job job) {
    int variants = objectives.length;
    // With fewer episodes than scenarios, the next iteration goes on where this one stops.
    int first = episodes < variants ? (int) ((long) iteration * episodes % variants) : 0;
    workers.forEach(
        episodes * repeats,
        (worker, index) -> {
          Actor actor = actors[worker][(first + index / repeats) % variants];
          job.run(index, actor.env, actor.policy);
        });
  }

  /** Runs a job for each episode. It must reset first, and let only its scorer see the episode. */
  @Internal
  public void forEachPlayedByScorer(int episodes, Job job) {
    forEach(
        episodes,
        1,
        (index, env, policy) -> {
          if (policy instanceof NetworkPolicy own) {
            env.observation().readAllBut(own.table().unread());
          }
          job.run(index, env, policy);
          env.observation().readAllBut(List.of());
        });
  }

  /**
   * Takes a step, and returns its reward under the run's goal. It throws once the run has stopped.
   */
  public double step(Env env, int action) {
    check.run();
    double reward = env.step(action);
    return objectives[env.done() ? variantOf.getOrDefault(env, 0) : 0].reward(reward, env);
  }

  /** How far the sum of an episode's rewards falls short of the best there can be. */
  public double cost(double total) {
    return objectives[0].cost(total);
  }

  /**
   * A manager for an update's arrays, which closing it frees. It throws once the run has stopped.
   */
  public NDManager newManager() {
    check.run();
    return Djl.newManager();
  }

  /**
   * For each decision's {@link Scorer#inputs}, a row of scores that is padded with very low ones.
   * It is differentiable in the weights.
   */
  public NDArray scores(NDArray weights, List<float[]> decisions) {
    Network network = requireNonNull(this.network);
    int inputs = network.architecture().inputs();
    int width =
        decisions.stream().mapToInt(decision -> decision.length / inputs).max().orElseThrow();
    long[] rowOfCell = new long[decisions.size() * width];
    float[] mask = new float[rowOfCell.length];
    Arrays.fill(mask, MASKED);
    NDManager manager = weights.getManager();
    NDList scores = new NDList();
    int next = 0;
    // Decisions of one length go through together, so that the network meets no padding.
    for (List<Integer> group :
        IntStream.range(0, decisions.size())
            .boxed()
            .collect(
                Collectors.groupingBy(
                    i -> network.readsOtherRows() ? decisions.get(i).length : 0,
                    TreeMap::new,
                    Collectors.toList()))
            .values()) {
      FloatBuffer packed =
          FloatBuffer.allocate(group.stream().mapToInt(i -> decisions.get(i).length).sum());
      for (int i : group) {
        for (int row = 0; row < decisions.get(i).length / inputs; row++) {
          rowOfCell[i * width + row] = next++;
          mask[i * width + row] = 0;
        }
        packed.put(decisions.get(i));
      }
      int count = network.readsOtherRows() ? group.size() : 1;
      scores.add(
          network.scores(
              weights,
              manager.create(
                  packed.array(), new Shape(count, packed.capacity() / inputs / count, inputs))));
    }
    // Joining a single array would copy it, and so cut it off from its gradient.
    return (scores.size() == 1 ? scores.head() : NDArrays.concat(scores))
        .gather(manager.create(rowOfCell), 0)
        .add(manager.create(mask))
        .reshape(decisions.size(), width);
  }

  /**
   * The gradient of a loss by the weights. It is the same on any number of threads, and for the
   * default network many times faster than a backward pass through {@link #scores}.
   */
  public float[] gradient(float[] weights, List<Decision> decisions, Loss loss) {
    NetworkShape shape = requireNonNull(network).architecture().body();
    if (!shape.equals(NetworkShape.plain(shape.hidden()))) {
      return gradientByDjl(weights, decisions, loss);
    }
    Backpropagation[] shards = new Backpropagation[(decisions.size() + SHARD - 1) / SHARD];
    workers.forEach(
        shards.length,
        (worker, shard) -> {
          check.run();
          shards[shard] = new Backpropagation(weights, shape.hidden());
          for (int i = shard * SHARD; i < Math.min(decisions.size(), (shard + 1) * SHARD); i++) {
            shards[shard].add(decisions.get(i), i, loss);
          }
        });
    float[] gradient = new float[weights.length];
    Arrays.stream(shards).forEach(shard -> shard.addTo(gradient));
    return gradient;
  }

  private float[] gradientByDjl(float[] weights, List<Decision> decisions, Loss loss) {
    try (NDManager manager = newManager();
        GradientCollector collector = manager.getEngine().newGradientCollector()) {
      NDArray variables = manager.create(weights);
      variables.setRequiresGradient(true);
      NDArray scores = scores(variables, decisions.stream().map(Decision::wholeRows).toList());
      float[] all = scores.toFloatArray();
      int width = all.length / decisions.size();
      for (int i = 0; i < decisions.size(); i++) {
        float[] byScore = new float[width];
        loss.derive(i, Arrays.copyOfRange(all, i * width, (i + 1) * width), byScore);
        System.arraycopy(byScore, 0, all, i * width, width);
      }
      collector.backward(scores.mul(manager.create(all, scores.getShape())).sum());
      return variables.getGradient().toFloatArray();
    }
  }

  /** From each row, the entry at its index. */
  public static NDArray pick(NDArray rows, NDArray indices) {
    return rows.gather(indices.reshape(-1, 1), 1).flatten();
  }

  /** The first of the training scenarios. */
  public Scenario scenario() {
    return scenario;
  }

  @Internal
  public Settings config() {
    return config;
  }

  /** Call before each iteration, with an objective for each training scenario. */
  @Internal
  public void aimAt(List<Objective> byVariant, int iterationsDone) {
    objectives = byVariant.toArray(Objective[]::new);
    iteration = iterationsDone;
  }
}
