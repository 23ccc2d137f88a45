package org.clustergym.internal.scenario.dag;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Catalog;
import org.clustergym.internal.core.Film;
import org.clustergym.internal.core.Gantt;
import org.clustergym.internal.core.JobLog;
import org.clustergym.internal.core.Machines;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.core.WaitTally;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.JobRecord;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/**
 * Spark's executors as an environment's dynamics. A decision with no stage on offer takes no step.
 */
final class DagDynamics implements Dynamics, Machines {
  private static final Measure P99_COMPLETION = Measure.seconds("p99_completion_s");
  private static final Measure DECISIONS = new Measure("decisions", "", Measure.Better.NEITHER);

  /** The jobs of the episode that a seed names. */
  interface Arrivals extends StateCopy.Fixed {
    List<Spark.Arrival> of(long seed);
  }

  private final Spark spark;
  private final Arrivals source;
  private List<Spark.Arrival> arrivals = List.of();
  private long seed;
  private final Offers.Extent extent;
  private Offers offers;
  private DagRules rules;

  /** The heuristic whose choice is the only row; empty to show all. */
  private String onlyRule = "";

  private double collectedMs;

  DagDynamics(Spark spark, Settings config, Offers.Extent extent, Arrivals source) {
    this.extent = extent;
    this.spark = spark;
    this.source = source;
    offers = new Offers(spark, new Columns(config, DagSource.FIXED_SHAPE), extent);
    rules = new DagRules(spark, config);
  }

  @Override
  public Columns.Writer declare(Columns layout) {

    rules = new DagRules(spark, layout.settings());
    onlyRule = layout.settings().text(Catalog.ORDER);
    offers = new Offers(spark, layout, onlyRule.isEmpty() ? extent : Offers.Extent.NONE);
    return new DagColumns(layout, spark, offers);
  }

  @Override
  public void draw(long newSeed) {
    seed = newSeed;
    arrivals = source.of(seed);
  }

  @Override
  public void start() {
    if (spark.executors.log != null) {
      spark.executors.log.clear();
    }
    spark.start(arrivals, ~seed);
    collectedMs = 0;
    offer();
  }

  private void offer() {
    for (; !spark.done(); spark.allocateNothing()) {
      offers.clear();
      if (onlyRule.isEmpty() || offers.limited) {
        offers.list();
      }
      DagRules.Pick pick = onlyRule.isEmpty() ? null : pick(onlyRule);
      if (pick != null) {
        offers.only(pick.stage(), pick.count());
      } else if (!onlyRule.isEmpty() && spark.isLastChance()) {
        offers.list();
      } else if (!onlyRule.isEmpty()) {
        continue;
      }
      if (offers.size > 0) {
        return;
      }
    }
    offers.clear();
  }

  private DagRules.@Nullable Pick pick(String rule) {
    DagRules.Pick pick = rules.pick(rule, offers.reachable());
    return pick == null ? null : new DagRules.Pick(offers.withRow(pick.stage()), pick.count());
  }

  @Override
  public int hiddenRows() {
    // A rule with no limit sees every job, even at a last chance that lists only the usual rows.
    return onlyRule.isEmpty() || offers.limited ? offers.hidden : 0;
  }

  @Override
  public void choose(int row, int device) {
    spark.allocate(offers.stages[row], offers.counts[row]);
    offer();
  }

  @Override
  public void defer() {
    if (spark.isLastChance()) {
      choose(0, ANY_DEVICE);
    } else {
      spark.allocateNothing();
      offer();
    }
  }

  @Override
  public long legal(int word) {
    return Machines.firstRows(offers.size, word);
  }

  /** The row of the rule's stage whose count is nearest to the rule's. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public int advice(String rule) {
    if (rule.equals(onlyRule)) {
      return 0;
    }
    DagRules.Pick pick = pick(rule);
    return pick == null
        ? NO_ROW
        : IntStream.range(0, offers.size)
            .filter(row -> offers.stages[row] == pick.stage())
            .boxed()
            .min(Comparator.comparingInt(row -> Math.abs(offers.counts[row] - pick.count())))
            .orElse(0);
  }

  @Override
  public double collectReward() {
    double gained = spark.jobMs - collectedMs;
    collectedMs = spark.jobMs;
    return 0 - gained / 1000 / spark.plannedJobs();
  }

  @Override
  public boolean done() {
    return spark.done();
  }

  @Override
  public long nowMicros() {
    return 1000 * spark.executors.nowMs;
  }

  @Override
  public int machines() {
    return spark.executors.all.length;
  }

  @Override
  public Machines choices() {
    return this;
  }

  @Override
  public Object state() {
    return this;
  }

  @Override
  public Watch watch() {
    JobLog log = new JobLog(this::nowMicros);
    spark.executors.log = log;
    return log;
  }

  /** From a job's arrival to a moment, or to now if that has not come. */
  private double secondsUntil(DagJob job, long momentMs) {
    return (double)
            ((momentMs == DagJob.NOT_YET ? spark.executors.nowMs : momentMs) - job.arrivalMs)
        / 1000;
  }

  /** A job waits until its first task starts, and its size is its work. */
  @Override
  public Outcome outcome() {
    WaitTally waits = new WaitTally(spark.jobs.size());
    WaitTally completions = new WaitTally(spark.jobs.size());
    for (DagJob job : spark.jobs) {
      waits.add(secondsUntil(job, job.startMs), job.plan.totalMs);
      completions.add(secondsUntil(job, job.finishMs), 1);
    }
    Outcome outcome =
        waits.outcome(
            spark.jobMs / 1000 / spark.plannedJobs(),
            spark.plannedJobs(),
            (int) spark.jobs.stream().filter(job -> job.startMs != DagJob.NOT_YET).count());
    outcome.details().put(P99_COMPLETION, completions.outcome(0, 0, 0).p99WaitSeconds());
    outcome.details().put(DECISIONS, (double) spark.decisions);
    outcome.details().put(Unplaceable.COUNT, 0.0);
    return outcome;
  }

  @Override
  public void forEachWork(Consumer<JobRecord> each) {
    for (DagJob job : spark.jobs) {
      double wait = secondsUntil(job, job.startMs);
      each.accept(
          new JobRecord(
              Integer.toString(job.number),
              job.plan.query.title(),
              job.plan.totalMs / 1000 / machines(),
              (double) job.arrivalMs / 1000,
              wait,
              job.finishMs == DagJob.NOT_YET
                  ? Double.NaN
                  : (double) (job.finishMs - job.startMs) / 1000,
              job.startMs != DagJob.NOT_YET,
              Double.NaN));
    }
  }

  @Override
  public Film film(Runnable episode) {
    // For each executor, its stretches of work: the start, the end and the job.
    List<List<long[]>> stretches =
        Stream.<List<long[]>>generate(ArrayList::new).limit(machines()).toList();
    spark.executors.onChange =
        (job, slot) -> {
          List<long[]> own = stretches.get(slot);
          long now = spark.executors.nowMs;
          long[] last = own.isEmpty() ? new long[] {-1, -1, -1} : own.get(own.size() - 1);
          if (job == null) {
            last[1] = now;
          } else if (last[1] != now || last[2] != job.number) {
            own.add(new long[] {now, now, job.number});
          }
        };
    try {
      episode.run();
    } finally {
      spark.executors.onChange = null;
    }
    Gantt chart = new Gantt(machines(), Table.seconds(nowMicros()));
    IntStream.range(0, machines())
        .boxed()
        .flatMap(slot -> stretches.get(slot).stream().map(each -> ArrayUtils.add(each, slot)))
        .sorted(Comparator.comparingLong(each -> each[0]))
        .forEach(
            each -> {
              chart.bar(
                  (double) each[0] / 1000,
                  (double) each[1] / 1000,
                  (int) each[3],
                  1,
                  (int) each[2]);
              chart.busy((double) each[0] / 1000, (double) each[1] / 1000, 1);
            });
    spark.jobs.forEach(
        job ->
            chart.waits(
                (double) job.arrivalMs / 1000,
                (double) job.arrivalMs / 1000 + secondsUntil(job, job.startMs)));
    return chart.film();
  }

  @Override
  public Map<String, Double> statistics() {
    return new TreeMap<>(
        Map.of(
            "jobs",
            (double) arrivals.size(),
            "work_s",
            arrivals.stream().mapToDouble(each -> each.plan().totalMs / 1000).sum()));
  }
}
