package org.clustergym.network;

/**
 * A copy of the inputs of one decision, for a learner to keep.
 *
 * @param shared how many inputs all choices share
 * @param values the shared inputs, and then a column of {@code choices} values for each other input
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Decision(int choices, int shared, float[] values) {
  /** As {@link Scorer#inputs} gives them. */
  public float[] wholeRows() {
    int inputs = shared + (values.length - shared) / choices;
    float[] rows = new float[choices * inputs];
    for (int choice = 0; choice < choices; choice++) {
      System.arraycopy(values, 0, rows, choice * inputs, shared);
      for (int input = shared, at = shared + choice; input < inputs; input++, at += choices) {
        rows[choice * inputs + input] = values[at];
      }
    }
    return rows;
  }
}
