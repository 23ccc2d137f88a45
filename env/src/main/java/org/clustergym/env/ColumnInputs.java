package org.clustergym.env;

import java.util.List;
import org.clustergym.scenario.Column;
import org.clustergym.scenario.FastLog;

/**
 * An agent's inputs in a scenario that defines none. They are logarithms, so that a sum of inputs
 * is a product of columns, and the columns' units hardly matter.
 */
final class ColumnInputs extends Features {
  static final InputSet SET = InputSet.of("columns", List.of(), ColumnInputs::new);

  private record Input(Spec.Field field, Column value) {}

  private final Spec spec;
  private final Column deferring = column("defers", "Marks the row that defers.");
  private final Input[] ofCluster;
  private final Input[] ofChoice;
  private final Column[] overLeast;

  private ColumnInputs(Spec spec) {
    super(spec.actions());
    this.spec = spec;
    ofCluster =
        spec.parts().stream()
            .filter(part -> part.shape().size() == 1)
            .flatMap(
                part ->
                    part.columnNames().stream()
                        .map(
                            name ->
                                new Input(
                                    spec.field(part.name(), name),
                                    shared(
                                        part.name() + "." + name,
                                        "The logarithm of that column."))))
            .toArray(Input[]::new);
    List<String> names = spec.part(spec.choices()).columnNames();
    ofChoice =
        names.stream()
            .map(
                name ->
                    new Input(
                        spec.field(spec.choices(), name),
                        column("log_" + name, "The logarithm of the choice's " + name + ".")))
            .toArray(Input[]::new);
    overLeast =
        names.stream()
            .map(
                name ->
                    column(
                        name + "_over_least",
                        "How far log_" + name + " is above the least among the choices."))
            .toArray(Column[]::new);
  }

  @Override
  protected void write(Observation seen) {
    for (Input input : ofCluster) {
      input.value.set(0, log(input.field.of(seen, 0)));
    }
    for (int row = seen.nextLegal(0); row != Observation.NONE; row = seen.nextLegal(row + 1)) {
      addZeros(row);
    }
    for (int i = 0; i < ofChoice.length; i++) {
      Input input = ofChoice[i];
      float least = Float.MAX_VALUE;
      for (int row = 0; row < seen.legalCount(); row++) {
        input.value.set(row, log(input.field.of(seen, action(row))));
        least = Math.min(least, input.value.get(row));
      }
      for (int row = 0; row < seen.legalCount(); row++) {
        overLeast[i].set(row, input.value.get(row) - least);
      }
    }
    if (spec.defers()) {
      deferring.set(addZeros(spec.rows()), 2);
    }
  }

  private static float log(float value) {
    return Math.copySign(FastLog.of(Math.abs(value)) / 2, value);
  }

  @Override
  public boolean defers() {
    return spec.defers();
  }
}
