package org.clustergym.internal.placement.features;

import java.util.List;
import java.util.stream.Stream;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.Machines;
import org.clustergym.scenario.InputSet;

/**
 * Inputs about the whole queue: whether all of it could fit, which resource is short, and whether a
 * placement takes room that a large task needs. They let one network pack tightly while everything
 * can still fit, and spread once it cannot.
 */
final class BacklogFeatures {
  static final List<String> ROW_NAMES =
      List.of(
          "backlog_chance_lost",
          "scarce_stranded",
          "hole_left_by_slack",
          "hole_lost_by_slack",
          "empty",
          "few_tasks");

  private static final float TINY = 1e-9f;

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

  BacklogFeatures(Spec spec) {
    resources = spec.resources().size();
    machines = spec.machines();
    fields = CommonFields.of(spec);
    running = spec.field("machines", "running");
    large = new FitProbability(Machines.BACKLOG_KINDS, resources);
    mix = new float[resources];
    perMix = new float[resources];
    price = new float[resources];
  }

  static List<String> sharedNames(Spec spec) {
    return Stream.concat(
            InputSet.perResource(spec, "slack").stream(), Stream.of("slack_least", "backlog_large"))
        .toList();
  }

  /** Writes the shared inputs from this place on. Call it before the rows. */
  void readShared(Observation seen, float[] into, int at) {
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
      into[at++] = 2 * slack - 0.5f;
      leastSlack = Math.min(leastSlack, slack);
      price[resource] = (1.01f - slack) * (1.01f - slack);
      prices += price[resource];
    }
    for (int resource = 0; resource < resources; resource++) {
      price[resource] /= prices;
      mix[resource] = 0.5f * (mix[resource] / demand + 1f / resources);
      perMix[resource] = 1 / mix[resource];
    }
    into[at++] = 2 * leastSlack;
    into[at] = 2 * readLarge(seen.choices(), demand * machines) - 1;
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
      float[] into,
      int at) {
    float tasks = running.of(seen, machine);
    into[at++] = 12 * (large.of(before.exps) - large.of(after.exps));
    into[at++] = 80 * (stranded(after.amounts) - stranded(before.amounts));
    into[at++] = 2 * holeLeft * leastSlack;
    into[at++] = 2 * holeLost * leastSlack;
    into[at++] = tasks == 0 ? 2 : 0;
    into[at] = 3 / (2 + tasks) - 0.5f;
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
