package org.clustergym.internal.scenario.dag;

import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.clustergym.env.Measure;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/**
 * Spark's executors as an environment's dynamics. A decision with no stage on offer takes no step.
 */
final class DagDynamics implements Dynamics.Deferring, DagRules.Advice {
  private static final Measure DECISIONS = new Measure("decisions", "", Measure.Better.NEITHER);

  /** The jobs of the episode that a seed names. */
  interface Arrivals extends StateCopy.Fixed {
    List<Spark.Arrival> of(long seed);
  }

  private final Spark spark;
  private final Arrivals source;
  private final Offers offers;
  private final DagRules rules;
  private final DagColumns shown;

  /** The heuristic whose choice is the only row; empty to show all. */
  private final String onlyRule;

  DagDynamics(Spark spark, Offers.Extent extent, Arrivals source, Columns columns, Ledger ledger) {
    this.spark = spark;
    this.source = source;
    onlyRule = columns.settings().text(DagSource.ORDER);
    offers = new Offers(spark, columns, onlyRule.isEmpty() ? extent : Offers.Extent.NONE);
    rules = new DagRules(spark, columns.settings());
    shown = new DagColumns(columns, spark, offers);
    // A job waits until its first task starts. Its size is its work, in seconds of the cluster.
    ledger.cluster(spark.executors.all.length, 1000.0 * spark.executors.all.length);
    ledger.measure(DECISIONS, () -> (double) spark.decisions);
    ledger.statistic(
        "work_s", () -> Stream.of(spark.jobs).mapToDouble(job -> job.plan.totalMs / 1000).sum());
    ledger.bound(() -> DagBound.of(spark.jobs, spark.executors.all.length));
    ledger.labels((job, plain) -> plain.in(spark.jobs[job].plan.query.title()));
  }

  @Override
  public void reset(long seed) {
    spark.start(source.of(seed), ~seed);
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
  public void observe() {
    // A rule with no limit sees every job, even at a last chance that lists only the usual rows.
    shown.write(onlyRule.isEmpty() || offers.limited ? offers.hidden : 0);
  }

  @Override
  public void act(int row) {
    spark.allocate(offers.stage(row), offers.counts[row]);
    offer();
  }

  @Override
  public void defer() {
    if (spark.isLastChance()) {
      act(0);
    } else {
      spark.allocateNothing();
      offer();
    }
  }

  /** The row of the rule's stage whose count is nearest to the rule's. */
  @Override
  public OptionalInt rowOf(String rule) {
    if (rule.equals(onlyRule)) {
      return OptionalInt.of(0);
    }
    DagRules.Pick pick = pick(rule);
    return pick == null
        ? OptionalInt.empty()
        : OptionalInt.of(Math.max(0, offers.nearest(pick.stage(), pick.count())));
  }

  @Override
  public boolean done() {
    return spark.done();
  }
}
