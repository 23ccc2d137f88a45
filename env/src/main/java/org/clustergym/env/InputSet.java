package org.clustergym.env;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A scenario's {@link Features} for our own network. A saved policy takes the inputs that it names,
 * so a set may gain inputs, but a changed definition needs a new name. Everyone can see them, as
 * the features "agent".
 *
 * @param key what a saved policy calls it
 * @param parts the parts that it reads, of those that can be left out
 * @param extraColumns those of the columns that it reads which not every scenario with this set has
 */
public record InputSet(
    String key,
    List<String> parts,
    Function<Spec, List<String>> extraColumns,
    BiFunction<Spec, List<String>, Features> factory)
    implements FeatureProvider.ByColumn {

  /**
   * The key of the set that needs only what a live cluster has, and suits any list of resources.
   */
  public static final String LIVE = "live";

  /** For inputs that are the same under all of a scenario's settings. */
  public static InputSet of(String key, List<String> parts, Function<Spec, Features> factory) {
    return new InputSet(key, parts, spec -> List.of(), (spec, none) -> factory.apply(spec));
  }

  /** Those of its {@link #parts} that environments of this shape show. */
  public List<String> partsShownIn(Spec spec) {
    return parts.stream().filter(part -> !spec.hidden().contains(part)).toList();
  }

  @Override
  public String name() {
    return "agent";
  }

  @Override
  public Features features(Spec spec) {
    return factory.apply(spec, extraColumns.apply(spec));
  }
}
