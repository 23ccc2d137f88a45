package org.clustergym.internal.placement.features;

import java.util.function.BiFunction;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.Machines;
import org.clustergym.scenario.Column;

/**
 * Inputs about the whole queue: whether all of it could fit, which resource is short, and whether a
 * placement takes room that a large task needs. They let one network pack tightly while everything
 * can still fit, and spread once it cannot.
 */
final class BacklogFeatures {

  private static final float TINY = 1e-9f;

  private final Column[] inSlack;
  private final Column inSlackLeast;
  private final Column inBacklogLarge;
  private final Column inBacklogChanceLost;
  private final Column inScarceStranded;
  private final Column inHoleLeftBySlack;
  private final Column inHoleLostBySlack;
  private final Column inEmpty;
  private final Column inFewTasks;

  private final int resources;
  private final int machines;
  private final CommonFields fields;
  private final Spec.Field running;
  private final FitProbability large;
  private final ExpCache requestExp = new ExpCache(256, -FitProbability.SHARPNESS);

  /** By resource: its share of the queue's demand, the inverse of that, and how scarce it is. */
  private final float[] mix;

  private final float[] perMix;
  private final float[] price;
  private float leastSlack;

  /** The functions declare a shared input, and one of each row, from a name and a meaning. */
  BacklogFeatures(
      Spec spec,
      BiFunction<String, String, Column> shared,
      BiFunction<String, String, Column> column) {
    inSlack =
        spec.resources().stream()
            .map(
                name ->
                    shared.apply(
                        "slack_" + name,
                        "How much of the resource would be left if the whole queue ran."))
            .toArray(Column[]::new);
    inSlackLeast = shared.apply("slack_least", "The least of those slacks.");
    inBacklogLarge =
        shared.apply("backlog_large", "The share of the queue's demand that is in large tasks.");
    inBacklogChanceLost =
        column.apply(
            "backlog_chance_lost",
            "The fall in the machine's chance to take the large waiting tasks.");
    inScarceStranded =
        column.apply(
            "scarce_stranded",
            "The growth in what tasks like the queue's could not use, weighted by its scarcity.");
    inHoleLeftBySlack = column.apply("hole_left_by_slack", "hole_left times the least slack.");
    inHoleLostBySlack = column.apply("hole_lost_by_slack", "hole_lost times the least slack.");
    inEmpty = column.apply("empty", "Whether the machine runs nothing.");
    inFewTasks = column.apply("few_tasks", "Falls with the number of tasks that it runs.");

    resources = spec.resources().size();
    machines = spec.rows();
    fields = CommonFields.of(spec);
    running = spec.field("machines", "running");
    large = new FitProbability(Machines.BACKLOG_KINDS, resources);
    mix = new float[resources];
    perMix = new float[resources];
    price = new float[resources];
  }

  /** Writes the shared inputs. Call it before the rows. */
  void readShared(Observation seen) {
    float demand = TINY;
    float prices = 0;
    leastSlack = 1;
    for (int resource = 0; resource < resources; resource++) {
      float capacity = TINY;
      for (int machine = 0; machine < machines; machine++) {
        capacity += fields.capacity().of(seen, machine, resource);
      }
      mix[resource] = fields.queued().of(seen, fields.wholeQueueRow(), resource);
      demand += mix[resource];
      float spare =
          20 * (1 - fields.load().of(seen, 0, resource) - mix[resource] * machines / capacity);
      float slack = spare / (1 + Math.abs(spare));
      inSlack[resource].set(0, 2 * slack - 0.5f);
      leastSlack = Math.min(leastSlack, slack);
      price[resource] = (1.01f - slack) * (1.01f - slack);
      prices += price[resource];
    }
    for (int resource = 0; resource < resources; resource++) {
      price[resource] /= prices;
      mix[resource] = 0.5f * (mix[resource] / demand + 1f / resources);
      perMix[resource] = 1 / mix[resource];
    }
    inSlackLeast.set(0, 2 * leastSlack);
    inBacklogLarge.set(0, 2 * readLarge(seen.machines(), demand * machines) - 1);
  }

  /** Returns the share of the queue's demand that is in large tasks. */
  private float readLarge(Machines choices, float demand) {
    large.clear();
    float sum = 0;
    for (int kind = 0; kind < Machines.BACKLOG_KINDS; kind++) {
      int tasks = choices.backlogTasks(kind);
      if (tasks > 0) {
        large.addKind();
        float size = 0;
        for (int resource = 0; resource < resources; resource++) {
          float request =
              (float) (choices.backlogRequest(kind, resource) / (double) choices.unit(resource));
          large.setRequestExp(resource, requestExp.of(request));
          size += request;
        }
        // The root gives the few largest tasks a say beside the many.
        float share = Math.min(1, size * tasks / demand);
        large.addWeight((float) Math.sqrt(share * size));
        sum += share;
      }
    }
    return Math.min(1, sum);
  }

  /** What a machine has free, before or after a placement. */
  static final class Room {
    final float[] amounts;
    final float[] exps;

    Room(int resources) {
      amounts = new float[resources];
      exps = new float[resources];
    }
  }

  void readMachine(
      Observation seen,
      int machine,
      Room before,
      Room after,
      float holeLeft,
      float holeLost,
      int row) {
    float tasks = running.of(seen, machine);
    inBacklogChanceLost.set(row, 12 * (large.of(before.exps) - large.of(after.exps)));
    inScarceStranded.set(row, 80 * (stranded(after.amounts) - stranded(before.amounts)));
    inHoleLeftBySlack.set(row, 2 * holeLeft * leastSlack);
    inHoleLostBySlack.set(row, 2 * holeLost * leastSlack);
    inEmpty.set(row, tasks == 0 ? 2 : 0);
    inFewTasks.set(row, 3 / (2 + tasks) - 0.5f);
  }

  /** What would be left if tasks like the queue's filled this room, weighted by its scarcity. */
  private float stranded(float[] free) {
    float usable = Float.MAX_VALUE;
    for (int resource = 0; resource < resources; resource++) {
      float fills = free[resource] * perMix[resource];
      usable = fills < usable ? fills : usable;
    }
    float sum = 0;
    for (int resource = 0; resource < resources; resource++) {
      sum += price[resource] * (free[resource] - usable * mix[resource]);
    }
    return sum;
  }
}
