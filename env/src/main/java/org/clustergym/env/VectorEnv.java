package org.clustergym.env;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.util.Workers;

/**
 * Several environments, stepped together on a few threads. Results do not depend on the threads.
 *
 * <p>An environment whose episode has ended resets at its next step, which ignores its action and
 * gives a reward of 0: Gymnasium's next-step autoreset.
 */
public final class VectorEnv implements AutoCloseable {
  static final int MAX_ENVS = 16_384;

  /** Keeps the shares' counters out of each other's cache lines. */
  private static final int INTS_APART = 32;

  private final Env[] envs;
  private final Workers workers;
  private final AtomicIntegerArray nextOfShare;
  private final int[] actions;
  private final double[] rewards;
  private final IntConsumer stepShares = this::stepShares;
  private final Listener keepReward = this::keepReward;
  private Listener listener = keepReward;

  /** Hears of each step on the thread that made it. */
  public interface Listener {
    /** Calls for different environments come at the same time and in no set order. */
    void stepped(int index, double reward);

    /** Takes the place of a step, in an environment whose episode has ended. */
    default void afterEnd(int index, Env env) {
      env.reset();
      stepped(index, 0);
    }
  }

  /**
   * Calls the factory {@code count} times, on the caller's thread.
   *
   * @throws InputException unless there are 1 to 16,384 environments, on 1 to 1,024 threads
   */
  public VectorEnv(Supplier<Env> factory, int count, int threads) {
    if (count < 1 || count > MAX_ENVS) {
      throw new InputException(
          "the number of environments must be from 1 to " + MAX_ENVS + ", not " + count);
    }
    envs = Stream.generate(factory).limit(count).toArray(Env[]::new);
    actions = new int[count];
    rewards = new double[count];
    workers = new Workers(Math.min(threads, count));
    nextOfShare = new AtomicIntegerArray(workers.threads() * INTS_APART);
  }

  /** How many environments it has, and so how many actions {@link #step} takes. */
  public int size() {
    return envs.length;
  }

  /** Those that step it, the caller's included. They are never more than the environments. */
  public int threads() {
    return workers.threads();
  }

  /** One of the environments, for its observation, end flags and result. */
  public Env env(int index) {
    return envs[index];
  }

  /** Puts another environment of the same scenario in the place of one. */
  @Internal
  public void replace(int index, Env env) {
    envs[index] = env;
  }

  /** Gives its threads something to do between steps, until that returns false. */
  @Internal
  public void whenIdle(BooleanSupplier chore) {
    workers.whenIdle(chore);
  }

  /** Resets environment i with {@code seed + i}. */
  public void reset(long seed) {
    workers.forEach(envs.length, (worker, index) -> envs[index].reset(seed + index));
  }

  /**
   * Steps each environment, or none if an action is refused. Returns the rewards, in an array that
   * the next step overwrites.
   */
  public double[] step(int[] actions) {
    step(actions, keepReward);
    return rewards;
  }

  /** The same, with each reward given to a listener. */
  public void step(int[] actions, Listener listener) {
    if (actions.length != envs.length) {
      throw new InputException("expected " + envs.length + " actions, not " + actions.length);
    }
    for (int i = 0; i < envs.length; i++) {
      if (envs[i].mayRefuse(actions[i]) && !envs[i].done()) {
        envs[i].check(actions[i]);
      }
    }
    System.arraycopy(actions, 0, this.actions, 0, envs.length);
    this.listener = listener;
    for (int share = 0; share < workers.threads(); share++) {
      nextOfShare.set(share * INTS_APART, firstOf(share));
    }
    workers.share(stepShares);
  }

  private void keepReward(int index, double reward) {
    rewards[index] = reward;
  }

  /**
   * Each worker starts on its own share, whose state then stays in its core's cache. It goes on to
   * what is left of the others', since a reset costs as much as hundreds of steps.
   */
  private void stepShares(int worker) {
    for (int turn = 0; turn < workers.threads(); turn++) {
      int share = (worker + turn) % workers.threads();
      int end = firstOf(share + 1);
      for (int i; (i = nextOfShare.getAndIncrement(share * INTS_APART)) < end; ) {
        if (envs[i].done()) {
          listener.afterEnd(i, envs[i]);
        } else {
          listener.stepped(i, envs[i].step(actions[i]));
        }
      }
    }
  }

  private int firstOf(int share) {
    return envs.length * share / workers.threads();
  }

  @Override
  public void close() {
    workers.close();
  }
}
