package org.clustergym.env;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.lanes.Lanes;

/** A {@link Formula} at play, on the column operations. For one thread. */
@Internal
public final class FormulaPolicy implements Explainable {
  private final FeatureTable table;
  private final List<Scalar> constants = new ArrayList<>();
  private final Expression score;
  private final Program program;

  private long step;

  FormulaPolicy(Formula formula, FormulaNames names) {
    Map<String, String> fullNames = new LinkedHashMap<>();
    formula.names().forEach(name -> fullNames.put(name, names.resolve(name)));
    table = names.table(fullNames.values().stream().distinct().toList());

    Map<String, Expression> known = new HashMap<>();
    fullNames.forEach(
        (name, full) -> known.put(name, table.inputs().get(table.names().indexOf(full)).value()));
    for (Formula.Line line : formula.lines) {
      boolean tunable = !line.name().isEmpty() && line.tree().number().isPresent();
      known.put(
          line.name(),
          tunable ? constant(line.tree().number().orElseThrow()) : build(line.tree(), known));
    }
    score = requireNonNull(known.get("")).byChoice().times(-1);
    // Formulas come by the thousand, so each operator keeps a loop that all of them share.
    program =
        new Program(
            List.of(score), table.inputs().stream().map(Features.Input::value).toList(), false);
  }

  private Scalar constant(double value) {
    Scalar constant = new Scalar();
    constant.set(value);
    constants.add(constant);
    return constant;
  }

  private static Expression build(FormulaTree tree, Map<String, Expression> known) {
    if (tree.number().isPresent()) {
      return Expression.of((float) tree.number().getAsDouble());
    }
    return tree.kind() == FormulaTree.Kind.NAME
        ? requireNonNull(known.get(tree.word()))
        : FormulaFunctions.call(
            tree.word(), tree.operands().stream().map(operand -> build(operand, known)).toList());
  }

  /** New values for {@link Formula#constants}, in their order. */
  public void load(float[] values) {
    for (int i = 0; i < values.length; i++) {
      constants.get(i).set(values[i]);
    }
  }

  @Override
  public void reset(long seed) {
    step = 0;
  }

  @Override
  public int act(Observation seen) {
    int action =
        seen.legalCount() == 1
            ? seen.nextLegal(0)
            : table.action(Lanes.firstOfMost(checkedScores(seen), 1, table.rows()));
    step++;
    return action;
  }

  @Override
  public double[] scores(Observation seen) {
    double[] byAction = seen.scoreLegal(action -> -Double.MAX_VALUE);
    float[] scores = checkedScores(seen);
    for (int row = 0; row < table.rows(); row++) {
      byAction[table.action(row)] = Math.max(-Float.MAX_VALUE, scores[row]);
    }
    return byAction;
  }

  private float[] checkedScores(Observation seen) {
    int rows = table.read(seen);
    float[] scores = rescore();
    for (int row = 0; row < rows; row++) {
      if (Float.isNaN(scores[row])) {
        throw notANumber(row);
      }
    }
    return scores;
  }

  private InputException notANumber(int row) {
    float[] values = new float[table.inputs().size()];
    table.copyRow(row, values, 0);
    List<String> inputs = new ArrayList<>();
    table.names().forEach(name -> inputs.add(name + " = " + values[inputs.size()]));
    return new InputException(
        "the formula is NaN at step %d, for row %d, where %s. Guard any division, root or logarithm with if or max"
            .formatted(
                step,
                table.action(row),
                inputs.isEmpty() ? "it reads nothing" : String.join(", ", inputs)));
  }

  @Override
  public FeatureTable table() {
    return table;
  }

  @Override
  public float[] rescore() {
    table.run(program);
    return score.values;
  }
}
