package org.clustergym.network;

/**
 * A loss that is a sum over decisions, given by its derivative. Several threads call it at once.
 */
@FunctionalInterface
public interface Loss {
  /**
   * Writes the derivative of one decision's loss by the score of each of its choices.
   *
   * @param decision its position in the list that the gradient is taken over
   */
  void derive(int decision, float[] scores, float[] into);
}
