package org.clustergym.internal.cli;

import java.util.Map;
import org.clustergym.env.Greedy;
import org.clustergym.env.Policy;
import org.clustergym.env.PolicyProvider;
import org.clustergym.env.Spec;

/** Policies that the tests put on the class path. */
public final class TestPolicies {
  private TestPolicies() {}

  public static final class Throwing implements PolicyProvider {
    @Override
    public String name() {
      return "throwing";
    }

    @Override
    public Policy create(Spec spec) {
      return seen -> {
        throw new IllegalStateException("no <b>idea</b>");
      };
    }
  }

  public static final class Stubborn implements PolicyProvider {
    @Override
    public String name() {
      return "stubborn";
    }

    @Override
    public Policy create(Spec spec) {
      return seen -> 0;
    }
  }

  /** The shortest estimate first; by default, the longest. */
  public record ByEstimate(double sign) implements PolicyProvider {
    public ByEstimate() {
      this(-1);
    }

    @Override
    public String name() {
      return "by-estimate";
    }

    @Override
    public boolean supports(Spec spec) {
      return spec.choices().equals("jobs");
    }

    @Override
    public Map<String, Double> settings() {
      return Map.of("estimate_sign", sign);
    }

    @Override
    public PolicyProvider with(Map<String, Double> settings) {
      return new ByEstimate(settings.get("estimate_sign"));
    }

    @Override
    public Policy create(Spec spec) {
      Spec.Field estimate = spec.field("jobs", "estimate_s");
      return new Greedy((seen, row) -> -sign * estimate.of(seen, row));
    }
  }
}
