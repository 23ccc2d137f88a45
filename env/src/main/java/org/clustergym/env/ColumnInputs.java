package org.clustergym.env;

import java.util.List;

/**
 * An agent's inputs in a scenario that defines none. They are logarithms, so that a sum of inputs
 * is a product of columns, and the columns' units hardly matter.
 */
final class ColumnInputs extends Features {
  static final InputSet SET = InputSet.of("columns", List.of(), ColumnInputs::new);

  private ColumnInputs(Spec spec) {
    super(spec);
    for (Spec.Part part : spec.parts()) {
      for (String name : part.shape().size() == 1 ? part.columnNames() : List.<String>of()) {
        shared(part.name() + "." + name, "The logarithm of that column.", log(part.name(), name));
      }
    }
    deferral("defers", "Marks the row that defers.");
    List<String> names = spec.part(spec.choices()).columnNames();
    List<Expression> logs = names.stream().map(name -> log(spec.choices(), name)).toList();
    for (int i = 0; i < logs.size(); i++) {
      String name = names.get(i);
      column("log_" + name, "The logarithm of the choice's " + name + ".", logs.get(i));
    }
    for (int i = 0; i < logs.size(); i++) {
      column(
          names.get(i) + "_over_least",
          "How far log_" + names.get(i) + " is above the least among the choices.",
          logs.get(i).minus(logs.get(i).least()));
    }
  }

  /** With the value's sign. */
  private Expression log(String part, String column) {
    Expression value = observed(part, column);
    return value.max(0).log().minus(value.times(-1).max(0).log()).times(0.5f);
  }
}
