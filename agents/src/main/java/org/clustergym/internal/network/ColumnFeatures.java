package org.clustergym.internal.network;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.env.FeatureProvider;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.util.Providers;
import org.clustergym.scenario.Column;

/**
 * The rows that Python saw in the observation's part {@code features}, one for each legal action.
 * They are worked out here, so the environment need not show that part.
 */
final class ColumnFeatures extends Features {
  /** One provider's share of a row. */
  private static final class Share {
    final FeatureProvider.Feature feature;
    final float[] columns;

    /** Where each of its columns goes in a row; -1 for one that is not used. */
    final int[] places;

    Share(FeatureProvider.Feature feature, int[] places) {
      this.feature = feature;
      this.places = places;
      columns = new float[places.length];
    }
  }

  private final List<Share> shares = new ArrayList<>();
  private final Column[] inputs;
  private final IntPredicate offered;
  private final boolean illegalRowsToo;

  /**
   * @param providers as in the setting {@code observation.features}
   * @param offered the actions that may get a row
   * @param illegalRowsToo whether an illegal action gets a row of zeros, and not none
   */
  ColumnFeatures(
      Spec spec,
      InputSet builtIn,
      String providers,
      List<String> names,
      IntPredicate offered,
      boolean illegalRowsToo) {
    super(spec.actions());
    inputs = names.stream().map(name -> column(name, "")).toArray(Column[]::new);
    this.offered = offered;
    this.illegalRowsToo = illegalRowsToo;
    Map<String, FeatureProvider> known =
        Providers.byName(FeatureProvider.class, List.of(builtIn), FeatureProvider::name);
    List<String> missing = new ArrayList<>(names);
    for (String name : StringUtils.split(providers, ", ")) {
      FeatureProvider provider = Providers.named("features", name, FeatureProvider.class, known);
      if (provider.supports(spec)) {
        List<String> columns = provider.columns(spec);
        missing.removeAll(columns);
        shares.add(
            new Share(provider.create(spec), columns.stream().mapToInt(names::indexOf).toArray()));
      }
    }
    if (!missing.isEmpty()) {
      throw new InputException(
          "this policy needs the feature columns %s, which this scenario lacks. Train a new one"
              .formatted(missing));
    }
  }

  @Override
  protected void write(Observation seen) {
    for (Share share : shares) {
      share.feature.prepare(seen);
    }
    for (int action = 0; action < mostRows(); action = seen.nextInView(action)) {
      if (offered.test(action) && seen.actionMask()[action] != 0) {
        write(seen, action, add(action));
      } else if (offered.test(action) && illegalRowsToo) {
        addZeros(action);
      }
    }
  }

  private void write(Observation seen, int action, int row) {
    for (int i = 0; i < shares.size(); i++) {
      Share share = shares.get(i);
      Arrays.fill(share.columns, 0);
      share.feature.write(seen, action, share.columns);
      for (int column = 0; column < share.places.length; column++) {
        if (share.places[column] >= 0) {
          inputs[share.places[column]].set(row, share.columns[column]);
        }
      }
    }
  }
}
