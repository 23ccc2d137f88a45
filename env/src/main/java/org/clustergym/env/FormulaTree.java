package org.clustergym.env;

import com.ezylang.evalex.config.ExpressionConfiguration;
import com.ezylang.evalex.config.FunctionDictionaryIfc;
import com.ezylang.evalex.functions.FunctionIfc;
import com.ezylang.evalex.functions.basic.MaxFunction;
import com.ezylang.evalex.operators.OperatorIfc;
import com.ezylang.evalex.operators.arithmetic.InfixPowerOfOperator;
import com.ezylang.evalex.operators.booleans.InfixAndOperator;
import com.ezylang.evalex.operators.booleans.InfixOrOperator;
import com.ezylang.evalex.parser.ASTNode;
import com.ezylang.evalex.parser.ParseException;
import com.ezylang.evalex.parser.Token;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;

/** A formula's value as a tree. EvalEx parses it, and evaluates nothing. */
record FormulaTree(Kind kind, String word, List<FormulaTree> operands) {
  /** How deep operators and functions may be nested. A sum nests once for each of its terms. */
  static final int MAX_DEPTH = 200;

  enum Kind {
    NUMBER,
    NAME,
    /** An operator or a function. */
    CALL
  }

  /** Takes any name with any arguments, so that we can say which functions there are. */
  private static final class AnyFunction implements FunctionDictionaryIfc {
    @Override
    public void addFunction(String name, FunctionIfc function) {}

    @Override
    public FunctionIfc getFunction(String name) {
      return new MaxFunction();
    }
  }

  @SuppressWarnings("unchecked") // The operators are generic varargs.
  private static final ExpressionConfiguration GRAMMAR =
      ExpressionConfiguration.builder()
          .functionDictionary(new AnyFunction())
          .arraysAllowed(false)
          .implicitMultiplicationAllowed(false)
          .singleQuoteStringLiteralsAllowed(true)
          // As in mathematics, -a^2 is -(a^2) and a^-2 is a^(-2).
          .powerOfPrecedence(OperatorIfc.OPERATOR_PRECEDENCE_UNARY)
          .build()
          .withAdditionalOperators(
              Map.entry("**", new InfixPowerOfOperator()),
              Map.entry("and", new InfixAndOperator()),
              Map.entry("or", new InfixOrOperator()));

  static FormulaTree parse(String text) {
    try {
      return of(new com.ezylang.evalex.Expression(text, GRAMMAR).getAbstractSyntaxTree(), 0);
    } catch (ParseException e) {
      throw new InputException(
          "the formula cannot be read near character %d of '%s': %s. See docs/guides/formulas.md"
              .formatted(
                  e.getStartPosition(),
                  StringUtils.abbreviate(text, 200),
                  StringUtils.uncapitalize(e.getMessage())),
          e);
    } catch (NoSuchElementException e) {
      // EvalEx's word for some brackets that are out of order.
      throw new InputException("the formula closes a bracket that is not open. Remove it", e);
    }
  }

  private static FormulaTree of(ASTNode node, int depth) {
    if (depth > MAX_DEPTH) {
      throw new InputException(
          "the formula nests more than %d operations. Give a part of it a name, as in part = a + b; part * c"
              .formatted(MAX_DEPTH));
    }
    Token token = node.getToken();
    List<FormulaTree> operands =
        node.getParameters().stream().map(each -> of(each, depth + 1)).toList();
    return switch (token.getType()) {
      case NUMBER_LITERAL -> new FormulaTree(Kind.NUMBER, token.getValue(), operands);
      case VARIABLE_OR_CONSTANT, STRING_LITERAL ->
          new FormulaTree(Kind.NAME, token.getValue(), operands);
      case STRUCTURE_SEPARATOR ->
          new FormulaTree(Kind.NAME, operands.get(0).word + "." + operands.get(1).word, List.of());
      default -> new FormulaTree(Kind.CALL, token.getValue().toLowerCase(Locale.ROOT), operands);
    };
  }

  /** Its value, if it is a number with or without a sign. */
  OptionalDouble number() {
    if (kind == Kind.CALL && word.equals("-") && operands.size() == 1) {
      return operands.get(0).number().stream().map(number -> -number).findFirst();
    }
    try {
      return kind == Kind.NUMBER
          ? OptionalDouble.of(Double.parseDouble(word))
          : OptionalDouble.empty();
    } catch (NumberFormatException e) {
      throw new InputException(
          "the formula has '" + word + "'. Write a number as 12, 0.5 or 1e-3", e);
    }
  }

  Stream<String> names() {
    return kind == Kind.NAME ? Stream.of(word) : operands.stream().flatMap(FormulaTree::names);
  }

  int symbols() {
    return number().isPresent() ? 1 : 1 + operands.stream().mapToInt(FormulaTree::symbols).sum();
  }
}
