package org.clustergym.internal.util;

/** SplitMix64: reseeds without allocating, and gives the same numbers on every JDK. */
public final class Rng {
  private static final long GOLDEN_GAMMA = 0x9E3779B97F4A7C15L;

  private long state;

  public Rng(long seed) {
    state = seed;
  }

  /** A seed for stream {@code index} of {@code seed}, unrelated to the seeds of its neighbours. */
  public static long derive(long seed, long index) {
    return mix(mix(seed + GOLDEN_GAMMA) + (index + 1) * GOLDEN_GAMMA);
  }

  private static long mix(long z) {
    z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }

  /** One that will give the same numbers from here on. */
  public Rng copy() {
    return new Rng(state);
  }

  public void seed(long seed) {
    state = seed;
  }

  public long nextLong() {
    state += GOLDEN_GAMMA;
    return mix(state);
  }

  /** Uniform in [0, bound). */
  public int nextInt(int bound) {
    return (int) Math.multiplyHigh(nextLong() >>> 1, 2L * bound);
  }

  /** Uniform in [0, 1). */
  public double nextDouble() {
    return (nextLong() >>> 11) * 0x1p-53;
  }

  public double nextExponential() {
    return -StrictMath.log(1 - nextDouble());
  }

  public double nextGaussian() {
    return Math.sqrt(2 * nextExponential()) * StrictMath.cos(2 * Math.PI * nextDouble());
  }
}
