package org.clustergym.internal.djl;

import ai.djl.engine.Engine;
import ai.djl.ndarray.NDManager;
import ai.djl.pytorch.jni.JniUtils;
import org.clustergym.InputException;

/**
 * The way into DJL.
 *
 * <p>In a loss, write {@code array.div(manager.create(0.5))}, never {@code array.div(0.5)}: DJL
 * drops a bare number's buffer at once, so a garbage collection can free it before the backward
 * pass reads it.
 */
public final class Djl {
  static {
    // Before any DJL class loads: it would report its use, and look for downloads.
    System.setProperty("OPT_OUT_TRACKING", "true");
    System.setProperty("ai.djl.offline", "true");
    // Fused operations round differently, and a TorchScript model must act as it does in Python.
    System.setProperty("ai.djl.pytorch.graph_optimizer", "false");
    // More threads only slow a network this small.
    System.setProperty("ai.djl.pytorch.num_threads", "1");
    System.setProperty("ai.djl.pytorch.num_interop_threads", "1");
  }

  /** By name, since the default engine is the user's to set. */
  static final String ENGINE = "PyTorch";

  private Djl() {}

  /** Loading this class does it. */
  public static void turnOffTelemetry() {}

  /** Closing the manager frees every array made from it. */
  public static NDManager newManager() {
    try {
      Engine engine = Engine.getEngine(ENGINE);
      // Applies the number of threads to this thread. Its sums would else be split, and round
      // differently.
      JniUtils.getNumThreads();
      return engine.newBaseManager();
    } catch (RuntimeException | LinkageError e) {
      throw new InputException(
          "training and TorchScript need DJL's PyTorch library, which did not load ("
              + e.getMessage()
              + "). See 'Platforms' in docs/guides/training.md",
          e);
    }
  }
}
