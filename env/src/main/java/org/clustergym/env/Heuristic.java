package org.clustergym.env;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.Settings;

/**
 * A baseline that comes with a scenario. Leaderboards play it, and {@code tune} searches its knobs.
 *
 * @param suits the environments that it can play
 * @param knobs its settings, each with the value that it is to play with
 */
public record Heuristic(
    String name, String description, Predicate<Spec> suits, List<Knob> knobs, Factory factory)
    implements PolicyProvider {
  /** Makes the policy from the knobs' values, in their order. */
  public interface Factory {
    /** A new instance for environments of this shape. */
    Policy create(Spec spec, double[] values);
  }

  /** A setting, the least and the most that it may be, and the values that {@code tune} tries. */
  public record Knob(String key, double value, double least, double most, List<Double> tried) {
    /** A weight of either sign that is 0 by default, tried from -2 to 2. */
    public static Knob weight(String key) {
      return new Knob(
          key,
          0,
          -1000,
          1000,
          Stream.of(
                  0.0, 0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7,
                  1.0, 2.0)
              .flatMap(size -> Stream.of(size, 0 - size))
              .distinct()
              .toList());
    }

    /** An amount that is 1 by default, tried from 0 to 1,000. */
    public static Knob scale(String key) {
      return new Knob(
          key,
          1,
          0,
          1e9,
          List.of(
              0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 12.0, 20.0, 40.0, 80.0, 120.0, 200.0, 400.0,
              1000.0));
    }

    Knob at(double newValue) {
      if (!(newValue >= least && newValue <= most)) {
        throw new InputException(
            "policies.%s must be from %s to %s, not '%s'".formatted(key, least, most, newValue));
      }
      return new Knob(key, newValue, least, most, tried);
    }
  }

  /** One that suits all of its scenario's settings. Each knob is a setting under "policies". */
  public Heuristic(String name, String description, Factory factory, Knob... knobs) {
    this(name, description, spec -> true, List.of(knobs), factory);
  }

  /** A {@link Formula} over the observation's columns. It reads each knob by its key. */
  public static Heuristic formula(String name, String description, String text, Knob... knobs) {
    return new Heuristic(
        name,
        description,
        (spec, values) -> {
          Map<String, Double> constants = new LinkedHashMap<>();
          Stream.of(knobs).forEach(knob -> constants.put(knob.key, values[constants.size()]));
          return new FormulaPolicy(
              Formula.parse(text).with(constants), new FormulaNames(spec, List.of()));
        },
        knobs);
  }

  /** The first list and then the second, one of which takes the place of any of its own name. */
  public static List<Heuristic> merged(List<Heuristic> first, List<Heuristic> second) {
    Map<String, Heuristic> named = new LinkedHashMap<>();
    Stream.concat(first.stream(), second.stream()).forEach(each -> named.put(each.name, each));
    return List.copyOf(named.values());
  }

  static Heuristic named(List<Heuristic> heuristics, String name) {
    return heuristics.stream()
        .filter(each -> each.name.equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                Names.unknown(
                    "heuristic", name, heuristics.stream().map(Heuristic::name).toList()));
  }

  /** Makes a policy that is built on another, from the values of its own knobs. */
  interface Wrapper {
    Policy create(Function<Spec, Policy> inner, Spec spec, double[] values);
  }

  /** A policy that is built on this one. It has these knobs too. */
  Heuristic wrapped(String newName, String newDescription, List<Knob> more, Wrapper wrapper) {
    return new Heuristic(
        newName,
        newDescription,
        suits,
        Stream.concat(knobs.stream(), more.stream()).toList(),
        (spec, values) ->
            wrapper.create(
                shape -> factory.create(shape, Arrays.copyOf(values, knobs.size())),
                spec,
                Arrays.copyOfRange(values, knobs.size(), values.length)));
  }

  /** With the values that these settings give its knobs. */
  PolicyProvider in(Settings settings) {
    return with(
        knobs.stream()
            .collect(
                Collectors.toMap(
                    Knob::key,
                    knob -> settings.number("policies." + knob.key, knob.least, knob.most))));
  }

  /** Whether it looks at the future, and so is no baseline. */
  public boolean isClairvoyant(Spec spec) {
    try {
      return create(spec) instanceof Clairvoyant;
    } catch (InputException refusedUnderTheseSettings) {
      return false;
    }
  }

  /** The same, for only the environments of these shapes. */
  public Heuristic only(Predicate<Spec> where) {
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
