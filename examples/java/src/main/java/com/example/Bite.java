package com.example;

import org.clustergym.env.Expression;
import org.clustergym.env.FeatureProvider;
import org.clustergym.env.Features;
import org.clustergym.env.Spec;

/** A feature column: how large a bite the task would take of what a machine has free. */
public final class Bite implements FeatureProvider.ByColumn {
  @Override
  public String name() {
    return "bite";
  }

  @Override
  public Features features(Spec spec) {
    return new Features(spec) {
      {
        Expression bite = Expression.of(0);
        for (String resource : spec.resources()) {
          Expression free =
              observed("machines", "capacity_" + resource)
                  .minus(observed("machines", "allocated_" + resource));
          bite = bite.max(observed("task", "request_" + resource).over(free.max(1e-9f)));
        }
        column("bite", "The share that the task would take of its scarcest resource.", bite.min(1));
      }
    };
  }
}
