package org.clustergym.internal.network;

/** A network's arithmetic for one decision, over the features that it was made for. */
public interface Forward {
  /** Copies the weights. */
  void load(float[] weights);

  /** The scores of the decision that was read last, as a column that the next call overwrites. */
  float[] score(int rows);
}
