package org.clustergym.internal.djl;

import ai.djl.ndarray.NDArray;
import java.nio.file.Path;
import org.clustergym.env.Spec;
import org.clustergym.internal.network.Architecture;
import org.clustergym.network.Scorer;

/** A network that learners can train: its weights are one flat array. */
public interface Network {
  Architecture architecture();

  float[] randomWeights(long seed);

  /** For one thread. */
  Scorer newScorer(Spec spec);

  /** From inputs of the shape (decisions, rows, inputs), all scores in a row; differentiable. */
  NDArray scores(NDArray weights, NDArray inputs);

  /** Whether a row's score may depend on the other rows of its decision. */
  boolean readsOtherRows();

  /** Writes any file that the weights have besides the checkpoint. */
  default void save(float[] weights, Path folder) {}

  static Network of(Architecture architecture) {
    return architecture.body().builtIn()
        ? new BuiltInNetwork(architecture)
        : new BlockNetwork(architecture);
  }
}
