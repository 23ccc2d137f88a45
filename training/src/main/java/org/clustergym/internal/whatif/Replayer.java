package org.clustergym.internal.whatif;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.Ledger;

/** Plays a log whole under a question. Threads share it. */
final class Replayer {
  /** A smaller log is shown as it was played, so that it can be checked by hand. */
  private static final int LEAST_JOBS_AVERAGED = 100;

  /** About what a replay under way holds for each job. */
  private static final long BYTES_PER_JOB = 400;

  private static final int STEPS_BETWEEN_REPORTS = 1 << 14;

  final Scenario unchanged;
  final ReplaySource source;
  final LogExtent log;
  private final boolean averaged;

  /** Lets no more replays run side by side than half of the heap holds. */
  private final Semaphore room;

  /** {@code mayAverage} lets the figures be means over the replays. */
  Replayer(Scenario unchanged, boolean mayAverage) {
    this.unchanged = unchanged;
    source = (ReplaySource) unchanged.source();
    log = LogExtent.of(unchanged.config().text("workload.trace"));
    averaged = mayAverage && log.jobs() >= LEAST_JOBS_AVERAGED;
    room =
        new Semaphore(
            (int)
                Math.max(
                    1,
                    Math.min(
                        Integer.MAX_VALUE,
                        Runtime.getRuntime().maxMemory() / 2 / BYTES_PER_JOB / log.jobs())));
  }

  /**
   * What a caller hears of a question's replays.
   *
   * @param jobs is given each job of the first replay
   * @param advanced is given each further share of the replays that is done
   */
  record Listener(Consumer<JobRecord> jobs, DoubleConsumer advanced) {
    static final Listener NONE = new Listener(job -> {}, share -> {});
  }

  Played play(Question question, Map<String, ?> more, int replays) {
    return play(question, more, replays, Listener.NONE);
  }

  /** The first replay has the log's own arrivals, and each other one has them slightly moved. */
  Played play(Question question, Map<String, ?> more, int replays, Listener listener) {
    Map<String, Object> settings = question.settings(unchanged.config(), source);
    settings.putAll(more);
    room.acquireUninterruptibly();
    try {
      Scenario scenario = load(settings);
      Tally tally = new Tally(question, replays, listener);
      int leftOut;
      try {
        leftOut = tally.play(scenario, 0, 1);
        if (replays > 1) {
          settings.put(ReplaySource.JITTER, log.jitterSeconds());
          tally.play(load(settings), 1, replays);
        }
      } catch (TimeSplit.Empty noJobCanRun) {
        leftOut = (int) log.jobs();
        while (tally.waits.size() < replays) {
          tally.waits.add(new double[0]);
        }
      }
      ReplaySource played = (ReplaySource) scenario.source();
      return new Played(
          question,
          tally.waits,
          averaged,
          tally.unstarted,
          tally.measures,
          leftOut,
          scenario.config().asText().getOrDefault(Question.BACKFILL, ""),
          played.alterations(),
          Capacity.of(played));
    } finally {
      room.release();
    }
  }

  /** Throws what playing it would for a bad setting. */
  void requireLoads(Question question) {
    load(question.settings(unchanged.config(), source));
  }

  /** The unchanged scenario is loaded already, and has refused any job that can never run. */
  private Scenario load(Map<String, Object> settings) {
    Map<String, String> other = unchanged.config().with(settings).asText();
    Map<String, String> own = unchanged.config().with(Map.of(Unplaceable.DROP, true)).asText();
    return other.equals(own) ? unchanged : Scenario.load(unchanged.id(), settings);
  }

  /** Gathers the replays of one question. */
  private final class Tally {
    final List<double[]> waits = new ArrayList<>();
    final BitSet unstarted = new BitSet();
    final Map<String, Double> measures = new HashMap<>();

    private final Question question;
    private final int replays;
    private final Listener listener;

    Tally(Question question, int replays, Listener listener) {
      this.question = question;
      this.replays = replays;
      this.listener = listener;
    }

    /** Returns how many jobs can never run. */
    int play(Scenario scenario, int from, int to) {
      // A change of the site's settings may make another policy the site's own.
      String policy =
          question.policy().equals(source.ownPolicy())
              ? ((ReplaySource) scenario.source()).ownPolicy()
              : question.policy();
      IntFunction<Env> episodes =
          Episodes.drawn(scenario, TimeSplit.ALL, 0, to)
              .shapedFor(policy)
              .forPolicy(policy)
              .newCursor();
      Function<Spec, Policy> policies = PolicyNames.factory(policy, scenario);
      double leftOut = 0;
      for (int replay = from; replay < to; replay++) {
        Env env = episodes.apply(replay);
        run(env, policies.apply(env.spec()));
        EpisodeResult result = env.result();
        leftOut = result.details().getOrDefault(Ledger.UNPLACEABLE.name(), 0.0);
        if (averaged || replay == 0) {
          measuresOf(result, scenario.score().name())
              .forEach(
                  (name, value) ->
                      measures.merge(name, value / (averaged ? replays : 1), Double::sum));
        }
        keepWaits(env, replay == 0);
      }
      return (int) leftOut;
    }

    private void run(Env env, Policy policy) {
      env.prepare(policy);
      double told = 0;
      for (long step = 1; !env.done(); step++) {
        env.step(policy.act(env.observation()));
        if (step % STEPS_BETWEEN_REPORTS == 0) {
          double share =
              Math.min(
                  1, Table.seconds(env.nowMicros()) * question.load() / (1 + log.spanSeconds()));
          listener.advanced.accept((share - told) / replays);
          told = share;
        }
      }
      listener.advanced.accept((1 - told) / replays);
    }

    private void keepWaits(Env env, boolean first) {
      double[] byRow = new double[log.rows()];
      Arrays.fill(byRow, Double.NaN);
      env.accounts()
          .forEachWork(
              job -> {
                int row = Objects.requireNonNull(job.logged()).row();
                byRow[row] = job.waitSeconds();
                if (first) {
                  unstarted.set(row, !job.started());
                  listener.jobs.accept(job);
                }
              });
      waits.add(byRow);
    }
  }

  private static Map<String, Double> measuresOf(EpisodeResult result, String scoreName) {
    Map<String, Double> named = result.details();
    named.putIfAbsent(Ledger.MEAN_WAIT.name(), result.score());
    named.put(scoreName, result.score());
    named.put(Played.SCORE, result.score());
    named.put(Outcome.P99_WAIT.name(), result.p99WaitSeconds());
    named.put(Outcome.SIZE_WEIGHTED_WAIT.name(), result.sizeWeightedWaitSeconds());
    return named;
  }
}
