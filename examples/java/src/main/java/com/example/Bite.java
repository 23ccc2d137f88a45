package com.example;

import java.util.List;
import org.clustergym.env.FeatureProvider;
import org.clustergym.env.Spec;

/**
 * A feature column: the share of what a machine has free, of its scarcest resource, that the task
 * would take.
 */
public final class Bite implements FeatureProvider {
  @Override
  public String name() {
    return "bite";
  }

  @Override
  public List<String> columns(Spec spec) {
    return List.of("bite");
  }

  @Override
  public Feature create(Spec spec) {
    return (seen, action, columns) -> {
      int machine = spec.machineOf(action);
      // The action that defers has no machine.
      for (int resource = 0;
          machine < spec.rows() && resource < spec.resources().size();
          resource++) {
        float share =
            (float) seen.request(resource) / (float) Math.max(1, seen.free(machine, resource));
        columns[0] = Math.max(columns[0], share);
      }
    };
  }
}
