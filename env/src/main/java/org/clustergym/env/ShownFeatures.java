package org.clustergym.env;

import java.util.List;
import org.clustergym.InputException;

/** Columns that the observation's part {@code features} already shows. */
final class ShownFeatures extends Features {
  private final Spec.Field[] fields;
  private final RowValues[] columns;

  ShownFeatures(Spec spec, List<String> names) {
    super(spec);
    String part = FeatureTable.PART;
    if (!spec.hasPart(part) || !spec.part(part).columnNames().containsAll(names)) {
      throw new InputException(
          "this policy needs the feature columns %s. Name their providers in observation.features"
              .formatted(names));
    }
    fields = names.stream().map(name -> spec.field(part, name)).toArray(Spec.Field[]::new);
    columns = names.stream().map(name -> column(name, "")).toArray(RowValues[]::new);
  }

  @Override
  protected void write(Observation seen) {
    copy(seen, 0, rows());
  }

  @Override
  void writeDeferral(Observation seen, int row) {
    copy(seen, row, row + 1);
  }

  private void copy(Observation seen, int from, int to) {
    for (int column = 0; column < columns.length; column++) {
      for (int row = from; row < to; row++) {
        columns[column].set(row, fields[column].of(seen, action(row)));
      }
    }
  }
}
