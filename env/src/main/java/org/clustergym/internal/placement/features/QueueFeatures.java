package org.clustergym.internal.placement.features;

import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.clustergym.env.Expression;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Scalar;
import org.clustergym.env.Spec;
import org.jspecify.annotations.Nullable;

/** Inputs for packing with a queue: a row for each legal machine. */
public final class QueueFeatures extends Features {
  public static final InputSet SET = set("queue-outlook", true);

  /** Only stored policies and runs take this one, which lacks the inputs about the backlog. */
  public static final InputSet FIRST_SET = set("queue", false);

  // However many the observation shows, so that a longer queue part changes no input.
  private static final int NEXT_TASKS = 8;

  private static final float TINY = 1e-9f;

  private final Spec spec;
  private final List<String> names;
  private final CommonFields fields;
  private final FitProbability next;
  private final Scalar legalShare = new Scalar();

  /** By resource, the factor by which the task on offer lowers a machine's chances. */
  private final Scalar[] offeredExp;

  /** Null in the set "queue", which lacks its inputs. */
  private final @Nullable BacklogFeatures backlog;

  private static InputSet set(String key, boolean withBacklog) {
    return new InputSet(
        key,
        List.of("queue", "cluster"),
        QueueFeatures::addedColumns,
        (spec, extraColumns) -> new QueueFeatures(spec, extraColumns, withBacklog));
  }

  /** The columns of the machines beyond those that every scenario has. */
  static List<String> addedColumns(Spec spec) {
    List<String> columns = spec.part("machines").columnNames();
    return columns.subList(columns.indexOf("up") + 1, columns.size());
  }

  private QueueFeatures(Spec spec, List<String> extraColumns, boolean withBacklog) {
    super(spec);
    this.spec = spec;
    names = spec.resources();
    fields = CommonFields.of(spec);
    next = new FitProbability(NEXT_TASKS, names.size());
    offeredExp = BacklogFeatures.scalars(names.size());
    backlog = withBacklog ? new BacklogFeatures(spec) : null;
    Amounts amounts = new Amounts();
    declareShared(amounts);
    extraColumns.forEach(this::declareExtra);
    if (backlog != null) {
      declareBacklog(amounts, backlog);
    }
    declareRoom(amounts);
    declareShape(amounts);
    if (backlog != null) {
      declareShortage(amounts, backlog);
    }
  }

  /** What several inputs build on. The lists are by resource. */
  private final class Amounts {
    final List<Expression> request = each(r -> observed("task", "request_" + names.get(r)));
    final List<Expression> demand = each(r -> ofWholeQueue("request_" + names.get(r)));
    final List<Expression> capacity = each(r -> ofMachine("capacity", r));
    final List<Expression> free = each(r -> freeOf(capacity.get(r), r));
    final List<Expression> left = each(r -> free.get(r).excessOver(request.get(r)));
    final List<Expression> shareLeft = each(r -> left.get(r).over(capacity.get(r).plus(TINY)));

    final List<Expression> freeExp =
        each(r -> free.get(r).map(x -> ExpCache.exp(FitProbability.SHARPNESS * x)));
    final List<Expression> leftExp = each(r -> freeExp.get(r).times(offeredExp[r]));

    // A machine's hole is its least free resource.
    final Expression hole = fold(free, Expression::min);
    final Expression holeAfter = fold(left, Expression::min);
    final Expression rootAfter = holeAfter.sqrt();
    final Expression holeLeft = rootAfter.times(3).minus(1);
    final Expression holeLost = hole.sqrt().minus(rootAfter).times(10).minus(0.3f);
  }

  private Expression ofMachine(String kind, int resource) {
    return observed("machines", kind + "_" + names.get(resource));
  }

  private Expression ofWholeQueue(String column) {
    return Expression.of(spec.field("queue", column), fields.wholeQueueRow());
  }

  /** Under preemption, what the placement would evict counts as free. */
  private Expression freeOf(Expression capacity, int resource) {
    Expression allocated = ofMachine("allocated", resource);
    return addedColumns(spec).contains("evicted_tasks")
        ? capacity.minus(allocated).plus(ofMachine("evicted", resource)).max(0)
        : capacity.excessOver(allocated);
  }

  private void declareShared(Amounts amounts) {
    for (int r = 0; r < names.size(); r++) {
      String name = names.get(r);
      shared(
          "request_" + name,
          "The root of what the task asks for.",
          amounts.request.get(r).sqrt().times(4).minus(0.7f));
      shared(
          "queued_" + name,
          "The root of what the whole queue asks for, per machine.",
          amounts.demand.get(r).sqrt().times(2).minus(0.5f));
      shared(
          "load_" + name,
          "The share of the cluster that is allocated.",
          observed("cluster", "load_" + name).minus(0.8f).times(3));
    }
    shared("priority", "The task's priority.", observed("task", "priority").times(2).minus(0.5f));
    shared("recent", "Whether it arrived in this episode.", observed("task", "recent").minus(0.5f));
    shared(
        "queue_length",
        "The fourth root of the waiting tasks per machine.",
        ofWholeQueue("count").sqrt().sqrt().minus(1));
    shared(
        "time",
        "The clock, as a share of the horizon.",
        observed("cluster", "time").times(2).minus(0.5f));
    shared("legal_share", "The share of the machines that the task may take.", legalShare);
  }

  /** The input of a column that this scenario lacks is 0. */
  private void declareExtra(String name) {
    Expression value = Expression.of(0);
    if (addedColumns(spec).contains(name)) {
      Spec.Part rows = spec.part("machines");
      // A column that has a sign is a user's attribute, whose scale is not known.
      value =
          rows.columns().get(rows.column(name)).low() < 0
              ? observed("machines", name)
                  .map(x -> Math.copySign(0.2 * StrictMath.log1p(Math.abs(x)), x))
              : observed("machines", name).sqrt().times(2);
    }
    column(
        name,
        "The root of the machine's column of that name, or its logarithm if it has a sign.",
        value);
  }

  private void declareBacklog(Amounts amounts, BacklogFeatures queue) {
    for (int r = 0; r < names.size(); r++) {
      shared(
          "slack_" + names.get(r),
          "How much of the resource would be left if the whole queue ran.",
          queue.slack[r].times(2).minus(0.5f));
    }
    Expression slack = queue.leastSlack.times(2);
    Expression tasks = observed("machines", "running");
    shared(
        "slack_least",
        "How much of the scarcest resource would be left if the whole queue ran.",
        slack);
    shared(
        "backlog_large",
        "The share of the queue's demand that is in large tasks.",
        queue.largeShare.times(2).minus(1));
    column(
        "backlog_chance_lost",
        "The fall in the machine's chance to take the large waiting tasks.",
        queue.large.of(amounts.freeExp).minus(queue.large.of(amounts.leftExp)).times(12));
    column(
        "scarce_stranded",
        "The growth in what tasks like the queue's could not use, weighted by its scarcity.",
        queue.stranded(amounts.left).minus(queue.stranded(amounts.free)).times(80));
    column("hole_left_by_slack", "hole_left times the least slack.", amounts.holeLeft.times(slack));
    column("hole_lost_by_slack", "hole_lost times the least slack.", amounts.holeLost.times(slack));
    column("empty", "Whether the machine runs nothing.", Expression.of(1).above(tasks).times(2));
    column(
        "few_tasks",
        "Falls with the number of tasks that it runs.",
        Expression.of(3).over(tasks.plus(2)).minus(0.5f));
  }

  /**
   * Tight packing is best while everything fits, and spreading once it does not. The two cases lie
   * only a few percent of slack apart, which is too little for a network to learn a switch from.
   */
  private void declareShortage(Amounts amounts, BacklogFeatures queue) {
    Expression shortage = queue.leastSlack.plus(0.01f).times(-30).max(-1).min(1);
    shared(
        "shortage",
        "Switches from low to high where the whole queue no longer fits into the cluster.",
        shortage.times(2));
    column(
        "hole_left_by_shortage", "hole_left times the shortage.", amounts.holeLeft.times(shortage));
    column(
        "hole_lost_by_shortage", "hole_lost times the shortage.", amounts.holeLost.times(shortage));
  }

  private void declareRoom(Amounts amounts) {
    for (int r = 0; r < names.size(); r++) {
      String name = names.get(r);
      Expression left = amounts.left.get(r);
      column(
          "capacity_" + name, "The machine's size.", amounts.capacity.get(r).minus(0.55f).times(3));
      column(
          "share_left_" + name,
          "The share of the machine that would be left.",
          amounts.shareLeft.get(r).times(2).minus(0.5f));
      column(
          "left_" + name,
          "The root of the amount that would be left.",
          left.sqrt().times(3).minus(1));
      column(
          "left_without_recent_" + name,
          "What would be left once this episode's tasks on it ended.",
          left.plus(ofMachine("recent", r)).times(3).minus(0.5f));
    }
  }

  private void declareShape(Amounts amounts) {
    Expression gapBefore = fold(amounts.free, Expression::max).minus(amounts.hole);
    Expression gapAfter = fold(amounts.left, Expression::max).minus(amounts.holeAfter);
    Expression chanceLeft = next.of(amounts.leftExp);
    Expression ofLargest = amounts.hole.over(amounts.hole.most().max(TINY));
    column(
        "imbalance",
        "The gap between the largest and the smallest share left.",
        fold(amounts.shareLeft, Expression::max)
            .minus(fold(amounts.shareLeft, Expression::min))
            .times(4)
            .minus(0.5f));
    column(
        "imbalance_added",
        "The growth in the gap between the largest and the smallest amount free.",
        gapAfter.minus(gapBefore).times(30));
    column(
        "angle_to_request",
        "The sine of the angle between the request and what is free.",
        sine(amounts.free, amounts.request).times(3).minus(1));
    column(
        "angle_to_queue",
        "The sine of the angle between the queue's demand and what would be left.",
        sine(amounts.left, amounts.demand).times(2).minus(0.7f));
    column(
        "queue_chance_lost",
        "The fall in the machine's chance to take the next eight tasks.",
        next.of(amounts.freeExp).minus(chanceLeft).times(4));
    column(
        "queue_chance_left",
        "The machine's chance to take the next eight tasks, after the placement.",
        chanceLeft.minus(0.5f));
    column(
        "hole_left",
        "The root of the machine's hole, its least free resource, after the placement.",
        amounts.holeLeft);
    column(
        "hole_lost",
        "The fall in the root of the machine's least free resource.",
        amounts.holeLost);
    column(
        "hole_of_largest",
        "The square of the machine's least free resource, over the most that a legal machine has.",
        ofLargest.times(ofLargest));
  }

  /** Unlike the cosine, the sine tells small angles apart. */
  private Expression sine(List<Expression> a, List<Expression> b) {
    Expression product = dot(a, b);
    Expression squaredLengths = dot(a, a).times(dot(b, b)).plus(TINY * TINY);
    return Expression.of(1).excessOver(product.times(product).over(squaredLengths)).sqrt();
  }

  private Expression dot(List<Expression> a, List<Expression> b) {
    return fold(each(r -> a.get(r).times(b.get(r))), Expression::plus);
  }

  private List<Expression> each(IntFunction<Expression> ofResource) {
    return IntStream.range(0, names.size()).mapToObj(ofResource).toList();
  }

  private static Expression fold(List<Expression> all, BinaryOperator<Expression> operator) {
    return all.stream().reduce(operator).orElseThrow();
  }

  @Override
  public boolean isStateless() {
    return true;
  }

  @Override
  protected void write(Observation seen) {
    legalShare.set(2f * seen.legalCount() / spec.rows() - 1);
    for (int r = 0; r < offeredExp.length; r++) {
      offeredExp[r].set(next.factorOf(fields.request().of(seen, 0, r)));
    }
    readNextTasks(seen);
    if (backlog != null) {
      backlog.read(seen);
    }
  }

  /** Neighbours in the queue are often one job's equal tasks; those share an entry. */
  private void readNextTasks(Observation seen) {
    next.clear();
    Spec.Field queued = fields.queued();
    int slots = Math.min(NEXT_TASKS, fields.wholeQueueRow());
    for (int slot = 0; slot < slots && fields.queuedCount().of(seen, slot) > 0; slot++) {
      boolean repeat = slot > 0;
      for (int r = 0; repeat && r < offeredExp.length; r++) {
        repeat = queued.of(seen, slot, r) == queued.of(seen, slot - 1, r);
      }
      if (!repeat) {
        next.addKind();
        for (int r = 0; r < offeredExp.length; r++) {
          next.setRequest(r, queued.of(seen, slot, r));
        }
      }
      next.addWeight(1f / NEXT_TASKS);
    }
  }
}
