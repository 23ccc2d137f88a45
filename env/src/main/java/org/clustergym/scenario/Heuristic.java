package org.clustergym.scenario;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.clustergym.InputException;
import org.clustergym.env.Policy;
import org.clustergym.env.PolicyProvider;
import org.clustergym.env.Spec;

/**
 * A built-in policy, offered as a user's own would be.
 *
 * @param suits the environments that it can play
 * @param knobs its settings, each with the value that it is to play with
 */
public record Heuristic(
    String name, String description, Predicate<Spec> suits, List<Knob> knobs, Factory factory)
    implements PolicyProvider {
  /** Makes the policy from the knobs' values, in their order. */
  interface Factory {
    Policy create(Spec spec, double[] values);
  }

  /** A setting, the least and the most that it may be, and the values that {@code tune} tries. */
  public record Knob(String key, double value, double least, double most, List<Double> tried) {
    Knob at(double newValue) {
      if (!(newValue >= least && newValue <= most)) {
        throw new InputException(
            "policies.%s must be from %s to %s, not '%s'".formatted(key, least, most, newValue));
      }
      return new Knob(key, newValue, least, most, tried);
    }
  }

  Heuristic(String name, String description, Factory factory, Knob... knobs) {
    this(name, description, spec -> true, List.of(knobs), factory);
  }

  Heuristic only(Predicate<Spec> where) {
    return new Heuristic(name, description, where, knobs, factory);
  }

  @Override
  public boolean supports(Spec spec) {
    return suits.test(spec);
  }

  @Override
  public Map<String, Double> settings() {
    return knobs.stream().collect(Collectors.toMap(Knob::key, Knob::value));
  }

  @Override
  public PolicyProvider with(Map<String, Double> settings) {
    return new Heuristic(
        name,
        description,
        suits,
        knobs.stream().map(knob -> knob.at(settings.getOrDefault(knob.key, knob.value))).toList(),
        factory);
  }

  @Override
  public Policy create(Spec spec) {
    return factory.create(spec, knobs.stream().mapToDouble(Knob::value).toArray());
  }
}
