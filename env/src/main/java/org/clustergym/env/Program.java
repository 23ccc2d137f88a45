package org.clustergym.env;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.clustergym.internal.lanes.Lanes;
import org.clustergym.internal.lanes.Operator;

/**
 * Some expressions as a list of passes over columns. A pass takes in the shared factors and terms
 * around its operator, which halves their number and changes no bit of a result.
 */
final class Program {
  private final Expression one = Expression.of(1);

  /** Adding -0 changes no float, but adding 0 would change -0. */
  private final Expression zero = Expression.of(-0f);

  /** Stands for a shared operand, which becomes its factor. */
  private final Expression ones = new RowValues();

  private final Map<Expression, Integer> uses = new HashMap<>();
  private final Set<Expression> stored = new LinkedHashSet<>(List.of(ones));
  private final Pass[] passes;

  Program(List<Expression> results) {
    results.forEach(this::countUse);
    List<Pass> found = new ArrayList<>();
    results.forEach(result -> plan(result, found));
    // Neighbours of one depth do not wait for each other, so the processor overlaps them.
    found.sort(Comparator.comparingInt(pass -> pass.into.depth));
    passes = found.toArray(Pass[]::new);
  }

  private void countUse(Expression expression) {
    if (uses.merge(expression, 1, Integer::sum) == 1) {
      expression.operands.forEach(this::countUse);
    }
  }

  private void plan(Expression expression, List<Pass> found) {
    if (stored.add(expression) && (expression.operator != null || expression.step != null)) {
      Pass pass = new Pass(expression);
      (expression.step != null
              ? expression.operands
              : List.of(
                  pass.x, pass.xFactor, pass.y, pass.yFactor, pass.before, pass.factor, pass.after))
          .forEach(operand -> plan(operand, found));
      found.add(pass);
    }
  }

  /** Gives each column this length, unless it has it. Their values are lost. */
  void resize(int length) {
    if (ones.values.length != length) {
      stored.forEach(each -> each.values = new float[each.shared ? 0 : length]);
      Arrays.fill(ones.values, 1);
    }
  }

  void run(Choices choices) {
    for (Pass pass : passes) {
      pass.run(choices);
    }
  }

  /** Its fields are the arguments of {@link Lanes#apply}. */
  private final class Pass {
    final Expression into;
    final Operator operator;
    final Expression x;
    final Expression xFactor;
    final Expression y;
    final Expression yFactor;
    final Expression before;
    final Expression factor;
    final Expression after;

    /** What is left of the expression, as its outer operators are taken in. */
    private Expression rest;

    Pass(Expression into) {
      this.into = into;
      rest = into;
      after = takeIn(Operator.ADD, zero);
      factor = takeIn(Operator.MULTIPLY, one);
      before = takeIn(Operator.ADD, zero);
      List<Expression> operands = List.of(rest);
      if (rest.operator != null && isOwn(rest)) {
        operator = rest.operator;
        operands = rest.operands;
      } else {
        operator = Operator.COPY;
      }
      Expression first = operands.get(0);
      Expression last = operands.get(operands.size() - 1);
      x = columnOf(first);
      xFactor = factorOf(first);
      y = columnOf(last);
      yFactor = factorOf(last);
    }

    private boolean isOwn(Expression part) {
      return part.equals(into) || (uses.getOrDefault(part, 0) == 1 && part.shared == into.shared);
    }

    private Expression takeIn(Operator outer, Expression otherwise) {
      if (!isOwn(rest) || !appliesShared(rest, outer)) {
        return otherwise;
      }
      Expression constant = rest.operands.get(1);
      rest = rest.operands.get(0);
      return constant;
    }

    private boolean appliesShared(Expression expression, Operator wanted) {
      return expression.operator == wanted && expression.operands.get(1).shared;
    }

    private Expression columnOf(Expression operand) {
      return operand.shared
          ? ones
          : appliesShared(operand, Operator.MULTIPLY) ? operand.operands.get(0) : operand;
    }

    private Expression factorOf(Expression operand) {
      return operand.shared
          ? operand
          : appliesShared(operand, Operator.MULTIPLY) ? operand.operands.get(1) : one;
    }

    void run(Choices choices) {
      if (into.step != null) {
        into.step.run(choices, into);
      } else if (into.shared) {
        into.value =
            (operator.of(xFactor.value, yFactor.value) + before.value) * factor.value + after.value;
      } else {
        Lanes.BEST.apply(
            operator,
            x.values,
            xFactor.value,
            y.values,
            yFactor.value,
            before.value,
            factor.value,
            after.value,
            into.values,
            choices.count);
      }
    }
  }
}
