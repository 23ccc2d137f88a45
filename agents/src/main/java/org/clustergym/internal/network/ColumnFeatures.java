package org.clustergym.internal.network;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.env.FeatureProvider;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.util.Providers;
import org.clustergym.scenario.Features;
import org.clustergym.scenario.InputSet;

/**
 * The rows that Python saw in the observation's part {@code features}, one for each legal action.
 * They are worked out here, so the environment need not show that part.
 */
final class ColumnFeatures implements Features {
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
  private final List<String> names;
  private final IntPredicate offered;
  private final boolean illegalRowsToo;
  private final int[] actions;
  private final float[] rows;
  private final float[] shared = new float[0];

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
    this.names = names;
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
    actions = new int[spec.actions()];
    rows = new float[Math.multiplyExact(actions.length, names.size())];
  }

  @Override
  public int read(Observation seen) {
    for (Share share : shares) {
      share.feature.prepare(seen);
    }
    int count = 0;
    for (int action = 0; action < actions.length; action = seen.nextInView(action)) {
      if (!offered.test(action)) {
        continue;
      }
      int start = count * names.size();
      if (seen.actionMask()[action] != 0) {
        write(seen, action, start);
        actions[count++] = action;
      } else if (illegalRowsToo) {
        Arrays.fill(rows, start, start + names.size(), 0);
        actions[count++] = action;
      }
    }
    return count;
  }

  private void write(Observation seen, int action, int start) {
    for (int i = 0; i < shares.size(); i++) {
      Share share = shares.get(i);
      Arrays.fill(share.columns, 0);
      share.feature.write(seen, action, share.columns);
      for (int column = 0; column < share.places.length; column++) {
        if (share.places[column] >= 0) {
          rows[start + share.places[column]] = share.columns[column];
        }
      }
    }
  }

  @Override
  public List<String> sharedNames() {
    return List.of();
  }

  @Override
  public List<String> rowNames() {
    return names;
  }

  @Override
  public float[] shared() {
    return shared;
  }

  @Override
  public float[] rows() {
    return rows;
  }

  @Override
  public int action(int row) {
    return actions[row];
  }
}
