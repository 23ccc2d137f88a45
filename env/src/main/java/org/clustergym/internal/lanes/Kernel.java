package org.clustergym.internal.lanes;

/** One loop over rows, which a {@link KernelWriter} has made. It keeps no state. */
public abstract class Kernel {
  /**
   * Works on the first so many rows.
   *
   * @param slots the arrays that it reads and writes. A shared number is an array of one
   * @param observed where it reads numbers at fixed offsets
   * @param lanes {@link Lanes#lanes}. As a constant, it would make the JIT unroll a loop that
   *     mostly runs once or twice
   */
  public abstract void run(float[][] slots, float[] observed, int rows, int lanes);
}
