package org.clustergym.env;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.Internal;

/**
 * A policy as text, such as {@code estimate_s * processors}. It takes the legal row with the least
 * value, the first on a tie. Definitions may come before the value, as in {@code a = 0.5; size - a
 * * waited_s}. A formula can only do arithmetic on columns: it runs no code.
 */
public final class Formula {
  /** What the name of such a policy begins with. */
  public static final String PREFIX = "formula:";

  /** The most characters that a formula may have. */
  public static final int MAX_LENGTH = 4000;

  private static final Pattern DEFINITION =
      Pattern.compile("\\s*([A-Za-z_]\\w*)\\s*=(?!=)(.*)", Pattern.DOTALL);

  /** A definition, or with an empty name the value. */
  record Line(String name, String text, FormulaTree tree) {}

  final List<Line> lines;

  private Formula(List<Line> lines) {
    this.lines = lines;
  }

  /** Whether a policy's name is a formula. */
  public static boolean isNamedBy(String policy) {
    return policy.stripLeading().regionMatches(true, 0, PREFIX, 0, PREFIX.length());
  }

  /**
   * Reads one, with or without its {@link #PREFIX}.
   *
   * @throws InputException if it is not well formed. Its names are looked up only in a scenario
   */
  public static Formula parse(String text) {
    String body = isNamedBy(text) ? text.stripLeading().substring(PREFIX.length()) : text;
    if (body.length() > MAX_LENGTH) {
      throw new InputException(
          "the formula has %,d characters, and the limit is %,d. Shorten it"
              .formatted(body.length(), MAX_LENGTH));
    }
    List<String> pieces = Stream.of(body.split(";", 0)).filter(piece -> !piece.isBlank()).toList();
    if (pieces.isEmpty()) {
      throw new InputException("the formula is empty. Write one such as " + PREFIX + "a * b");
    }
    Map<String, Line> lines = new LinkedHashMap<>();
    for (String piece : pieces) {
      Matcher definition = DEFINITION.matcher(piece);
      boolean last = lines.size() == pieces.size() - 1;
      if (definition.matches() == last) {
        throw new InputException(
            "the formula has '%s'. It takes definitions such as a = 1, each ended by ';', and then one value"
                .formatted(piece.strip()));
      }
      String name = last ? "" : definition.group(1);
      String value = (last ? piece : definition.group(2)).strip();
      if (lines.put(name, new Line(name, value, FormulaTree.parse(value))) != null) {
        throw new InputException("the formula defines " + name + " twice. Rename one");
      }
    }
    return new Formula(List.copyOf(lines.values()));
  }

  /** The definitions that are a bare number, which {@code tune} searches. */
  public Map<String, Double> constants() {
    Map<String, Double> constants = new LinkedHashMap<>();
    for (Line line : lines.subList(0, lines.size() - 1)) {
      line.tree.number().ifPresent(number -> constants.put(line.name, number));
    }
    return constants;
  }

  /** This formula with these numbers in place of its definitions of them, or before its own. */
  public Formula with(Map<String, Double> constants) {
    Map<String, String> texts = new LinkedHashMap<>();
    constants.keySet().stream()
        .filter(name -> !constants().containsKey(name))
        .forEach(name -> texts.put(name, ""));
    lines.forEach(line -> texts.put(line.name, line.text));
    constants.forEach((name, value) -> texts.put(name, Float.toString(value.floatValue())));
    return parse(text(texts));
  }

  /** The names that it reads and does not define. */
  Set<String> names() {
    Set<String> names = new LinkedHashSet<>();
    Set<String> defined = new HashSet<>();
    for (Line line : lines) {
      line.tree.names().filter(name -> !defined.contains(name)).forEach(names::add);
      defined.add(line.name);
    }
    return names;
  }

  /** How many numbers, names, operators and functions it has. */
  public int symbols() {
    return lines.stream().mapToInt(line -> line.tree.symbols()).sum();
  }

  /** A new instance, which can also read the scenario's features. */
  public Policy newPolicy(Scenario scenario, Spec spec) {
    return newScorer(scenario, spec);
  }

  @Internal
  public FormulaPolicy newScorer(Scenario scenario, Spec spec) {
    return new FormulaPolicy(this, new FormulaNames(spec, List.of(scenario.inputs())));
  }

  /** As {@code --policy} takes it. */
  @Override
  public String toString() {
    Map<String, String> texts = new LinkedHashMap<>();
    lines.forEach(line -> texts.put(line.name, line.text));
    return PREFIX + text(texts);
  }

  private static String text(Map<String, String> byName) {
    return byName.entrySet().stream()
        .map(line -> (line.getKey().isEmpty() ? "" : line.getKey() + " = ") + line.getValue())
        .collect(Collectors.joining("; "));
  }
}
