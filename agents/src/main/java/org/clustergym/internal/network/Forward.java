package org.clustergym.internal.network;

import org.clustergym.env.Features;

/** A network's arithmetic for one decision. For one thread. */
public interface Forward {
  /** Copies the weights. */
  void load(float[] weights);

  /** Scores the first so many rows that the features hold. */
  void score(Features features, int rows, float[] into);
}
