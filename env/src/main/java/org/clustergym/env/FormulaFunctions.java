package org.clustergym.env;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import org.clustergym.InputException;
import org.clustergym.internal.lanes.StrictFloats;
import org.clustergym.internal.util.Names;

/** What a formula's operators and functions do. StrictMath gives the same on every machine. */
final class FormulaFunctions {
  private static final Map<String, UnaryOperator<Expression>> OF_ONE =
      Map.ofEntries(
          entry("+", x -> x),
          entry("-", x -> x.times(-1)),
          entry("!", FormulaFunctions::not),
          entry("not", FormulaFunctions::not),
          entry("abs", Expression::abs),
          entry("sqrt", Expression::sqrt),
          entry("least", Expression::least),
          entry("greatest", Expression::most),
          entry("mean", Expression::mean),
          entry("log", mapped(StrictFloats::log)),
          entry("log2", mapped(x -> StrictMath.log(x) / StrictMath.log(2))),
          entry("log10", mapped(StrictMath::log10)),
          entry("log1p", mapped(StrictMath::log1p)),
          entry("exp", mapped(StrictFloats::exp)),
          entry("tanh", mapped(StrictMath::tanh)),
          entry("floor", mapped(Math::floor)),
          entry("ceil", mapped(Math::ceil)),
          entry("sign", mapped(Math::signum)));

  private static final Map<String, BinaryOperator<Expression>> OF_TWO =
      Map.ofEntries(
          entry("+", Expression::plus),
          entry("-", Expression::minus),
          entry("*", Expression::times),
          entry("/", Expression::over),
          entry("%", (x, y) -> x.minus(x.over(y).map(Math::floor).times(y))),
          entry("^", FormulaFunctions::power),
          entry("**", FormulaFunctions::power),
          entry("pow", FormulaFunctions::power),
          entry(">", Expression::above),
          entry("<", (x, y) -> y.above(x)),
          entry(">=", (x, y) -> not(y.above(x))),
          entry("<=", (x, y) -> not(x.above(y))),
          entry("==", (x, y) -> not(differ(x, y))),
          entry("=", (x, y) -> not(differ(x, y))),
          entry("!=", FormulaFunctions::differ),
          entry("<>", FormulaFunctions::differ),
          entry("&&", FormulaFunctions::both),
          entry("and", FormulaFunctions::both),
          entry("||", FormulaFunctions::either),
          entry("or", FormulaFunctions::either),
          entry("min", Expression::min),
          entry("max", Expression::max));

  private FormulaFunctions() {}

  static Expression call(String name, List<Expression> operands) {
    int count = operands.size();
    boolean folds = count > 2 && (name.equals("min") || name.equals("max"));
    UnaryOperator<Expression> ofOne = OF_ONE.get(name);
    BinaryOperator<Expression> ofTwo = OF_TWO.get(name);
    if (ofOne != null && count == 1) {
      return ofOne.apply(operands.get(0));
    } else if (ofTwo != null && (count == 2 || folds)) {
      return operands.stream().reduce(ofTwo).orElseThrow();
    } else if (name.equals("if") && count == 3) {
      return operands.get(0).select(operands.get(1), operands.get(2));
    } else if (ofOne != null || ofTwo != null || name.equals("if")) {
      throw new InputException(
          "in a formula, %s takes %s, not %d%s"
              .formatted(
                  name,
                  ofOne != null
                      ? "one value"
                      : ofTwo != null ? "two values" : "a condition and two values",
                  count,
                  name.matches("min|max") ? ". Over the rows, use least or greatest" : ""));
    }
    TreeSet<String> known = new TreeSet<>(OF_ONE.keySet());
    known.addAll(OF_TWO.keySet());
    known.add("if");
    throw Names.unknown("function", name, known.tailSet("a").headSet("{"));
  }

  private static UnaryOperator<Expression> mapped(DoubleUnaryOperator function) {
    return x -> x.map(function);
  }

  private static Expression not(Expression x) {
    return x.select(Expression.of(0), Expression.of(1));
  }

  private static Expression differ(Expression x, Expression y) {
    return x.above(y).plus(y.above(x));
  }

  private static Expression both(Expression x, Expression y) {
    return not(not(x).plus(not(y)));
  }

  private static Expression either(Expression x, Expression y) {
    return not(not(x).times(not(y)));
  }

  private static Expression power(Expression base, Expression exponent) {
    if (exponent.constant && exponent.value() == 2) {
      return base.times(base);
    } else if (exponent.constant && exponent.value() == 3) {
      return base.times(base).times(base);
    }
    return Expression.computed(
        (columns, rows) -> {
          for (int row = 0; row < rows; row++) {
            columns[0][row] = StrictFloats.pow(columns[1][row], columns[2][row]);
          }
        },
        List.of(base, exponent));
  }
}
