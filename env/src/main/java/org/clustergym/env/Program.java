package org.clustergym.env;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.clustergym.internal.lanes.Kernel;
import org.clustergym.internal.lanes.KernelWriter;
import org.clustergym.internal.lanes.LanesInUse;
import org.jspecify.annotations.Nullable;

/** Some expressions, as a list of steps. Operators that follow each other share one loop. */
final class Program {
  /** Steps come in rounds of three phases: those of their own kind, shared numbers, columns. */
  private static final int PHASES = 3;

  /** Each expression after its operands, with the first phase in which it can be worked out. */
  private final Map<Expression, Integer> phases = new LinkedHashMap<>();

  /** Those that have an array, since they are needed outside the loop that works them out. */
  private final Set<Expression> stored;

  private final Set<Expression> given;
  private final boolean fuses;
  private final List<List<Expression>> groups;
  private Step[] steps = {};
  private int length;

  /** Of the form that the steps were made for. */
  private int lanes;

  /** The rows that {@link LanesInUse} has not been told of. */
  private int untold;

  /**
   * @param given expressions that something else has worked out by then
   * @param fuses whether operators share loops. Each such loop is a class that the JIT must compile
   */
  Program(List<Expression> results, List<Expression> given, boolean fuses) {
    this.given = Set.copyOf(given);
    this.fuses = fuses;
    given.forEach(each -> phases.put(each, 0));
    results.forEach(this::phaseOf);
    stored = new HashSet<>(results);
    groups = groups();
    for (List<Expression> group : groups) {
      group.stream()
          .flatMap(member -> member.operands.stream())
          .filter(operand -> !group.contains(operand))
          .forEach(stored::add);
    }
    groups.stream()
        .map(group -> group.get(0))
        .filter(first -> first.step != null)
        .forEach(stored::add);
  }

  private int phaseOf(Expression expression) {
    Integer known = phases.get(expression);
    if (known != null) {
      return known;
    }
    int phase = 0;
    for (Expression operand : expression.operands) {
      phase = Math.max(phase, phaseOf(operand));
    }
    int own = !expression.isInLoop() ? 0 : expression.shared ? 1 : 2;
    phase += Math.floorMod(own - phase, PHASES);
    phases.put(expression, phase);
    return phase;
  }

  private List<List<Expression>> groups() {
    List<List<Expression>> groups = new ArrayList<>();
    List<Expression> last = List.of();
    for (Expression next :
        phases.keySet().stream()
            .filter(each -> (each.isInLoop() || each.step != null) && !given.contains(each))
            .sorted(Comparator.comparingInt(this::phaseOf))
            .toList()) {
      if (last.isEmpty()
          || !fuses
          || next.step != null
          || phaseOf(next) != phaseOf(last.get(0))
          || last.size() == KernelWriter.MOST_OPERATORS * (next.shared ? 8 : 1)) {
        last = new ArrayList<>();
        groups.add(last);
      }
      last.add(next);
    }
    return groups;
  }

  /** Gives each column this length, unless it has it. Their values are lost. */
  void resize(int newLength) {
    if (length != newLength) {
      length = newLength;
      stored.stream()
          .filter(each -> !each.shared && !given.contains(each))
          .forEach(each -> each.values = new float[length]);
      Arrays.stream(steps).forEach(Step::bind);
    }
  }

  void run(Choices choices) {
    if (lanes != LanesInUse.get().lanes()) {
      lanes = LanesInUse.get().lanes();
      steps = groups.stream().map(Step::new).toArray(Step[]::new);
    }
    if (lanes == 1 && (untold += choices.count) > 1 << 14) {
      LanesInUse.count(untold);
      untold = 0;
    }
    float[] observed = choices.seen.values();
    for (Step step : steps) {
      if (step.own != null) {
        step.own.run(choices, step.slots);
      } else if (step.kernel != null) {
        step.kernel.run(step.slots, observed, step.shared ? 1 : choices.count, lanes);
      }
    }
  }

  /** An expression that has a step of its own, or a loop over several operators. */
  private final class Step {
    final Expression.@Nullable Step own;
    final @Nullable Kernel kernel;
    final boolean shared;

    final List<Expression> slotted = new ArrayList<>();
    float[][] slots = {};

    Step(List<Expression> group) {
      Expression first = group.get(0);
      own = first.step;
      shared = first.shared;
      if (own == null) {
        kernel = write(group);
      } else {
        kernel = null;
        slotted.add(first);
        slotted.addAll(first.operands);
      }
      bind();
    }

    private Kernel write(List<Expression> group) {
      KernelWriter writer = new KernelWriter(!shared && lanes > 1);
      Map<Expression, Integer> locals = new HashMap<>();
      for (Expression member : group) {
        int[] operands =
            member.operands.stream()
                .mapToInt(
                    operand -> locals.computeIfAbsent(operand, absent -> load(absent, writer)))
                .toArray();
        int value =
            member.operator == null
                ? writer.observed(member.observedAt)
                : writer.apply(member.operator, operands);
        locals.put(member, value);
        if (stored.contains(member)) {
          writer.store(value, slot(member));
        }
      }
      return writer.finish();
    }

    private int load(Expression operand, KernelWriter writer) {
      if (!operand.shared) {
        return writer.column(slot(operand));
      }
      return operand.constant && fuses
          ? writer.constant(operand.value())
          : writer.shared(slot(operand));
    }

    private int slot(Expression expression) {
      slotted.add(expression);
      return slotted.size() - 1;
    }

    void bind() {
      slots = slotted.stream().map(Expression::values).toArray(float[][]::new);
    }
  }
}
