package org.clustergym.internal.network;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.ColumnTable;

/**
 * An observation as a model over whole observations takes it, and as Python's {@code evaluate}
 * shows it. Each table has the rows of its fixed shape, or as many more as it holds. Each array has
 * a batch dimension of 1.
 */
public final class ModelInputs {
  public static final String MASK = "action_mask";

  /** In each table of waiting work, the first column that stored models may lack. */
  private static final List<String> ADDED = List.of("job", "runnable_order");

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Floats(float[] values, long[] shape) {}

  private final Observation seen;
  private final Spec spec;
  private final int choices;

  public ModelInputs(Observation seen) {
    this.seen = seen;
    spec = seen.spec();
    choices = seen.choiceRows().rowsInView();
  }

  /** The names of the inputs that may have any number of rows. */
  public List<String> growing() {
    List<String> names = new ArrayList<>();
    IntStream.range(0, spec.parts().size())
        .mapToObj(seen::grid)
        .filter(ColumnTable::grows)
        .forEach(grid -> names.add(grid.name()));
    if (seen.choiceRows().grows()) {
      Collections.addAll(names, MASK, FeatureTable.PART);
    }
    return names;
  }

  /** How many actions the model scores. */
  public int actions() {
    return choices + spec.actions() - spec.rows();
  }

  /** Where the model's output has a legal action. */
  public int positionOf(int action) {
    return action < choices ? action : action - spec.rows() + choices;
  }

  private int actionAt(int position) {
    return position < choices ? position : position - choices + spec.rows();
  }

  public byte[] mask() {
    byte[] mask = new byte[actions()];
    IntStream.range(0, mask.length).forEach(at -> mask[at] = seen.actionMask()[actionAt(at)]);
    return mask;
  }

  /**
   * The columns of a part that a model of this width gets: all, or those that the part had when a
   * stored model was that wide.
   */
  public static int[] columnsFor(Spec.Part part, long declared) {
    List<String> names = part.columnNames();
    int[] all = IntStream.range(0, names.size()).toArray();
    if (declared <= 0 || declared >= names.size()) {
      return all;
    } else if (ADDED.contains(names.get((int) declared))) {
      return Arrays.copyOf(all, (int) declared);
    }
    int[] earlier =
        IntStream.of(all)
            .filter(at -> !EarlierPolicies.ADDED_FEATURES.contains(names.get(at)))
            .toArray();
    return earlier.length == declared ? earlier : all;
  }

  /** With the columns that {@link #columnsFor} gives. */
  public Floats part(Spec.Part part, int[] columns) {
    boolean byAction = part.name().equals(FeatureTable.PART);
    int rows = byAction ? actions() : seen.grid(spec.parts().indexOf(part)).rowsInView();
    int width = columns.length;
    float[] shown = seen.values();
    float[] values = new float[rows * width];
    for (int row = 0; row < rows; row++) {
      int from = part.offset() + (byAction ? actionAt(row) : row) * part.columns().size();
      for (int column = 0; column < width; column++) {
        values[row * width + column] = shown[from + columns[column]];
      }
    }
    return new Floats(
        values, part.shape().size() == 1 ? new long[] {1, width} : new long[] {1, rows, width});
  }
}
