package org.clustergym.internal.bridge;

import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Provenance;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.clustergym.scenario.WaitRelaxation;

/** The command line's episodes and result file, for a policy that may live in Python. */
public final class Evaluation {
  private final Episodes episodes;
  private final IntFunction<Env> cursor;
  private final Commands commands;
  private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();

  Evaluation(Commands commands, Episodes episodes) {
    this.commands = commands;
    this.episodes = episodes;
    cursor = episodes.newCursor();
  }

  public String command(String policy, int count) {
    return episodes.shapedFor(policy).first(count).command(policy);
  }

  public String split() {
    return episodes.split();
  }

  public int count() {
    return episodes.count();
  }

  public String fingerprint() {
    return episodes.scenario().source().fingerprint();
  }

  /**
   * A batch at the start of the episodes from this one on. An environment whose episode has ended
   * rests until it is reset. Close the batch before the next.
   */
  public SharedVectorEnv open(int first, int envs, int mostThreads) {
    Iterator<Env> opened =
        IntStream.range(0, envs)
            .mapToObj(i -> (i == 0 ? cursor : episodes.newCursor()).apply(first + i))
            .iterator();
    int threads = Math.min(mostThreads, SharedVectorEnv.threadsFor(envs));
    return new SharedVectorEnv(
        commands, episodes.scenario(), opened::next, envs, threads, SharedVectorEnv.Use.EVALUATION);
  }

  /** Plays a Java policy over some of the episodes. */
  public String play(String policy, int from, int to, int threads) {
    try (Workers workers = new Workers(threads)) {
      var unused = cancelled.thenRun(workers::cancel);
      Result result = new Evaluator(workers, Progress.NONE).run(episodes.range(from, to), policy);
      return Json.text(
          new Result.Played(
              result.clairvoyant(), result.microsecondsPerDecision(), result.episodes()));
    }
  }

  /** An episode for the exact solver, unless its work times its machines is over a limit. */
  public String problem(int index, int mostChoices) {
    episodes.requireWhole(PolicyNames.OPTIMUM);
    WaitRelaxation.Problem problem =
        cursor
            .apply(index)
            .accounts()
            .exactProblem()
            .orElseThrow(
                () ->
                    new InputException(
                        "the exact solver lacks some of this scenario's rules. It takes tasks on plain machines, with no faults, constraints or power delays, and batch jobs on pooled processors. Use the policy bound"))
            .problem();
    long choices = (long) problem.work().size() * problem.machines().size();
    if (choices > mostChoices) {
      throw new InputException(
          "episode %d has %,d tasks or jobs on %,d machines, and the exact solver takes up to %,d pairs of them. Lower cluster.machines, episode.horizon_s or episode.jobs"
              .formatted(index, problem.work().size(), problem.machines().size(), mostChoices));
    }
    return Json.line(problem);
  }

  /** Stops {@link #play}, from another thread, even if it has yet to begin. */
  public void cancel() {
    cancelled.complete(true);
  }

  /**
   * The result of the first episodes, also written to a file if one is named. {@code policy} is
   * empty for one in Python.
   */
  public String result(String policy, String label, String command, String played, String file) {
    Result.Played parsed =
        Json.MAPPER.convertValue(Json.parse(played, "the episodes"), Result.Played.class);
    Result result =
        Result.of(
            episodes.shapedFor(policy),
            label,
            command,
            policy.isEmpty() ? Provenance.NONE : Provenance.of(policy, episodes),
            parsed);
    if (!file.isEmpty()) {
      Result.FORMAT.write(Path.of(file), result);
    }
    return Json.text(Result.FORMAT.toJson(result));
  }
}
