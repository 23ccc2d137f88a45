package org.clustergym.env;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.clustergym.Internal;
import org.clustergym.internal.util.Names;

/**
 * What a formula can read in environments of one shape: the columns of the choices, those of each
 * part of one row, and the features. Each has a full name, as in {@code task.request_cpu}. A name
 * without its part means the first of them in that order.
 */
@Internal
public final class FormulaNames {
  private final Spec spec;
  private final List<InputSet> sets;

  /** The part and column of each full name that the observation has. */
  private final Map<String, List<String>> observed = new LinkedHashMap<>();

  /** The sets' own features, which are worked out only for a formula that reads one. */
  private final Map<String, String> computed = new LinkedHashMap<>();

  public FormulaNames(Spec spec, List<InputSet> sets) {
    this.spec = spec;
    this.sets = sets;
    Stream.of(
            Stream.of(spec.part(spec.choices())),
            spec.parts().stream().filter(part -> part.shape().size() == 1),
            spec.parts().stream().filter(part -> part.name().equals(FeatureTable.PART)))
        .flatMap(parts -> parts)
        .forEach(
            part ->
                part.columnNames()
                    .forEach(
                        name ->
                            observed.put(part.name() + "." + name, List.of(part.name(), name))));
  }

  private Map<String, String> computed() {
    if (computed.isEmpty()) {
      sets.forEach(
          set ->
              set.columns(spec)
                  .forEach(name -> computed.put(FeatureTable.PART + "." + name, name)));
    }
    return computed;
  }

  /** The full name that a name stands for. */
  String resolve(String name) {
    return Stream.of(
            observed.keySet().stream().filter(full -> full.equals(name)),
            withoutPart(observed, name))
        .flatMap(found -> found)
        .findFirst()
        .or(() -> computed().keySet().stream().filter(full -> full.equals(name)).findFirst())
        .or(() -> withoutPart(computed(), name).findFirst())
        .orElseThrow(() -> Names.unknown("name in the formula", name, shortNames()));
  }

  private static Stream<String> withoutPart(Map<String, ?> known, String name) {
    return known.keySet().stream().filter(full -> bare(full).equals(name));
  }

  private static String bare(String full) {
    return full.substring(full.indexOf('.') + 1);
  }

  private List<String> shortNames() {
    return Stream.concat(observed.keySet().stream(), computed().keySet().stream())
        .distinct()
        .map(this::shortest)
        .toList();
  }

  /** How a formula would best write a full name. */
  public String shortest(String full) {
    String name = resolve(bare(full)).equals(full) ? bare(full) : full;
    return name.matches("[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*)*") ? name : '"' + name + '"';
  }

  /** A row for each legal row of the choices, with a column for each of these full names. */
  FeatureTable table(List<String> names) {
    List<Features> sources = new ArrayList<>();
    List<Features.Input> inputs = new ArrayList<>();
    sources.add(
        new Features(spec) {
          {
            names.stream().filter(observed::containsKey).forEach(this::declare);
          }

          private void declare(String full) {
            List<String> place = observed.getOrDefault(full, List.of());
            spec.requireShown(place.get(0), "the formula's " + full);
            Spec.Part part = spec.part(place.get(0));
            Spec.Field field = spec.field(part.name(), place.get(1));
            String meaning = part.columns().get(part.column(place.get(1))).meaning();
            if (part.shape().size() == 1) {
              shared(full, meaning, Expression.of(field, 0));
            } else {
              column(full, meaning, Expression.ofChoice(field));
            }
          }
        });
    inputs.addAll(sources.get(0).inputs());
    for (InputSet set : observed.keySet().containsAll(names) ? List.<InputSet>of() : sets) {
      set.parts().forEach(part -> spec.requireShown(part, "a formula that reads features"));
      sources.add(set.features(spec));
      for (Features.Input input : sources.get(sources.size() - 1).inputs()) {
        String full = FeatureTable.PART + "." + input.name();
        if (names.contains(full) && !observed.containsKey(full)) {
          inputs.add(new Features.Input(full, input.meaning(), input.value()));
        }
      }
    }
    return new FeatureTable(spec, sources, inputs, true, false, false);
  }

  /** The features of an agent in such environments, by their full names. */
  public FeatureTable features() {
    return table(List.copyOf(computed().keySet()));
  }
}
