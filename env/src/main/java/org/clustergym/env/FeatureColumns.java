package org.clustergym.env;

import java.util.List;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;

/** The observation's part {@code features}: a row for each action, of zeros if it is illegal. */
final class FeatureColumns {
  private final FeatureTable table;
  private final ColumnTable part;

  /** Adds the part. {@code spec} is without it. */
  FeatureColumns(List<FeatureProvider> providers, Spec spec, Columns layout) {
    table = FeatureTable.ofActions(spec, providers);
    part = layout.table(FeatureTable.PART, spec.actions(), ColumnTable.Use.REQUIRED);
    for (Features.Input input : table.inputs()) {
      part.column(input.name(), "", input.meaning(), -Float.MAX_VALUE, Float.MAX_VALUE);
    }
  }

  /**
   * Once the episode is over, every row is zeros.
   *
   * @param staleRows how many of the first rows may hold earlier values
   */
  void write(Observation seen, int staleRows, boolean done) {
    part.clear(0, staleRows);
    part.clear(seen.spec().rows(), seen.spec().actions());
    for (int row = 0, rows = done ? 0 : table.read(seen); row < rows; row++) {
      table.copyRow(row, seen.values(), part.start(table.action(row)));
    }
  }
}
