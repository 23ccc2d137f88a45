package org.clustergym.env;

import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;

/** The observation's part {@code features}: a row for each action, of zeros if it is illegal. */
final class FeatureColumns {
  private final FeatureTable table;
  private final ColumnTable part;
  private final Expression[] columns;

  /** The columns that differ from row to row. The last is repeated up to a multiple of four. */
  private final int[] unshared;

  // The actions whose rows were last written, and are not zeros.
  private int[] actions = {};
  private int written;

  /** Adds the part. {@code spec} is without it. */
  FeatureColumns(List<FeatureProvider> providers, Spec spec, Columns layout) {
    table = FeatureTable.ofActions(spec, providers);
    part = layout.table(FeatureTable.PART, spec.actions(), ColumnTable.Use.REQUIRED);
    for (Features.Input input : table.inputs()) {
      part.column(input.name(), "", input.meaning(), -Float.MAX_VALUE, Float.MAX_VALUE);
    }
    columns = table.inputs().stream().map(Features.Input::value).toArray(Expression[]::new);
    int[] own = IntStream.range(0, columns.length).filter(i -> !columns[i].shared).toArray();
    unshared =
        IntStream.range(0, (own.length + 3) & -4)
            .map(i -> own[Math.min(i, own.length - 1)])
            .toArray();
  }

  /** Once the episode is over, every row is zeros. */
  void write(Observation seen, boolean done) {
    int rows = done ? 0 : table.read(seen);
    byte[] mask = seen.actionMask();
    for (int row = 0; row < written; row++) {
      if (done || mask[actions[row]] == 0) {
        part.clear(actions[row], actions[row] + 1);
      }
    }
    written = rows;
    if (rows > actions.length) {
      actions = new int[2 * rows];
    }
    for (int row = 0; row < rows; row++) {
      actions[row] = table.action(row);
    }
    if (rows > 0) {
      fill(seen.values());
    }
  }

  /** The first row is copied to the others for its shared columns, and the rest are put over it. */
  private void fill(float[] into) {
    int first = part.start(actions[0]);
    table.copyRow(0, into, first);
    for (int row = 1; row < written; row++) {
      System.arraycopy(into, first, into, part.start(actions[row]), columns.length);
    }
    for (int i = 0; i < unshared.length; i += 4) {
      fill(into, unshared[i], unshared[i + 1], unshared[i + 2], unshared[i + 3]);
    }
  }

  /** Four columns in one pass take half the time of four passes. */
  private void fill(float[] into, int a, int b, int c, int d) {
    float[] ofA = columns[a].values;
    float[] ofB = columns[b].values;
    float[] ofC = columns[c].values;
    float[] ofD = columns[d].values;
    for (int row = 1; row < written; row++) {
      int start = part.start(actions[row]);
      into[start + a] = ofA[row];
      into[start + b] = ofB[row];
      into[start + c] = ofC[row];
      into[start + d] = ofD[row];
    }
  }
}
