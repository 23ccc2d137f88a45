package org.clustergym.env;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.util.Providers;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;

/**
 * The observation's part {@code features}: what the chosen providers work out for each legal
 * action.
 */
@Internal
public final class FeatureColumns {
  public static final String PART = "features";

  private final String name;
  private final ColumnTable grid;
  private final int first;
  private final float[] columns;
  private final Consumer<Observation> writer;

  private FeatureColumns(FeatureProvider provider, Spec spec, ColumnTable grid) {
    name = provider.name();
    if (!provider.supports(spec)) {
      throw new InputException(
          "the features '"
              + name
              + "' do not suit this scenario. Take them out of observation.features");
    }
    this.grid = grid;
    int[] places =
        declared(provider, spec).stream()
            .mapToInt(
                column ->
                    grid.column(column.name(), "", column.meaning(), column.low(), column.high())
                        .place())
            .toArray();
    first = places.length == 0 ? 0 : places[0];
    columns = new float[places.length];
    if (provider instanceof InputSet builtIn) {
      Features inputs = builtIn.features(spec);
      writer = seen -> write(inputs, seen);
    } else {
      FeatureProvider.Feature feature = provider.create(spec);
      writer = seen -> write(feature, seen);
    }
  }

  private static List<Spec.Column> declared(FeatureProvider provider, Spec spec) {
    if (provider instanceof InputSet builtIn) {
      Features inputs = builtIn.features(spec);
      return Stream.concat(inputs.sharedColumns().stream(), inputs.rowColumns().stream()).toList();
    }
    return provider.columns(spec).stream()
        .map(
            column ->
                new Spec.Column(
                    column, -Float.MAX_VALUE, Float.MAX_VALUE, "", provider.meaning(column)))
        .toList();
  }

  /**
   * Adds the part, if a list such as "agent, mine" names any providers. {@code spec} is without it.
   */
  public static List<FeatureColumns> declare(
      String wanted, InputSet builtIn, Spec spec, Columns layout) {
    List<String> names = Stream.of(StringUtils.split(wanted, ", ")).distinct().toList();
    if (names.isEmpty()) {
      return List.of();
    }
    Map<String, FeatureProvider> providers =
        Providers.byName(FeatureProvider.class, List.of(builtIn), FeatureProvider::name);
    ColumnTable grid = layout.table(PART, spec.actions(), ColumnTable.Use.REQUIRED);
    return names.stream()
        .map(
            name ->
                new FeatureColumns(
                    Providers.named("features", name, FeatureProvider.class, providers),
                    spec,
                    grid))
        .toList();
  }

  /**
   * An illegal action's row is zeros, and so is every row once the episode is over.
   *
   * @param staleRows how many of the first rows may hold earlier values
   */
  public static void write(
      List<FeatureColumns> all, Observation seen, int staleRows, boolean done) {
    all.get(0).grid.clear(0, staleRows);
    all.get(0).grid.clear(seen.spec().rows(), seen.spec().actions());
    for (int i = 0; !done && i < all.size(); i++) {
      all.get(i).writer.accept(seen);
    }
  }

  /** The same as for any provider, less a copy and the check. */
  private void write(Features inputs, Observation seen) {
    inputs.read(seen);
    for (int action = 0; action < seen.spec().actions(); action = seen.nextInView(action)) {
      if (seen.actionMask()[action] != 0) {
        inputs.copyRow(seen, action, seen.values(), grid.start(action) + first);
      }
    }
  }

  private void write(FeatureProvider.Feature feature, Observation seen) {
    feature.prepare(seen);
    for (int action = 0; action < seen.spec().actions(); action = seen.nextInView(action)) {
      if (seen.actionMask()[action] != 0) {
        Arrays.fill(columns, 0);
        feature.write(seen, action, columns);
        float zeroIfFinite = 0;
        for (float value : columns) {
          zeroIfFinite += 0 * value;
        }
        if (zeroIfFinite != 0) {
          throw new InputException(
              "the features '"
                  + name
                  + "' gave "
                  + Arrays.toString(columns)
                  + ". Each must be finite");
        }
        System.arraycopy(columns, 0, seen.values(), grid.start(action) + first, columns.length);
      }
    }
  }
}
