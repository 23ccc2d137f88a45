package org.clustergym.env;

import java.util.Arrays;
import org.clustergym.internal.lanes.Lanes;

/** The actions of one decision that get a row of features, but for the one that defers. */
final class Choices {
  final Spec spec;

  @SuppressWarnings("NullAway.Init") // Each decision begins by setting it.
  Observation seen;

  /** Which of several environments {@link #seen} belongs to, if they take turns. */
  int environment;

  int count;

  /** Always longer than {@link #count}, which leaves a row for deferring. */
  int[] actions = new int[Lanes.PADDING];

  /** The observation's row that each action chooses. */
  int[] rows = new int[actions.length];

  Choices(Spec spec) {
    this.spec = spec;
  }

  void add(int action) {
    reserve(count + 1);
    actions[count] = action;
    rows[count++] = spec.machineOf(action);
  }

  void addLegalRows() {
    reserve(seen.legalCount());
    count = seen.listLegal(rows);
    System.arraycopy(rows, 0, actions, 0, count);
  }

  private void reserve(int wanted) {
    if (wanted >= actions.length) {
      actions = Arrays.copyOf(actions, Lanes.padded(Math.min(2 * wanted, spec.actions()) + 1));
      rows = Arrays.copyOf(rows, actions.length);
    }
  }

  void gather(Spec.Field field, float[] into) {
    float[] values = seen.values();
    int offset = field.offset();
    int stride = field.stride();
    for (int choice = 0; choice < count; choice++) {
      into[choice] = values[offset + rows[choice] * stride];
    }
  }
}
