package org.clustergym.internal.network;

import java.util.List;
import org.clustergym.InputException;
import org.clustergym.env.FeatureColumns;
import org.clustergym.env.Features;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.Column;

/**
 * A scenario's own inputs, with columns of the observation's part {@code features} after each row.
 */
final class WithUsersFeatures extends Features {
  private final Features builtIn;
  private final int builtInWidth;
  private final Spec.Field[] fields;
  private final Column[] users;

  WithUsersFeatures(Features builtIn, Spec spec, List<String> names) {
    super(builtIn.mostRows());
    if (!spec.hasPart(FeatureColumns.PART)
        || !spec.part(FeatureColumns.PART).columnNames().containsAll(names)) {
      throw new InputException(
          "this policy needs the feature columns "
              + names
              + ". Name their providers in observation.features");
    }
    this.builtIn = builtIn;
    builtIn.sharedNames().forEach(name -> shared(name, ""));
    builtIn.rowNames().forEach(name -> column(name, ""));
    builtInWidth = builtIn.rowNames().size();
    users = names.stream().map(name -> column(name, "")).toArray(Column[]::new);
    fields =
        names.stream()
            .map(name -> spec.field(FeatureColumns.PART, name))
            .toArray(Spec.Field[]::new);
  }

  @Override
  protected void write(Observation seen) {
    int count = builtIn.read(seen);
    System.arraycopy(builtIn.shared(), 0, shared(), 0, shared().length);
    for (int row = 0; row < count; row++) {
      add(builtIn.action(row));
      System.arraycopy(
          builtIn.rows(),
          row * builtInWidth,
          rows(),
          row * (builtInWidth + users.length),
          builtInWidth);
      for (int i = 0; i < users.length; i++) {
        users[i].set(row, fields[i].of(seen, action(row)));
      }
    }
  }

  @Override
  public boolean defers() {
    return builtIn.defers();
  }
}
