package org.clustergym.env;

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
  /** Fills in the first slot by other means than an operator. The operands are in the others. */
  interface Step {
    void run(Choices choices, float[][] slots);
  }

  /** Works the first of some columns out from the others. */
  @Internal
  public interface Computation {
    void run(float[][] columns, int rows);
  }

  final List<Expression> operands;

  /** Whether all choices share one value, which is the first of its {@link #values}. */
  final boolean shared;

  float[] values = {0};

  // At most one of these says where its values come from. If none does, they are set from outside.
  @Nullable Operator operator;
  @Nullable Step step;
  int observedAt = -1;
  boolean constant;

  Expression(boolean shared, Expression... operands) {
    this.shared = shared;
    this.operands = List.of(operands);
  }

  private Expression by(Operator newOperator) {
    operator = newOperator;
    return this;
  }

  private Expression by(Step newStep) {
    step = newStep;
    return this;
  }

  /** Whether a loop of operators works it out. */
  final boolean isInLoop() {
    return operator != null || observedAt >= 0;
  }

  /** A constant. */
  public static Expression of(float constant) {
    Expression made = new Expression(true);
    made.constant = true;
    made.values[0] = constant;
    return made;
  }

  /** A column of the observation's choices: for each choice, the value in its own row. */
  public static Expression ofChoice(Spec.Field field) {
    return new Expression(false).by((choices, slots) -> choices.gather(field, slots[0]));
  }

  /** The value in one row of the observation, which all choices share. */
  public static Expression of(Spec.Field field, int row) {
    Expression made = new Expression(true);
    made.observedAt = field.offset() + row * field.stride();
    return made;
  }

  /** For each choice, the value in the row that another expression gives. */
  public static Expression of(Spec.Field field, Expression row) {
    return new Expression(false, row.byChoice())
        .by(
            (choices, slots) -> {
              for (int choice = 0; choice < choices.count; choice++) {
                slots[0][choice] = field.of(choices.seen, (int) slots[1][choice]);
              }
            });
  }

  @Internal
  public static Expression computed(Computation computation, List<Expression> operands) {
    return new Expression(
            false, operands.stream().map(Expression::byChoice).toArray(Expression[]::new))
        .by((choices, slots) -> computation.run(slots, choices.count));
  }

  private Expression with(Operator next, Expression other) {
    return new Expression(shared && other.shared, this, other).by(next);
  }

  private Expression then(Operator next) {
    return new Expression(shared, this).by(next);
  }

  /** The same, with a value for each choice even if they all share it. */
  Expression byChoice() {
    return shared ? new Expression(false, this).by(Operator.COPY) : this;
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

  /** The first where this is not 0, and else the second. */
  public Expression select(Expression first, Expression second) {
    return new Expression(shared && first.shared && second.shared, this, first, second)
        .by(Operator.SELECT);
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

  /** The mean over the choices, which they all share. */
  public Expression mean() {
    Step find =
        (choices, slots) -> {
          double sum = 0;
          for (int choice = 0; choice < choices.count; choice++) {
            sum += values[choice];
          }
          slots[0][0] = (float) (sum / choices.count);
        };
    return shared ? this : new Expression(true, this).by(find);
  }

  private Expression extreme(float sign) {
    Step find =
        (choices, slots) -> slots[0][0] = values[Lanes.firstOfMost(values, sign, choices.count)];
    return shared ? this : new Expression(true, this).by(find);
  }

  /**
   * Any other function, applied to one choice at a time. Each row of the observation keeps its last
   * result, so a costly function is cheap on values that seldom change.
   */
  public Expression map(DoubleUnaryOperator function) {
    Step once = (choices, slots) -> slots[0][0] = (float) function.applyAsDouble(values[0]);
    return new Expression(shared, this).by(shared ? once : new RememberedFunction(function));
  }

  /** Whether all choices share one value. */
  @Internal
  public boolean isShared() {
    return shared;
  }

  /** The value that all choices share, at the last decision. */
  @Internal
  public float value() {
    return values[0];
  }

  /** The value of each choice at the last decision. A larger decision replaces the array. */
  @Internal
  public float[] values() {
    return values;
  }
}
