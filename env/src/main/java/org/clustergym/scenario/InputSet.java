package org.clustergym.scenario;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.clustergym.env.FeatureProvider;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;

/**
 * A scenario's {@link Features} for our own network. Saved policies depend on their definitions, so
 * a change needs a new set that keeps the old one. Everyone can see them, as the features "agent".
 *
 * @param key what a saved policy calls it
 * @param parts the parts that it reads, of those that can be left out
 * @param extraColumns those of the columns that it reads which not every scenario with this set has
 */
public record InputSet(
    String key,
    List<String> parts,
    Function<Spec, List<String>> extraColumns,
    BiFunction<Spec, List<String>, Features> factory,
    List<InputSet> earlier)
    implements FeatureProvider {

  /**
   * The key of the set that needs only what a live cluster has, and suits any list of resources.
   */
  public static final String LIVE = "live";

  public InputSet(
      String key,
      List<String> parts,
      Function<Spec, List<String>> extraColumns,
      BiFunction<Spec, List<String>, Features> factory) {
    this(key, parts, extraColumns, factory, List.of());
  }

  /** This set, with the one that earlier policies took. It must have all of that one's inputs. */
  public InputSet succeeding(InputSet other) {
    return new InputSet(key, parts, extraColumns, factory, List.of(other));
  }

  /** The first of the sets that led to this one. */
  public InputSet original() {
    return earlier.isEmpty() ? this : earlier.get(0).original();
  }

  @Override
  public String name() {
    return "agent";
  }

  @Override
  public List<String> columns(Spec spec) {
    Features features = features(spec);
    return Stream.concat(features.sharedNames().stream(), features.rowNames().stream()).toList();
  }

  @Override
  public Feature create(Spec spec) {
    Features features = features(spec);
    return new Feature() {
      private int count;

      @Override
      public void prepare(Observation seen) {
        count = features.read(seen);
      }

      @Override
      public void write(Observation seen, int action, float[] columns) {
        features.copyRow(seen, action, count, columns, 0, columns.length);
      }
    };
  }

  public Features features(Spec spec) {
    return factory.apply(spec, extraColumns.apply(spec));
  }

  /** For each resource, one name of each kind, as in "request_cpu". */
  public static List<String> perResource(Spec spec, String... kinds) {
    return spec.resources().stream()
        .flatMap(resource -> Stream.of(kinds).map(kind -> kind + "_" + resource))
        .toList();
  }
}
