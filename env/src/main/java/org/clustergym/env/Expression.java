package org.clustergym.env;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.clustergym.Internal;
import org.clustergym.internal.lanes.Lanes;
import org.clustergym.internal.lanes.Operator;
import org.jspecify.annotations.Nullable;

/**
 * A 32-bit float for each choice of a decision, or one that all of them share. {@link Features}
 * builds its expressions once, and at each decision they are worked out a whole column at a time.
 *
 * <p>An expression holds its own results, so it belongs to one {@code Features}. One that is used
 * in several places is worked out once.
 */
public class Expression {
  /** Fills in an expression by other means than an operator. */
  interface Step {
    void run(Choices choices, Expression into);
  }

  /** Works a column out from whole columns. */
  @Internal
  public interface Computation {
    void run(float[][] columns, float[] into, int rows);
  }

  final List<Expression> operands;
  final @Nullable Operator operator;
  final @Nullable Step step;

  /** Whether all choices share its one {@link #value}. */
  final boolean shared;

  /** Above that of each operand. */
  final int depth;

  float value;
  float[] values = {};

  Expression(
      @Nullable Operator operator, @Nullable Step step, boolean shared, Expression... operands) {
    this.operator = operator;
    this.step = step;
    this.shared = shared;
    this.operands = List.of(operands);
    depth = 1 + this.operands.stream().mapToInt(operand -> operand.depth).max().orElse(0);
  }

  /** A constant. */
  public static Expression of(float constant) {
    Scalar scalar = new Scalar();
    scalar.set(constant);
    return scalar;
  }

  /** A column of the observation's choices: for each choice, the value in its own row. */
  public static Expression ofChoice(Spec.Field field) {
    return new Expression(null, (choices, into) -> choices.gather(field, into.values), false);
  }

  /** The value in one row of the observation, which all choices share. */
  public static Expression of(Spec.Field field, int row) {
    return new Expression(null, (choices, into) -> into.value = field.of(choices.seen, row), true);
  }

  /** For each choice, the value in the row that another expression gives. */
  public static Expression of(Spec.Field field, Expression rowNumber) {
    Expression rows = rowNumber.byChoice();
    Step step =
        (choices, into) -> {
          for (int row = 0; row < choices.count; row++) {
            into.values[row] = field.of(choices.seen, (int) rows.values[row]);
          }
        };
    return new Expression(null, step, false, rows);
  }

  /** The operands must differ from choice to choice. */
  @Internal
  public static Expression computed(Computation computation, List<Expression> operands) {
    float[][] columns = new float[operands.size()][];
    Step step =
        (choices, into) -> {
          if (columns[0] != into.operands.get(0).values) {
            Arrays.setAll(columns, i -> into.operands.get(i).values);
          }
          computation.run(columns, into.values, choices.count);
        };
    return new Expression(null, step, false, operands.toArray(Expression[]::new));
  }

  private Expression with(Operator next, Expression other) {
    return new Expression(next, null, shared && other.shared, this, other);
  }

  private Expression then(Operator next) {
    return new Expression(next, null, shared, this);
  }

  /** The same, with a value for each choice even if they all share it. */
  Expression byChoice() {
    return shared ? new Expression(Operator.COPY, null, false, this) : this;
  }

  /** The sum. */
  public Expression plus(Expression other) {
    return with(Operator.ADD, other);
  }

  /** The sum. */
  public Expression plus(float constant) {
    return plus(of(constant));
  }

  /** The difference. */
  public Expression minus(Expression other) {
    return with(Operator.SUBTRACT, other);
  }

  /** The difference. */
  public Expression minus(float constant) {
    return plus(-constant);
  }

  /** The product. */
  public Expression times(Expression other) {
    return with(Operator.MULTIPLY, other);
  }

  /** The product. */
  public Expression times(float constant) {
    return times(of(constant));
  }

  /** The quotient. */
  public Expression over(Expression other) {
    return with(Operator.DIVIDE, other);
  }

  /** The quotient. */
  public Expression over(float constant) {
    return over(of(constant));
  }

  /** The smaller of the two. */
  public Expression min(Expression other) {
    return with(Operator.MIN, other);
  }

  /** The smaller of the two. */
  public Expression min(float constant) {
    return min(of(constant));
  }

  /** The larger of the two. */
  public Expression max(Expression other) {
    return with(Operator.MAX, other);
  }

  /** The larger of the two. */
  public Expression max(float constant) {
    return max(of(constant));
  }

  /** How far this is above the other, or 0 if it is not. */
  public Expression excessOver(Expression other) {
    return with(Operator.EXCESS, other);
  }

  /** 1 where this is greater than the other, else 0. */
  public Expression above(Expression other) {
    return with(Operator.ABOVE, other);
  }

  /** 1 where this is greater than the constant, else 0. */
  public Expression above(float constant) {
    return above(of(constant));
  }

  /** The square root. */
  public Expression sqrt() {
    return then(Operator.SQRT);
  }

  /** The absolute value. */
  public Expression abs() {
    return then(Operator.ABS);
  }

  /**
   * A quick, rough log2(1 + x) for x from 0 up. It is exact at powers of two, and straight between
   * them.
   */
  public Expression log() {
    return then(Operator.LOG);
  }

  /** The least among the choices, which they all share. */
  public Expression least() {
    return extreme(-1);
  }

  /** The greatest among the choices, which they all share. */
  public Expression most() {
    return extreme(1);
  }

  private Expression extreme(float sign) {
    Step find =
        (choices, into) -> into.value = values[Lanes.BEST.firstOfMost(values, sign, choices.count)];
    return shared ? this : new Expression(null, find, true, this);
  }

  /**
   * Any other function, applied to one choice at a time. Each row of the observation keeps its last
   * result, so a costly function is cheap on values that seldom change.
   */
  public Expression map(DoubleUnaryOperator function) {
    Expression argument = byChoice();
    return new Expression(null, new RememberedFunction(argument, function), false, argument);
  }

  /** Whether all choices share one value. */
  @Internal
  public boolean isShared() {
    return shared;
  }

  /** The value that all choices share, at the last decision. */
  @Internal
  public float value() {
    return value;
  }

  /** The value of each choice at the last decision. A larger decision replaces the array. */
  @Internal
  public float[] values() {
    return values;
  }
}
