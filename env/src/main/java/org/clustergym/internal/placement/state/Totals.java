package org.clustergym.internal.placement.state;

import java.util.Arrays;

/**
 * Sums of amounts, one for each resource. Many large machines together overflow a long, and a
 * double would drift as tasks come and go, so the upper and lower halves of the amounts are summed
 * apart.
 */
public final class Totals {
  private final long[] halves;

  public Totals(int resources) {
    halves = new long[2 * resources];
  }

  public void clear() {
    Arrays.fill(halves, 0);
  }

  /** Adds an amount, or with a sign of -1 takes it away. */
  public void add(int resource, long amount, int sign) {
    halves[2 * resource] += sign * (amount >> Integer.SIZE);
    halves[2 * resource + 1] += sign * (amount & 0xFFFF_FFFFL);
  }

  public double get(int resource) {
    return 0x1p32 * (double) halves[2 * resource] + (double) halves[2 * resource + 1];
  }
}
