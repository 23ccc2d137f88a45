package org.clustergym.env;

import org.clustergym.Internal;

/** A policy that scores a table of named inputs, and so can say what it would do with others. */
@Internal
public interface Explainable extends Policy {
  FeatureTable table();

  /**
   * Scores the table's rows as they are now; higher is better. The next call overwrites the array.
   */
  float[] rescore();
}
