package org.clustergym.internal.network;

import java.util.List;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.FeatureColumns;
import org.clustergym.scenario.Features;

/**
 * A scenario's own inputs, with columns of the observation's part {@code features} after each row.
 */
final class WithUsersFeatures implements Features {
  private final Features builtIn;
  private final int builtInWidth;
  private final List<String> names;
  private final Spec.Field[] fields;
  private final float[] rows;

  WithUsersFeatures(Features builtIn, Spec spec, List<String> names) {
    if (!spec.hasPart(FeatureColumns.PART)
        || !spec.part(FeatureColumns.PART).columnNames().containsAll(names)) {
      throw new InputException(
          "this policy needs the feature columns "
              + names
              + ". Name their providers in observation.features");
    }
    this.builtIn = builtIn;
    this.names = names;
    builtInWidth = builtIn.rowNames().size();
    fields =
        names.stream()
            .map(name -> spec.field(FeatureColumns.PART, name))
            .toArray(Spec.Field[]::new);
    rows = new float[builtIn.rows().length / builtInWidth * (builtInWidth + fields.length)];
  }

  @Override
  public int read(Observation observation) {
    int count = builtIn.read(observation);
    for (int row = 0, at = 0; row < count; row++) {
      System.arraycopy(builtIn.rows(), row * builtInWidth, rows, at, builtInWidth);
      at += builtInWidth;
      for (Spec.Field field : fields) {
        rows[at++] = field.of(observation, action(row));
      }
    }
    return count;
  }

  @Override
  public List<String> sharedNames() {
    return builtIn.sharedNames();
  }

  @Override
  public List<String> rowNames() {
    return Stream.concat(builtIn.rowNames().stream(), names.stream()).toList();
  }

  @Override
  public float[] shared() {
    return builtIn.shared();
  }

  @Override
  public float[] rows() {
    return rows;
  }

  @Override
  public int action(int row) {
    return builtIn.action(row);
  }

  @Override
  public boolean defers() {
    return builtIn.defers();
  }
}
