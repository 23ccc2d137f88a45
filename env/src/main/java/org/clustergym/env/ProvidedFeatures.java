package org.clustergym.env;

import java.util.Arrays;
import org.clustergym.InputException;

/** The columns of a {@link FeatureProvider.Feature}, which works out one action at a time. */
final class ProvidedFeatures extends Features {
  private final String name;
  private final FeatureProvider.Feature feature;
  private final RowValues[] columns;
  private final float[] written;

  ProvidedFeatures(Spec spec, FeatureProvider provider) {
    super(spec);
    name = provider.name();
    feature = provider.create(spec);
    columns =
        provider.columns(spec).stream()
            .map(each -> column(each, provider.meaning(each)))
            .toArray(RowValues[]::new);
    written = new float[columns.length];
  }

  @Override
  protected void write(Observation seen) {
    feature.prepare(seen);
    for (int row = 0; row < rows(); row++) {
      write(seen, action(row), row);
    }
  }

  @Override
  void writeDeferral(Observation seen, int row) {
    write(seen, seen.spec().rows(), row);
  }

  private void write(Observation seen, int action, int row) {
    Arrays.fill(written, 0);
    feature.write(seen, action, written);
    for (int column = 0; column < columns.length; column++) {
      if (!Float.isFinite(written[column])) {
        throw new InputException(
            "the features '%s' gave %s. Each must be finite"
                .formatted(name, Arrays.toString(written)));
      }
      columns[column].set(row, written[column]);
    }
  }
}
