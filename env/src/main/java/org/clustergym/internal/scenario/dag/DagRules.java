package org.clustergym.internal.scenario.dag;

import static org.clustergym.internal.scenario.dag.DagColumns.seconds;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Heuristic.Knob;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/**
 * The heuristics. Each names a stage and a number of executors, or nothing. They take work as
 * {@link DagColumns} shows it, so a user's copy of a rule picks the same stage.
 */
final class DagRules {
  static final List<Heuristic> HEURISTICS =
      List.of(
          ofStages("fifo", "the oldest job takes all"),
          ofStages("fair", "an even share for each job"),
          ofStages(
              "weighted-fair",
              "shares by a power of each job's work, tuned on validation",
              new Knob(
                  "work_exponent",
                  0,
                  -10,
                  10,
                  IntStream.rangeClosed(-8, 8).mapToObj(step -> step / 4.0).toList())),
          ofStages(
              "sjf-cp",
              "the least work left, by its critical path, up to a cap that is tuned on validation",
              new Knob(
                  "executor_cap",
                  9,
                  1,
                  1e6,
                  List.of(3.0, 5.0, 7.0, 8.0, 9.0, 10.0, 14.0, 19.0, 29.0, 39.0, 1000.0))));

  static final List<String> NAMES = HEURISTICS.stream().map(Heuristic::name).toList();

  /** What a rule would do, for that rule as a policy. */
  interface Advice extends Dynamics.View {
    /** The row that is nearest to its pick; empty if it picks nothing. */
    OptionalInt rowOf(String rule);
  }

  record Pick(DagJob.Stage stage, int count) {}

  private final Spark spark;
  private final int executors;
  private final double exponent;
  private final int cap;

  DagRules(Spark spark, Settings settings) {
    this.spark = spark;
    executors = spark.executors.all.length;
    exponent = settings.number("policies.work_exponent", -10, 10);
    cap = (int) settings.number("policies.executor_cap", 1, 1e6);
  }

  private static Heuristic ofStages(String name, String description, Knob... knobs) {
    return new Heuristic(
        name,
        "for SparkDag-v0: " + description,
        (spec, values) ->
            seen -> seen.view(Advice.class).rowOf(name).orElse(spec.defers() ? spec.rows() : 0),
        knobs);
  }

  /** Chooses among these jobs; null for nothing. */
  @Nullable Pick pick(String rule, List<DagJob> jobs) {
    return switch (rule) {
      case "fifo" -> ownOrOldest(jobs, job -> executors - job.granted);
      case "fair" -> {
        int share = evenShare(jobs);
        yield ownOrOldest(jobs, job -> share - job.tally());
      }
      case "weighted-fair" -> {
        double sum = jobs.stream().filter(job -> job.uncovered > 0).mapToDouble(this::weight).sum();
        // The margin keeps rounding from lifting a whole share to the next number.
        yield ownOrOldest(
            jobs, job -> (int) Math.ceil(executors * weight(job) / sum - 1e-9) - job.tally());
      }
      case "sjf-cp" -> shortestJob(jobs);
      default -> throw Names.unknown("rule", rule, NAMES);
    };
  }

  /** The job of the group in hand, if it is among these oldest ones. */
  private @Nullable DagJob ownAmong(List<DagJob> jobs) {
    DagJob own = spark.groupJob;
    return own != null && !jobs.isEmpty() && own.number <= jobs.get(jobs.size() - 1).number
        ? own
        : null;
  }

  private double weight(DagJob job) {
    return StrictMath.pow(Math.max(1e-3, seconds(job.plan.totalMs)), exponent);
  }

  private int evenShare(List<DagJob> jobs) {
    int uncovered = 0;
    for (int i = 0; i < jobs.size(); i++) {
      uncovered += jobs.get(i).uncovered > 0 ? 1 : 0;
    }
    return -Math.floorDiv(-executors, Math.max(1, uncovered));
  }

  /**
   * The group's own job takes all of it. Otherwise the oldest job that has room takes that much.
   */
  private @Nullable Pick ownOrOldest(List<DagJob> jobs, ToIntFunction<DagJob> room) {
    DagJob ownJob = ownAmong(jobs);
    DagJob.Stage own = ownJob == null ? null : firstOf(ownJob);
    if (own != null) {
      return new Pick(own, spark.unallocated);
    }
    for (int i = 0; i < jobs.size(); i++) {
      DagJob job = jobs.get(i);
      DagJob.Stage stage = job.uncovered > 0 && room.applyAsInt(job) > 0 ? firstOf(job) : null;
      if (stage != null) {
        return new Pick(stage, room.applyAsInt(job));
      }
    }
    return null;
  }

  private DagJob.@Nullable Stage firstOf(DagJob job) {
    DagJob.Stage runnable = job.firstRunnable(spark.round);
    return runnable != null ? runnable : job.firstOffered(spark.round);
  }

  /**
   * The group stays with its job up to the cap. The cap gives way when there are too few jobs to
   * use all.
   */
  private @Nullable Pick shortestJob(List<DagJob> jobs) {
    int most = Math.max(cap, evenShare(jobs));
    DagJob own = ownAmong(jobs);
    Pick best = own == null ? null : onCriticalPath(own, most);
    double least = best == null ? Double.POSITIVE_INFINITY : -1;
    for (DagJob job : jobs) {
      Pick pick =
          job.uncovered > 0 && seconds(job.workLeftMs()) < least ? onCriticalPath(job, most) : null;
      if (pick != null) {
        best = pick;
        least = seconds(job.workLeftMs());
      }
    }
    return best;
  }

  /**
   * Of the offered stages, those that can run come first, and then the one with the heaviest path.
   */
  private @Nullable Pick onCriticalPath(DagJob job, int most) {
    int room = most - spark.keptBy(job);
    return room <= 0
        ? null
        : Arrays.stream(job.stages)
            .filter(stage -> stage.isOffered(spark.round))
            .max(
                Comparator.comparing((DagJob.Stage stage) -> stage.parentsLeft == 0)
                    .thenComparingDouble(stage -> seconds(job.plan.pathMs[stage.number])))
            .map(stage -> new Pick(stage, room))
            .orElse(null);
  }
}
