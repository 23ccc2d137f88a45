package org.clustergym.internal.network;

import java.util.ArrayList;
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
   * How many columns of a part a model of this width gets. One that ends before an {@link #ADDED}
   * column gets the columns up to there.
   */
  public static int widthFor(Spec.Part part, long declared) {
    List<String> names = part.columnNames();
    return declared > 0 && declared < names.size() && ADDED.contains(names.get((int) declared))
        ? (int) declared
        : names.size();
  }

  /** With at most so many of its leading columns. */
  public Floats part(Spec.Part part, int mostColumns) {
    boolean byAction = part.name().equals(FeatureTable.PART);
    int rows = byAction ? actions() : seen.grid(spec.parts().indexOf(part)).rowsInView();
    int width = Math.min(mostColumns, part.columns().size());
    float[] values = new float[rows * width];
    for (int row = 0; row < rows; row++) {
      int from = part.offset() + (byAction ? actionAt(row) : row) * part.columns().size();
      System.arraycopy(seen.values(), from, values, row * width, width);
    }
    return new Floats(
        values, part.shape().size() == 1 ? new long[] {1, width} : new long[] {1, rows, width});
  }
}
