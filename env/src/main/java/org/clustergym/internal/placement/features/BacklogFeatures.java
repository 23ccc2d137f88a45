package org.clustergym.internal.placement.features;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Expression;
import org.clustergym.env.Observation;
import org.clustergym.env.Scalar;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.Machines;

/**
 * A summary of the whole queue: whether all of it could fit, which resource is short, and which
 * large tasks wait. It lets one network pack tightly while everything can still fit, and spread
 * once it cannot.
 */
final class BacklogFeatures {
  private static final float TINY = 1e-9f;

  /** By resource, what would be left if the whole queue ran, between -1 and 1. */
  final Scalar[] slack;

  final Scalar leastSlack = new Scalar();

  /** The share of the queue's demand that is in large tasks. */
  final Scalar largeShare = new Scalar();

  final FitProbability large;

  private final int resources;
  private final int machines;
  private final CommonFields fields;

  // By resource: its share of the queue's demand, the inverse of that, and how scarce it is.
  private final Scalar[] mix;
  private final Scalar[] perMix;
  private final Scalar[] price;

  BacklogFeatures(Spec spec) {
    resources = spec.resources().size();
    machines = spec.rows();
    fields = CommonFields.of(spec);
    large = new FitProbability(Machines.BACKLOG_KINDS, resources);
    slack = scalars(resources);
    mix = scalars(resources);
    perMix = scalars(resources);
    price = scalars(resources);
  }

  static Scalar[] scalars(int count) {
    return Stream.generate(Scalar::new).limit(count).toArray(Scalar[]::new);
  }

  /** What would be left if tasks like the queue's filled this room, weighted by its scarcity. */
  Expression stranded(List<Expression> free) {
    Expression usable =
        IntStream.range(0, resources)
            .mapToObj(r -> free.get(r).times(perMix[r]))
            .reduce(Expression::min)
            .orElseThrow();
    return IntStream.range(0, resources)
        .mapToObj(r -> free.get(r).minus(usable.times(mix[r])).times(price[r]))
        .reduce(Expression::plus)
        .orElseThrow();
  }

  void read(Observation seen) {
    float demand = TINY;
    float prices = 0;
    float least = 1;
    for (int r = 0; r < resources; r++) {
      float capacity = seen.machines().shownCapacity(r);
      float queued = fields.queued().of(seen, fields.wholeQueueRow(), r);
      float spare = 20 * (1 - fields.load().of(seen, 0, r) - queued * machines / capacity);
      float left = spare / (1 + Math.abs(spare));
      slack[r].set(left);
      mix[r].set(queued);
      price[r].set((1.01f - left) * (1.01f - left));
      least = Math.min(least, left);
      demand += queued;
      prices += price[r].get();
    }
    for (int r = 0; r < resources; r++) {
      price[r].set(price[r].get() / prices);
      mix[r].set(0.5f * (mix[r].get() / demand + 1f / resources));
      perMix[r].set(1 / mix[r].get());
    }
    leastSlack.set(least);
    readLarge(seen.machines().backlog(), demand * machines);
  }

  private void readLarge(float[] backlog, float demand) {
    large.clear();
    float sum = 0;
    for (int at = 0; at < backlog.length; at += 1 + resources) {
      float tasks = backlog[at];
      if (tasks > 0) {
        large.addKind();
        float size = 0;
        for (int r = 0; r < resources; r++) {
          float request = backlog[at + 1 + r];
          large.setRequest(r, request);
          size += request;
        }
        // The root gives the few largest tasks a say beside the many.
        float share = Math.min(1, size * tasks / demand);
        large.addWeight((float) Math.sqrt(share * size));
        sum += share;
      }
    }
    largeShare.set(Math.min(1, sum));
  }
}
