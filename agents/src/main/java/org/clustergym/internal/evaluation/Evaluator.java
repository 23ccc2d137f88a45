package org.clustergym.internal.evaluation;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.agents.Policies;
import org.clustergym.env.Clairvoyant;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Policy;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.lanes.LanesInUse;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Plays policies over lists of episodes. An illegal action is an error. Results do not depend on
 * the number of threads.
 */
public record Evaluator(Workers workers, Progress progress) {
  /** Reading the clock costs as much as a simple decision, so only one in this many is timed. */
  private static final int TIMED_EVERY = 8;

  /** Takes any name that {@link Policies} does, and the reference lines. */
  public Result run(Episodes asked, String policy) {
    Episodes episodes = asked.shapedFor(policy);
    if (policy.equals(PolicyNames.OPTIMUM)) {
      throw new InputException(
          "the exact solver runs from Python. Call clustergym.optimum, and give its result file to a leaderboard with --merge");
    } else if (policy.equals(PolicyNames.BOUND)) {
      episodes.requireWhole(policy);
    }
    return PolicyNames.isReference(policy)
        ? run(episodes, policy, spec -> seen -> 0, env -> reference(env, policy), Provenance.NONE)
        : run(
            episodes.forPolicy(policy),
            policy,
            PolicyNames.factory(policy, episodes.scenario()),
            null,
            Provenance.of(policy, episodes));
  }

  /** What the log's own scheduler did, if the log gives start times in each of the episodes. */
  public Optional<Result> recorded(Episodes episodes) {
    IntFunction<Env> cursor = episodes.newCursor();
    return IntStream.range(0, episodes.count())
            .allMatch(
                index -> cursor.apply(index).accounts().reference(PolicyNames.RECORDED).isPresent())
        ? Optional.of(run(episodes, PolicyNames.RECORDED))
        : Optional.empty();
  }

  private static EpisodeResult reference(Env env, String line) {
    if (line.equals(PolicyNames.BOUND)) {
      double bound = env.accounts().bound();
      if (!Double.isFinite(bound)) {
        throw new InputException("the scenario's bound is " + bound + ". It must be finite");
      }
      return new EpisodeResult(new Outcome(bound, 0, 0, 0, 0, 0, Map.of()), 0, 0);
    }
    Outcome outcome =
        env.accounts()
            .reference(line)
            .orElseThrow(
                () ->
                    new InputException(
                        "this scenario has no reference line "
                            + line
                            + ". The Borg slices and Custom-v0 have pooled and energy-bound; the cell, and logs that give start times, have recorded"));
    // The pooled line takes a step for each task that it starts, and the trace's record takes none.
    return new EpisodeResult(outcome, line.equals(PolicyNames.POOLED) ? outcome.placed() : 0, 0);
  }

  public Result run(Episodes episodes, String label, Function<Spec, Policy> factory) {
    return run(episodes, label, factory, null, Provenance.NONE);
  }

  private Result run(
      Episodes episodes,
      String label,
      Function<Spec, Policy> factory,
      @Nullable Function<Env, EpisodeResult> instead,
      Provenance provenance) {
    AtomicBoolean clairvoyant = new AtomicBoolean();
    EpisodeResult[] results = new EpisodeResult[episodes.count()];
    AtomicInteger next = new AtomicInteger();
    AtomicInteger done = new AtomicInteger();
    Stopwatch watch = new Stopwatch();
    long rowsBefore = LanesInUse.rows();
    workers.onEachWorker(
        worker -> {
          IntFunction<Env> cursor = episodes.newCursor();
          Map<Spec, Policy> byShape = new HashMap<>();
          int index;
          while (!workers.failed() && (index = next.getAndIncrement()) < results.length) {
            Env env = cursor.apply(index);
            Policy policy = byShape.computeIfAbsent(env.spec(), factory);
            clairvoyant.set(policy instanceof Clairvoyant);
            results[index] =
                instead == null ? watch.play(env, policy, workers) : instead.apply(env);
            int played = done.incrementAndGet();
            LanesInUse.expect(
                (double) (LanesInUse.rows() - rowsBefore) / played * (results.length - played));
            progress.update(label, played, results.length);
          }
        });
    return Result.of(
        episodes,
        label,
        episodes.command(label),
        provenance,
        new Result.Played(
            clairvoyant.get(),
            watch.microsPerDecision(),
            Arrays.stream(results).map(Result.Episode::of).toList()));
  }

  private static final class Stopwatch {
    private final LongAdder totalNanos = new LongAdder();
    private final LongAdder timed = new LongAdder();

    EpisodeResult play(Env env, Policy policy, Workers workers) {
      env.prepare(policy);
      long nanos = 0;
      long steps = 0;
      for (; !env.done(); steps++) {
        if (workers.failed()) {
          throw new CancellationException();
        }
        long began = steps % TIMED_EVERY == 0 ? System.nanoTime() : 0;
        int action = policy.act(env.observation());
        nanos += steps % TIMED_EVERY == 0 ? System.nanoTime() - began : 0;
        env.step(action);
      }
      totalNanos.add(nanos);
      timed.add((steps + TIMED_EVERY - 1) / TIMED_EVERY);
      return env.result();
    }

    double microsPerDecision() {
      return (double) totalNanos.sum() / 1e3 / (double) Math.max(1, timed.sum());
    }
  }
}
