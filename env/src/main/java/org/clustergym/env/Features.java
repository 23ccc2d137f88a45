package org.clustergym.env;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.Internal;
import org.jspecify.annotations.Nullable;

/**
 * An agent's inputs: some that all choices share, and a column for each of the others. A subclass
 * declares each input once, with its name, its meaning and its {@link Expression}. What no
 * expression can say, it sets in {@link #write}. It reads the observation alone. For one thread.
 *
 * <p>Keep each input near -2 to 2 on any size of cluster. Saved agents depend on the inputs' order.
 */
public abstract class Features {
  /** A declared input. */
  @Internal
  public record Input(String name, String meaning, Expression value) {}

  private final Spec spec;
  private final List<Input> shared = new ArrayList<>();
  private final List<Input> own = new ArrayList<>();
  private final List<Expression> scratch = new ArrayList<>();
  private Choices choices;
  private @Nullable Program program;
  private @Nullable RowValues deferring;

  /** For environments of this shape. */
  protected Features(Spec spec) {
    this.spec = spec;
    choices = new Choices(spec);
  }

  /**
   * A column of the observation. In the part that holds the choices it has each one's own value,
   * and in any other part that of the first row.
   */
  protected final Expression observed(String part, String column) {
    Spec.Field field = spec.field(part, column);
    return part.equals(spec.choices()) ? Expression.ofChoice(field) : Expression.of(field, 0);
  }

  /** Declares an input that is the same for every choice. */
  protected final void shared(String name, String meaning, Expression value) {
    if (!value.shared) {
      throw new IllegalArgumentException(
          "the input " + name + " differs from choice to choice. Declare it with column");
    }
    shared.add(new Input(name, meaning, value));
  }

  /** The same, for one that {@link #write} sets. */
  protected final Scalar shared(String name, String meaning) {
    Scalar value = new Scalar();
    shared(name, meaning, value);
    return value;
  }

  /** Declares an input of each choice. */
  protected final void column(String name, String meaning, Expression value) {
    own.add(new Input(name, meaning, value.byChoice()));
  }

  /** The same, for one that {@link #write} sets in each row. */
  protected final RowValues column(String name, String meaning) {
    RowValues value = new RowValues();
    column(name, meaning, value);
    return value;
  }

  /** A column that is no input itself. {@link #write} sets it, and expressions may use it. */
  protected final RowValues scratch() {
    RowValues value = new RowValues();
    scratch.add(value);
    return value;
  }

  /**
   * Gives the action that defers a row, where the scenario allows it. The input declared here is 2
   * in that row and 0 in the others. The row's other inputs are 0.
   */
  protected final void deferral(String name, String meaning) {
    deferring = column(name, meaning);
  }

  /**
   * Lists the actions that the agent chooses among, with {@link #add}. By default, each legal row.
   */
  protected void choose(Observation seen) {
    choices.addLegalRows();
  }

  /** Gives a legal action the next row. */
  protected final void add(int action) {
    choices.add(action);
  }

  /** Sets what has no expression. It runs before the expressions are worked out. */
  protected void write(Observation seen) {}

  /** How many choices this decision has, apart from deferring. */
  protected final int rows() {
    return choices.count;
  }

  /** The action of a choice. */
  protected final int action(int row) {
    return choices.actions[row];
  }

  /** The shared inputs, and then the others. */
  @Internal
  public final List<Input> inputs() {
    return Stream.concat(shared.stream(), own.stream()).toList();
  }

  /** Whether it keeps nothing of earlier decisions, so that one can serve many environments. */
  @Internal
  public boolean isStateless() {
    return false;
  }

  /** Columns of the choices that it does not read, and that are slow to write. */
  @Internal
  public List<String> unread() {
    return List.of();
  }

  /** Whether it has declared a {@link #deferral}. */
  final boolean defers() {
    return deferring != null;
  }

  /** Makes it share its choices with others. */
  final void use(Choices common) {
    choices = common;
  }

  /** Works the inputs out for the choices, and for deferring in the row after theirs. */
  final void read(boolean withDeferral) {
    if (program == null) {
      // Only a subclass that is whole has declared all its inputs.
      program =
          new Program(
              Stream.concat(inputs().stream().map(Input::value), scratch.stream()).toList(),
              List.of(),
              true);
    }
    program.resize(choices.actions.length);
    write(choices.seen);
    program.run(choices);
    if (withDeferral) {
      writeDeferral(choices.seen, choices.count);
    }
  }

  void writeDeferral(Observation seen, int row) {
    for (int i = 0; i < own.size(); i++) {
      own.get(i).value.values[row] = 0;
    }
    if (deferring != null) {
      Arrays.fill(deferring.values, 0, row, 0);
      deferring.set(row, 2);
    }
  }
}
