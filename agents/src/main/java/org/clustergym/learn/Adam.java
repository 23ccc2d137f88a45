package org.clustergym.learn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import java.util.Collections;
import java.util.List;
import org.clustergym.InputException;
import org.clustergym.internal.djl.Djl;
import org.clustergym.internal.network.Floats;

/** The weights and their Adam optimiser. DJL's own Adam cannot save its moments for a resume. */
public final class Adam {
  private static final double BETA1 = 0.9;
  private static final double BETA2 = 0.999;
  private static final double EPSILON = 1e-8;

  private float[] weights;
  private float[] mean;
  private float[] variance;
  private long updates;

  /** All that a resume needs. */
  public record State(List<Float> weights, List<Float> mean, List<Float> variance, long updates) {
    /** Before any update: these weights, with moments of zero. */
    public static State initial(float[] weights) {
      List<Float> zeros = Collections.nCopies(weights.length, 0f);
      return new State(Floats.toList(weights), zeros, zeros, 0);
    }
  }

  /** Goes on exactly from where that state was taken. */
  public Adam(State state) {
    weights = Floats.toArray(state.weights());
    mean = Floats.toArray(state.mean());
    variance = Floats.toArray(state.variance());
    updates = state.updates();
  }

  /** A copy, whose updates leave this one as it is. */
  public Adam(Adam other) {
    weights = other.weights;
    mean = other.mean;
    variance = other.variance;
    updates = other.updates;
  }

  /** A copy, which later updates leave as it is. */
  public State state() {
    return new State(Floats.toList(weights), Floats.toList(mean), Floats.toList(variance), updates);
  }

  /** An update replaces this array, and never writes to it. */
  public float[] weights() {
    return weights;
  }

  /** Takes one step against a gradient from {@link Actors#gradient}. */
  public void descend(float[] gradient, double learningRate) {
    try (NDManager manager = Djl.newManager()) {
      descend(manager.create(gradient), learningRate);
    }
  }

  /** Takes one step against the gradient of a loss. */
  public void descend(NDArray gradient, double learningRate) {
    NDManager manager = gradient.getManager();
    long step = updates + 1;
    NDArray m = manager.create(mean).muli(BETA1).addi(gradient.mul(1 - BETA1));
    NDArray v = manager.create(variance).muli(BETA2).addi(gradient.square().muli(1 - BETA2));
    double unbiased =
        Math.sqrt(1 - StrictMath.pow(BETA2, (double) step))
            / (1 - StrictMath.pow(BETA1, (double) step));
    float[] stepped =
        manager
            .create(weights)
            .subi(m.div(v.sqrt().addi(EPSILON)).muli(learningRate * unbiased))
            .toFloatArray();
    float[] newVariance = v.toFloatArray();
    for (int i = 0; i < stepped.length; i++) {
      if (!Float.isFinite(stepped[i]) || !Float.isFinite(newVariance[i])) {
        throw new InputException(
            "training diverged: its gradient is no longer finite. The best checkpoint so far is kept."
                + " Lower the learning rate, or scale down a reward of your own");
      }
    }
    weights = stepped;
    mean = m.toFloatArray();
    variance = newVariance;
    updates = step;
  }
}
